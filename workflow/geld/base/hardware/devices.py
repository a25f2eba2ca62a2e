"""Decides whether PyTorch runs on a GPU or on the CPU. Importing this does not import PyTorch."""

import logging
import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from geld.base.errors import GeldError
from geld.base.hardware.gpu_slots import FOLDER_VARIABLE, count_gpus, take_slot
from geld.base.settings import Device

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
"""Those of NVIDIA, AMD and Windows' Linux subsystem. A container may have one but no nvidia-smi."""


def may_have_gpu() -> bool:
    """A quick test, which spares machines without a GPU the seconds of importing PyTorch."""
    return bool(count_gpus()) or any(Path(file).exists() for file in _DRIVER_FILES)


def uses_gpu(wanted: Device) -> bool:
    """`cuda` is taken at its word here, because a cluster's login node need not have the GPU."""
    if wanted == "auto":
        return may_have_gpu() and choose_device(wanted).type == "cuda"
    return wanted == "cuda"


def choose_device(wanted: Device) -> "torch.device":
    """The GPU if it is wanted and can run a kernel. Otherwise `auto` means the CPU."""
    import torch

    if wanted == "cpu":
        return torch.device("cpu")
    fault: str | None = "PyTorch finds no GPU"
    if torch.cuda.is_available():
        # A scheduler shows a job only the GPU that it has assigned.
        shares_gpus = FOLDER_VARIABLE in os.environ and torch.cuda.device_count() > 1
        gpu = torch.device("cuda", _own_slot()[0]) if shares_gpus else torch.device("cuda")
        if (fault := _kernel_fault(gpu)) is None:
            return gpu
        logger.info("%s", fault)
    if wanted == "cuda":
        raise GeldError(f"device is 'cuda', but {fault}. Set it to 'auto' or 'cpu'.")
    return torch.device("cpu")


def gpu_name() -> str:
    """The name of the GPU that `cuda` stands for. It is an error if none can be used."""
    import torch

    return torch.cuda.get_device_name(choose_device("cuda"))


def _kernel_fault(gpu: "torch.device") -> str | None:
    """PyTorch reports older cards as available even if its build has no kernels for them."""
    import torch

    try:
        torch.ones(2, device=gpu).sum().item()
    except RuntimeError as error:
        return f"this build of PyTorch cannot use the GPU ({str(error).splitlines()[0]})"
    return None


@cache
def _own_slot() -> tuple[int, object]:
    """The cache keeps the lock, so all of a job's networks share one GPU until it ends."""
    import torch

    gpu, lock = take_slot(Path(os.environ[FOLDER_VARIABLE]), torch.cuda.device_count())
    # Otherwise streams and generators would open a second context on the first GPU.
    torch.cuda.set_device(gpu)
    logger.info("on GPU %d", gpu)
    return gpu, lock
