"""Facets: the ways in which the rows can be divided into candidate slices."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.base.text import as_text, cell_text, normalise
from geld.data.duplicates.numbering import first_rows
from geld.data.slices.columns import Column

FEWEST_ROWS = 10
"""A smaller part of the data is never called a slice."""
_MOST_PARTS = 4096
_MOST_CODES = 256
"""Up to this many whole numbers each get a part of their own, since they may stand for people."""
_PARTS_OF_A_MEASUREMENT = 40
_ROWS_A_PART = 3
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Facet:
    """A division of the rows into parts, such as the values of a column or spans of time."""

    kind: Literal["value", "range", "rows", "folder", "cluster"]
    column: str | None
    parts: Integers
    """Each row's part, or -1 if it is in none."""
    firsts: list[str]
    """For each part, its value as the user wrote it, or the first of its range."""
    lasts: list[str]
    """The last value of each part that is a range. These come first, in order, and may be joined
    with their neighbours."""
    tells_origin: bool = False
    """Whether it says who labelled a row, where or when."""
    is_private: bool = False
    """Whether its values must not be shown. `firsts` and `lasts` are then blank."""

    def private(self) -> Self:
        blank = [""] * len(self.firsts)
        return replace(self, firsts=blank, lasts=blank[: len(self.lasts)], is_private=True)

    def description(self) -> dict[str, Any]:
        """All but `parts`, in a form that JSON can hold."""
        return {key: value for key, value in vars(self).items() if key != "parts"}


def facet_of(column: Column) -> Facet | None:
    """None if the column divides the rows into no parts that are large enough."""
    if column.kind == "path":
        return folder_facet(column.name, column.cells)
    if not column.is_ordered or (column.tells_who_or_where and column.kind == "number"):
        return _by_value("value", column.name, column.keys, column.cells, column.tells_origin)
    if column.tells_when:
        count = min(len(column.keys) // _ROWS_A_PART, _MOST_PARTS)
    else:
        count = _PARTS_OF_A_MEASUREMENT if column.is_measurement else _MOST_CODES
    return _by_range(column, max(count, 2))


def order_facet(ids: "pd.Series[Any]") -> Facet | None:
    """Runs of rows in the order of the input, named by their ids."""
    count = min(len(ids) // _ROWS_A_PART + 1, _MOST_PARTS)
    if count < 2:
        return None
    starts = np.linspace(0, len(ids), count, endpoint=False).astype(np.int64)
    ends = np.append(starts[1:], len(ids))
    parts = np.repeat(np.arange(count, dtype=np.int16), ends - starts)
    firsts, lasts = _written(ids, starts), _written(ids, ends - 1)
    return Facet("rows", None, parts, firsts, lasts, tells_origin=True)


def cluster_facet(regions: Integers) -> Facet:
    """Regions of similar rows, which have no names."""
    return Facet("cluster", None, regions, [""] * (int(regions.max()) + 1), [])


def folder_facet(
    column: str | None, paths: "pd.Series[Any]", labels: "pd.Series[Any] | None" = None
) -> Facet | None:
    """The folders of the paths. A folder that is named after a row's label is written as `*`."""
    folders = as_text(paths).str.replace("\\", "/").str.replace(r"/?[^/]*$", "", regex=True)
    if labels is not None:
        codes, pairs = pd.MultiIndex.from_arrays([folders, as_text(labels)]).factorize()
        if len(pairs) > len(paths) / 2:
            return None
        masked = np.array([_without_label(*pair) for pair in pairs], dtype=object)
        folders = pd.Series(masked[codes], dtype=str)
    keys = pd.factorize(folders, sort=True)[0].astype(np.float64)
    return _by_value("folder", column, keys, folders, tells_origin=True)


def _without_label(folder: str, label: str) -> str:
    names = re.split("/", folder)
    return "/".join("*" if normalise(name) == normalise(label) else name for name in names)


def _by_value(
    kind: Literal["value", "folder"],
    column: str | None,
    keys: Any,
    cells: "pd.Series[Any]",
    tells_origin: bool,
) -> Facet | None:
    values = pd.factorize(keys, sort=True, use_na_sentinel=False)[0]
    first, counts = first_rows(values), np.bincount(values)
    kept = np.argsort(-counts, kind="stable")[:_MOST_PARTS]
    kept = np.sort(kept[counts[kept] >= FEWEST_ROWS])
    if len(counts) < 2 or not len(kept):
        return None
    numbers = np.full(len(counts), -1, dtype=np.int16)
    numbers[kept] = np.arange(len(kept))
    return Facet(kind, column, numbers[values], _written(cells, first[kept]), [], tells_origin)


def _by_range(column: Column, most_parts: int) -> Facet | None:
    """Parts of about equal size, which never split a value. Missing cells are one more part."""
    rows = np.flatnonzero(column.present)
    rows = rows[np.argsort(column.keys[rows])]
    starts = np.flatnonzero(np.diff(column.keys[rows], prepend=-np.inf))
    if len(starts) > most_parts:
        wanted = np.linspace(0, len(rows), most_parts, endpoint=False)
        starts = np.unique(starts[np.searchsorted(starts, wanted, side="right") - 1])
    has_gaps = len(rows) < len(column.keys)
    if len(starts) + has_gaps < 2:
        return None
    ends = np.append(starts[1:], len(rows))
    parts = np.full(len(column.keys), len(starts), dtype=np.int16)
    parts[rows] = np.repeat(np.arange(len(starts)), ends - starts)
    firsts, lasts = _written(column.cells, rows[starts]), _written(column.cells, rows[ends - 1])
    if has_gaps:
        firsts.append("")
    return Facet("range", column.name or None, parts, firsts, lasts, column.tells_origin)


def _written(cells: "pd.Series[Any]", rows: Integers) -> list[str]:
    """The cells of those rows as the user wrote them."""
    chosen = cells.array[rows]
    if cells.dtype == np.int64:
        return list(map(str, chosen.tolist()))
    # A list is much quicker to walk through, but it would add digits to single precision.
    values = chosen if cells.dtype == "float32" else chosen.tolist()
    return [
        "" if gap else cell_text(cell).strip()[:_LONGEST_NAME]
        for cell, gap in zip(values, chosen.isna().tolist(), strict=True)
    ]
