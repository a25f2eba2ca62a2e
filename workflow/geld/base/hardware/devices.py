"""The device on which a job runs PyTorch."""

import logging
import os
from functools import cache
from pathlib import Path

import torch

from geld.base.errors import GeldError
from geld.base.hardware.gpu_slots import FOLDER_VARIABLE, take_slot
from geld.base.settings import Device

logger = logging.getLogger(__name__)


def choose_device(wanted: Device) -> torch.device:
    available = wanted != "cpu" and torch.cuda.is_available()
    if wanted == "cuda" and not available:
        raise GeldError("device is 'cuda', but PyTorch finds no GPU. Set it to 'auto' or 'cpu'.")
    if not available:
        return torch.device("cpu")
    # A scheduler shows a job only the GPU that it has assigned.
    if FOLDER_VARIABLE in os.environ and torch.cuda.device_count() > 1:
        return torch.device("cuda", _own_slot()[0])
    return torch.device("cuda")


@cache
def _own_slot() -> tuple[int, object]:
    """The cache keeps the lock, so all of a job's networks share one GPU until it ends."""
    gpu, lock = take_slot(Path(os.environ[FOLDER_VARIABLE]), torch.cuda.device_count())
    # Otherwise streams and generators would open a second context on the first GPU.
    torch.cuda.set_device(gpu)
    logger.info("on GPU %d", gpu)
    return gpu, lock
