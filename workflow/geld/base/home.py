"""Places for temporary files, and for caches where the home folder cannot be written."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path


def lasting_scratch() -> Path:
    """A new temporary folder that is removed only when the process ends.

    Weights are mapped from their files, and Windows and NFS refuse to delete a mapped file.
    """
    folder = Path(tempfile.mkdtemp(prefix="geld-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def redirect_caches(spare: Path) -> None:
    """Points this process and its children to `spare`, if the usual folders are of no use."""
    cache = _usual("XDG_CACHE_HOME", "~/.cache")
    if not _writable(cache):
        if os.path.isdir(models := cache / "huggingface"):  # noqa: PTH112 (never raises)
            os.environ.setdefault("HF_HOME", str(models))  # Those that are there can still be read.
        os.environ["XDG_CACHE_HOME"] = str(spare.resolve())
    if not _writable(_usual("XDG_CONFIG_HOME", "~/.config")):
        os.environ.setdefault("MPLCONFIGDIR", str(spare.resolve() / "matplotlib"))


def _usual(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(default))  # noqa: PTH111


def _writable(folder: Path) -> bool:
    """Whether it can be written, or made. A user without a home has a path that starts with ~."""
    nearest = next(filter(os.path.exists, (folder, *folder.parents)))
    return folder.is_absolute() and nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
