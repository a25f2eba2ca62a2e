"""NumPy archives."""

import math
import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile

from geld.base.arrays import Array
from geld.base.errors import GeldError, suggest
from geld.base.limits import MOST_ROWS, check_size

_FEATURES = ("x", "features", "embeddings", "embedding", "vectors", "images", "inputs", "data")
_LABELS = ("y", "labels", "label", "targets", "target")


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


@dataclass(frozen=True)
class Keys:
    """The names of the arrays that make up one set of rows."""

    features: str
    labels: str
    ids: str | None
    groups: str | None


def array_shapes(archive: NpzFile) -> dict[str, tuple[int, ...]]:
    """Reads the arrays' shapes from their headers, so that nothing is unpacked."""
    shapes, form = {}, np.lib.format
    assert archive.zip is not None
    for name in archive.zip.namelist():
        with archive.zip.open(name) as member, suppress(ValueError):
            old = form.read_magic(member) == (1, 0)
            header = form.read_array_header_1_0 if old else form.read_array_header_2_0
            shapes[name.removesuffix(".npy")] = header(member)[0]
    return shapes


def find_keys(archive: NpzFile, label: str | None = None) -> dict[str, Keys]:
    """The keys of each split, as in x_train and y_test. Without splits, the one name is empty."""
    from geld.data.readers.splits import split_in  # It loads pandas.

    shapes = array_shapes(archive)
    if label is not None and label not in shapes:
        raise GeldError(f"has no array '{label}' for --label. {suggest(label, shapes)}")
    splits: dict[str, dict[str, str]] = {}
    for key in shapes:
        split = split_in(key)
        splits.setdefault(split, {})[re.sub(f"{split}|[ _-]", "", key.lower())] = key
    found = {split: _keys(names, shapes, label) for split, names in splits.items()}
    if {"X", "y"} <= shapes.keys():
        found = {"": _keys({key: key for key in shapes} | {"x": "X"}, shapes, label)}
    sets = {split: keys for split, keys in found.items() if keys}
    if not sets or ("" in sets and len(sets) > 1):
        arrays = ", ".join(f"{key!r} {shape}" for key, shape in list(shapes.items())[:10])
        raise GeldError(
            f"it is not plain which are features and which labels: {arrays or 'no arrays'}. "
            "Name them X and y."
        )
    check_size(sum(shapes[keys.features][0] for keys in sets.values()), MOST_ROWS, "rows")
    return sets


def _keys(
    names: dict[str, str], shapes: dict[str, tuple[int, ...]], label: str | None
) -> Keys | None:
    """Tells the arrays' roles by their names, or else by their shapes.

    The features are then the only matrix, and the labels the only column of its length.
    """

    def only(wanted: Sequence[str], others: list[str]) -> str | None:
        named = [names[name] for name in wanted if name in names and shapes[names[name]]]
        keys = named[:1] if wanted[0] in names else named or others
        return keys[0] if len(keys) == 1 else None

    ids, groups = names.get("ids"), names.get("groups")
    free = [key for key in names.values() if key not in (ids, groups, label) and shapes[key]]
    wide = [key for key in free if math.prod(shapes[key][1:]) > 1]
    if not (features := only(_FEATURES, wide)):
        return None
    columns = [key for key in free if key not in wide and shapes[key][0] == shapes[features][0]]
    labels = label if label in names.values() else only(_LABELS, columns)
    return Keys(features, labels, ids, groups) if labels and labels != features else None
