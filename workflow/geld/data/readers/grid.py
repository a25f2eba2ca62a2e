"""From rows of cells, as in a text file or a sheet, to a table: header, titles and empty rows."""

import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.limits import MOST_COLUMNS, MOST_ROWS, check_size
from geld.base.text import cell_text, normalise

Line = tuple[int, Sequence[Any]]
"""A line's number in its file, and its cells."""

HEAD = 200
"""How many lines decide the layout."""


@dataclass
class Table:
    frame: pd.DataFrame
    """Columns have distinct text names."""
    header: list[str] | None = None
    """Each column's name as the file has it, if it has a row of them."""
    top_row: list[str] | None = None
    """The header as it is written, if it has one cell more or less than there are columns."""
    header_line: int = 0
    """The number of that row's line in a text file or a sheet, from 1."""
    sheet_rows: list[int] = field(default_factory=list)
    """For a sheet, the number that each of the table's rows has there."""
    dialect: dict[str, Any] = field(default_factory=dict)
    """For a text file, the arguments with which `csv` writes another like it."""
    encoding: str = "utf-8"
    sheet: str | None = None
    class_names: dict[str, list[str]] = field(default_factory=dict)
    """For each column of numbered classes whose names the file gives, those names."""
    uncomputed: dict[str, str] = field(default_factory=dict)
    """For a column with formulas that were saved without their values, the first such cell."""
    parts: "dict[Path, Table]" = field(default_factory=dict)
    """The tables that this one was joined from, by their files, such as those of each split."""
    splits: list[str] | None = None
    """Each row's split, if the names of the parts give them."""
    cut_short: Mask | None = None
    """The rows that had fewer fields than the table has columns."""
    warnings: list[str] = field(default_factory=list)


def filled(cells: Sequence[Any]) -> int:
    return sum(bool(cell_text(cell).strip()) for cell in cells)


def names_column(cells: Sequence[Any], name: str) -> bool:
    texts = list(map(cell_text, cells))
    return any(fits_pattern(text, name) for text in texts + column_names(texts[:1]))


def fits_pattern(name: str, pattern: str) -> bool:
    """Whether the name fits the pattern, in any letter case. A star stands for any text."""
    return fnmatchcase(normalise(name), re.sub(r"[?[]", r"[\g<0>]", normalise(pattern)))


def column_names(header: Sequence[str]) -> list[str]:
    """The header's names, without a byte-order mark or the # that NumPy puts before the first."""
    return [*(re.sub(r"^# ?(?=\S+$)|^\ufeff", "", name) for name in header[:1]), *header[1:]]


def typed_frame(columns: Iterable[tuple[Any, "pd.Series[Any]"]]) -> pd.DataFrame:
    """Builds a frame from columns of Python's objects, and gives each column its type.

    Whole numbers do not pass through floats, which would round long ids.
    """
    names, typed = [], []
    for name, cells in columns:
        kind, gaps = pd.api.types.infer_dtype(cells), cells.isna().any()
        if kind in ("floating", "mixed-integer-float"):
            cells = cells.astype(float)
        elif kind in ("integer", "boolean") and cells.dropna().map(abs).max() < 2**63:
            nullable = "Int64" if kind == "integer" else "boolean"
            cells = pd.Series(cells.tolist(), dtype=nullable if gaps else None)
        names.append(name)
        typed.append(cells.infer_objects() if kind == "string" else cells)
    return pd.DataFrame(dict(zip(distinct_names(names), typed, strict=True)))


def distinct_names(names: Iterable[object]) -> list[str]:
    """A column without a name gets its position, and a repeated name gets that added."""
    result: dict[str, None] = {}
    for position, name in enumerate(map(cell_text, names), start=1):
        name = name if name.strip() else str(position)
        while name in result:
            name = f"{name} ({position})"
        result[name] = None
    return list(result)


def build_table(lines: Iterable[Line], label: str | None, *, ragged: bool) -> Table:
    """Builds a table from lines. `label` helps to find the header; without it there is none.

    A sheet is `ragged`: it leaves out the empty cells at the end of a row.
    """
    rest = (line for line in lines if any(c is not None and str(c).strip() for c in line[1]))
    head = list(islice(rest, HEAD))
    if not head:
        raise GeldError("is empty.")
    start = 0 if label is None else _header_position(head, label)
    body = head[start + (label is not None) :]
    if not body:
        raise GeldError("has column names, but no rows.")
    header = None if label is None else [cell_text(cell) for cell in head[start][1]]
    top_row = None
    if header is not None and not ragged:
        longest = max(len(cells) for _, cells in body)
        while len(header) > longest and not header[-1].strip():
            header.pop()
        if header[0] == "#" and len(header) == longest + 1:
            top_row, header = header, header[1:]
        elif _has_row_names(header, body):
            top_row, header = header, ["", *header]
    lengths = [len(cells) for _, cells in head[start:]]
    width = max(lengths) if ragged else len(header) if header else statistics.mode(lengths)
    check_size(width, MOST_COLUMNS, "columns")
    if header and label and label.isdecimal() and 0 < int(label) <= width:
        # A position may equal a value in the first row, which must not pass for a column's name.
        counting = ([str(n + first) for n in range(width)] for first in (0, 1))
        if header not in counting:
            raise GeldError(
                f"--label {label} looks like a position. If the table has no column names, add "
                "--no-header. Otherwise give the column's name."
            )
    if header is not None:
        header += [""] * (width - len(header))
    cut_short: list[bool] = []
    numbers: list[int] = []
    rows = _fitted(chain(body, rest), width, cut_short, numbers)
    names = distinct_names(column_names(header or [""] * width))
    chunks = []
    while chunk := list(islice(rows, max(500_000 // width, 1))):
        check_size(len(cut_short), MOST_ROWS, "rows")
        chunks.append(pd.DataFrame(chunk, columns=names, dtype=object if ragged else str))
    table = Table(pd.concat(chunks, ignore_index=True), header, top_row)
    table.header_line = 0 if label is None else head[start][0]
    table.sheet_rows = numbers if ragged else []
    if top_row and len(top_row) < width:
        table.warnings.append(
            "Each row has one field more than there are column names, so its first was taken for "
            "the row's name, as R writes them. If that is wrong, name every column."
        )
    table.cut_short = None if ragged else np.array(cut_short)
    if start:
        table.warnings.append(
            f"The column names are on line {head[start][0]}. What is above them was not read."
        )
    return table


def _has_row_names(header: list[str], body: list[Line]) -> bool:
    """Whether each row starts with a name that has no heading, as R writes them.

    A separator at the end of every line also adds a field, but an empty one.
    """
    rows = [cells for _, cells in body]
    named = max(at for at, name in enumerate(header, start=1) if name.strip())
    return (
        all(len(cells) == len(header) + 1 for cells in rows)
        and any(filled(cells[named:]) for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows) > 1
    )


def _header_position(head: list[Line], label: str) -> int:
    """Finds the header: the first full row, or an earlier one that names the label.

    The titles above a header fill few cells.
    """
    usual = statistics.median_low(filled(cells) for _, cells in head)
    first_full = next(at for at, (_, cells) in enumerate(head) if filled(cells) >= usual)
    for at, (number, cells) in enumerate(head[:50]):
        # In a narrow table a title is as full as a row, but an empty line sets the header off.
        set_off = at > 0 and number > head[at - 1][0] + 1
        if (
            (at <= first_full or set_off)
            and 2 * filled(cells) > usual
            and names_column(cells, label)
        ):
            return at
    return next(at for at, (_, cells) in enumerate(head) if 2 * filled(cells) > usual)


def _fitted(
    lines: Iterable[Line], width: int, cut_short: list[bool], numbers: list[int]
) -> Iterator[Sequence[Any]]:
    for number, cells in lines:
        numbers.append(number)
        cut_short.append(len(cells) < width)
        if len(cells) > width and filled(cells[width:]):
            raise GeldError(
                f"line {number} has {len(cells)} fields, but the table has {width} columns. Quote "
                "values that hold the separator, and remove what is beside or above the table."
            )
        yield cells if len(cells) == width else [*cells, *[""] * width][:width]
