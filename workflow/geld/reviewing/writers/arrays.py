"""Writes NumPy archives."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.files import save_arrays
from geld.base.text import cell_text
from geld.core.targets.base import Cells
from geld.core.targets.votes.edits import CONSENSUS
from geld.data.readers.npz import find_keys, named_array, open_npz
from geld.data.readers.splits import split_in
from geld.reviewing.writers.edits import Corrections


def write_npz(out: Path, source: Path, corrections: Corrections) -> None:
    """Writes all arrays. Each one that has a row for each sample loses the dropped rows."""
    label = corrections.samples.columns["label"]
    with open_npz(source) as archive:
        arrays = {key: named_array(archive, key) for key in archive}
        sets = find_keys(archive, None if split_in(label) else label)
    parts = [arrays[keys.labels] for keys in sets.values()]
    given = np.concatenate(parts)
    cells = corrections.cells(pd.DataFrame(given.reshape(len(given), -1)))
    consensus = cells.pop(CONSENSUS, None)
    labels, start = _relabelled(given, cells), 0
    for (split, keys), part in zip(sets.items(), parts, strict=True):
        rows = slice(start, start + len(part))
        start = rows.stop
        arrays[keys.labels] = labels[rows]
        if consensus:
            name = f"{CONSENSUS}_{split}" if split else CONSENSUS
            arrays[name] = _with_gaps(consensus, len(given))[rows]
        for key, values in arrays.items():
            if values.shape[:1] == part.shape[:1] and split in ("", split_in(key)):
                arrays[key] = values[corrections.keep[rows]]
    save_arrays(out, arrays)


def _with_gaps(cells: dict[int, Any], length: int) -> Array:
    """The cells as an array, with an empty text or NaN for a row that has none."""
    gap = "" if isinstance(next(iter(cells.values())), str) else np.nan
    return np.array([cells.get(row, gap) for row in range(length)])


def _relabelled(labels: Array, changes: Cells) -> Array:
    """The corrected array, which keeps its type if that holds the new labels."""
    table = labels.reshape(len(labels), -1)
    for column, cells in changes.items():
        if not isinstance(column, int):
            raise GeldError(f"the array of labels has no column for the tag {column!r}.")
        if not cells:
            continue
        new = np.array([np.nan if cell is None else cell for cell in cells.values()])
        if table.dtype.kind == "S":
            new = np.array([cell_text(cell).encode() for cell in cells.values()])
        if new.dtype.kind in "US" or not _fits(new, table):
            table = table.astype(np.result_type(table, new))
        table[list(cells), column] = new
    return table.reshape(labels.shape)


def _fits(numbers: Array, table: Array) -> bool:
    kind = table.dtype.kind
    with np.errstate(all="ignore"):
        cast = numbers.astype(table.dtype)
    return kind in "biuf" and np.allclose(cast, numbers, 1e-7 * (kind == "f"), 0, equal_nan=True)
