"""NumPy archives."""

from pathlib import Path

import numpy as np

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.files import save_arrays
from geld.data.readers.npz import find_keys, named_array, open_npz
from geld.data.readers.splits import split_in
from geld.review.writers.edits import Edits


def write_npz(out: Path, source: Path, edits: Edits) -> None:
    """Every array that has a row for each sample loses the dropped rows."""
    with open_npz(source) as archive:
        arrays = {key: named_array(archive, key) for key in archive}
        sets = find_keys(archive, None if split_in(edits.label) else edits.label)
    parts = [arrays[keys.labels] for keys in sets.values()]
    labels, start = _relabelled(np.concatenate(parts), edits), 0
    for (split, keys), part in zip(sets.items(), parts, strict=True):
        rows = slice(start, start := start + len(part))
        arrays[keys.labels] = labels[rows]
        for key, values in arrays.items():
            if values.shape[:1] == part.shape[:1] and split in ("", split_in(key)):
                arrays[key] = values[edits.keep[rows]]
    save_arrays(out, arrays)


def _relabelled(labels: Array, edits: Edits) -> Array:
    rows = np.arange(len(labels))
    rows[list(edits.copied)] = list(edits.copied.values())
    labels, new = labels[rows], edits.cells[edits.label]
    if not new:
        return labels
    if labels.size > len(labels):
        raise GeldError(f"one-hot labels have no column for the class {min(new.values())!r}.")
    names = np.array(list(new.values()))
    if labels.dtype.kind in "iuf" and all(name.isdecimal() for name in new.values()):
        names = names.astype(np.int64)
    elif labels.dtype.kind == "S":
        names = np.char.encode(names, "utf-8")
    labels = labels.astype(np.result_type(labels, names))
    labels.flat[list(new)] = names
    return labels
