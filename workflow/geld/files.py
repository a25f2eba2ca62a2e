"""Files that are either whole or absent, and read errors that name their file."""

import hashlib
import os
import pickle
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from geld.arrays import Array
from geld.errors import GeldError

StrPath = str | os.PathLike[str]

_DAMAGE = (
    OSError,
    ValueError,
    EOFError,
    zlib.error,
    zipfile.BadZipFile,
    tarfile.TarError,
    pickle.UnpicklingError,
)


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """A scratch path with the same suffix, which replaces `path` only if the block succeeds."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".partial-{os.getpid()}-{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def reading(path: StrPath, expected: str) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong while it is read as `expected`."""
    try:
        yield
    except GeldError as error:
        raise GeldError(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise GeldError(f"{path}: cannot be read as {expected} ({error})") from error


def file_checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def save_array(path: StrPath, array: Array) -> None:
    with atomic(path) as scratch:
        np.save(scratch, array, allow_pickle=False)


def save_arrays(path: StrPath, arrays: dict[str, Array]) -> None:
    with atomic(path) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


def map_array(path: StrPath) -> Array:
    """The array in a `.npy` file, read-only and paged in on demand."""
    with reading(path, "a NumPy array"):
        return np.asarray(np.load(path, mmap_mode="r"))


def load_arrays(path: StrPath) -> dict[str, Array]:
    with reading(path, "NumPy arrays"), np.load(path) as archive:
        return dict(archive)


def save_text(path: StrPath, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def natural(text: str) -> str:
    """A sort key under which part-2 comes before part-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text)
