"""The device on which a job runs PyTorch."""

import torch

from geld.errors import GeldError
from geld.learners.base import Device


def choose_device(wanted: Device) -> torch.device:
    available = wanted != "cpu" and torch.cuda.is_available()
    if wanted == "cuda" and not available:
        raise GeldError("device is 'cuda', but PyTorch finds no GPU. Set it to 'auto' or 'cpu'.")
    return torch.device("cuda" if available else "cpu")
