"""Files that are either whole or absent, and read errors that name their file."""

import errno
import hashlib
import json
import lzma
import os
import pickle
import re
import secrets
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from geld.base.arrays import Array
from geld.base.errors import GeldError

StrPath = str | os.PathLike[str]

PARTIAL = ".partial-"
"""Starts the name of a file that is still being written, or whose writer was killed."""
NO_ROOM = "the disk or its quota is full. Free some space, and run the same command again."

_DAMAGE = (
    OSError,
    ValueError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    RecursionError,
    zipfile.BadZipFile,
    tarfile.TarError,
    pickle.UnpicklingError,
)


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """A scratch path with the same suffix, which replaces `path` only if the block succeeds."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not the process id, which two nodes of a cluster can share.
    scratch = target.with_name(f"{PARTIAL}{secrets.token_hex(4)}-{target.name}")
    try:
        yield scratch
        # Or a power cut could leave the new name on blocks that were never written.
        if scratch.is_file():
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise OSError(error.errno, f"{target} could not be written: {NO_ROOM}") from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A scratch folder, which becomes `path` only if the block succeeds."""
    scratch = path.with_name(f"{PARTIAL}{secrets.token_hex(4)}-{path.name}")
    try:
        scratch.mkdir(parents=True)
        yield scratch
        scratch.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def reading(path: StrPath, expected: str) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong while it is read as `expected`."""
    try:
        yield
    except GeldError as error:
        raise GeldError(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise GeldError(f"{path}: cannot be read as {expected} ({error})") from error


def sizes_and_times(paths: Iterable[StrPath]) -> list[tuple[int, int]]:
    """The size and modification time of each file, which reveal a change without a read."""
    return [(stat.st_size, stat.st_mtime_ns) for stat in (Path(path).stat() for path in paths)]


def digest(values: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(list(values), sort_keys=True).encode()).hexdigest()


def file_stamps(paths: Iterable[StrPath]) -> str:
    """A hash that changes whenever one of the files does. It does not read them.

    A copy that keeps the time of modification still sets the time of the last change.
    """
    stamps = []
    for path in dict.fromkeys(paths):
        with suppress(OSError, ValueError):
            stat = os.stat(path)  # noqa: PTH116
            stamps.append((str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return digest(stamps)


def file_checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def save_array(path: StrPath, array: Array) -> None:
    with atomic(path) as scratch, scratch.open("wb") as stream:
        # Given a real file, NumPy writes through C, and drops the error of its last block.
        np.save(SimpleNamespace(write=stream.write), array, allow_pickle=False)


def save_arrays(path: StrPath, arrays: dict[str, Array]) -> None:
    """Writes an `.npz` file. Before NumPy 2.2, `np.savez` cannot be told never to pickle."""
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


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


def natural_order(name: str) -> tuple[str, str]:
    """The sort key of `natural`, with ties such as 7 and 07 broken by their spelling."""
    return natural(name), name


def megabytes(file: StrPath) -> float:
    """The size of a file or of all that a folder holds. It is zero until the file is made."""
    path = Path(file)
    try:
        return sum(map(megabytes, path.iterdir())) if path.is_dir() else path.stat().st_size / 1e6
    except OSError:
        return 0
