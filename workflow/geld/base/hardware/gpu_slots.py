"""Spreads the jobs of one machine over its GPUs, which Snakemake counts but does not assign."""

import os
import socket
import subprocess
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

FOLDER_VARIABLE = "GELD_GPU_SLOTS"
"""Set by the workflow for its jobs. Without it, PyTorch's current device is used."""


def count_gpus() -> int:
    """As many as PyTorch would see, without the seconds that importing it takes."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None:
        return sum(name.strip() not in ("", "-1") for name in visible.split(","))
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return 0
    return sum(line.startswith("GPU ") for line in listed.stdout.splitlines())


def take_slot(folder: Path, n_gpus: int) -> tuple[int, BaseFileLock]:
    """A GPU's number, and the lock that holds a place on it until released or the process ends.

    No GPU gets a second job while another has its first place free, and so on. Nothing waits
    here: Snakemake's `gpu` resource limits the jobs, and so the places in use on each GPU.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for slot in count():
        place, gpu = divmod(slot, n_gpus)
        lock = FileLock(folder / f"{socket.gethostname()}-{gpu}-{place}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        return gpu, lock
    raise AssertionError("The slots never run out.")
