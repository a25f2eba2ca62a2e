"""NumPy archives."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile

from geld.base.arrays import Array
from geld.base.errors import GeldError, suggest


def open_npz(path: Path) -> NpzFile:
    if not zipfile.is_zipfile(path):
        raise GeldError("is not a whole .npz file. Write it with numpy.savez.")
    archive: NpzFile = np.load(path)
    return archive


def named_array(archive: Mapping[str, Array], name: str) -> Array:
    if name not in archive:
        raise GeldError(f"has no array '{name}'. {suggest(name, archive)}")
    try:
        return archive[name]
    except ValueError as error:
        raise GeldError(
            f"'{name}' cannot be read ({error}). Python objects are never unpickled: save text "
            "with np.asarray(values, dtype=str), and numbers with dtype=float."
        ) from error
