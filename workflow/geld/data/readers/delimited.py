"""Delimited text.

Every cell is read as text, so that labels and ids stay as written, and line by line, so that a
faulty line is named or kept, never skipped. A long file without such lines is left to Arrow.
"""

import csv
import re
import statistics
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

import numpy as np

from geld.base.errors import GeldError
from geld.base.limits import MOST_LINE, MOST_ROWS, check_size
from geld.data.readers.grid import HEAD, Line, Table, build_table, names_column
from geld.data.readers.regular_text import read_regular
from geld.data.readers.streams import read_lines

SEPARATORS = "\t,;| "
"""The separators that are tried. Where several fit equally well, the first is taken."""
_ORDINARY_COMMA = re.compile(r"(?<=\d),(?=\d)|, ")


def read_delimited(
    path: Path, label: str | None, most_rows: int | None, encoding: str | None = None
) -> Table:
    csv.field_size_limit(2**31 - 1)
    head = list(islice(read_lines(path, encoding), HEAD))
    check_size(max(map(len, head), default=0), MOST_LINE, "characters in a line")
    if head and "\0" in head[0]:
        raise UnicodeError  # UTF-16 passes for UTF-8 as long as it holds only ASCII.
    fits = {separator: _fit(head, separator, label) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=fits.__getitem__)
    dialect: dict[str, Any] = {"delimiter": separator}
    if separator == "\t" and _quotes_are_text(read_lines(path, encoding)):
        dialect |= {"quoting": csv.QUOTE_NONE, "quotechar": None}
    spaced = _is_spaced(head, separator)
    lines = _lines(read_lines(path, encoding), dialect | {"skipinitialspace": spaced})
    lines = (line for line in islice(lines, most_rows) if any(map(str.strip, line[1])))
    first = list(islice(lines, HEAD))
    quick = len(first) == HEAD and most_rows is None and not spaced and not encoding
    table = _regular_table(path, first, label, dialect) if quick else None
    table = table or build_table(chain(first, lines), label, ragged=False)
    table.dialect = dialect | {"skipinitialspace": spaced}
    if rivals := [
        each for each in SEPARATORS if each != separator and fits[each] == fits[separator]
    ]:
        table.warnings.append(
            f"The separator was taken to be {separator!r}, but every line has {rivals[0]!r} too. "
            "If that is the separator, add a row of column names."
        )
    return table


def _regular_table(
    path: Path, first: list[Line], label: str | None, dialect: dict[str, Any]
) -> Table | None:
    """Reads the whole file quickly in the layout of its first lines, or None if it is irregular."""
    table = build_table(first, label, ragged=False)
    frame = read_regular(path, list(table.frame.columns), dialect)
    if frame is None:
        return None
    table.frame = frame.iloc[len(first) - len(table.frame) :].reset_index(drop=True)
    check_size(len(table.frame), MOST_ROWS, "rows")
    table.cut_short = np.zeros(len(table.frame), dtype=bool)
    return table


def _fit(head: list[str], separator: str, label: str | None) -> tuple[float, ...]:
    """How well a separator explains the first lines. Higher is better."""
    quoting: Any = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True, quoting=quoting)
    rows = [row for row in reader if len(row) > 1 or (row and separator != "\t")]
    widths = [len(row) for row in rows] or [0]
    usual = statistics.mode(widths)
    regular = widths.count(usual) / len(widths)
    if separator == "\t" and 10 * len(rows) < len(head):
        return (0,)  # A stray tab. Lines without one may be parts of a quoted value.
    named = label is not None and any(
        len(row) > 1 and names_column([cell.strip('"') for cell in row], label) for row in rows
    )
    # Decimal commas and those of prose can be in every line of a file with another separator.
    incidental = separator == "," and "," not in _ORDINARY_COMMA.sub("", "".join(head))
    plain = separator != " "
    return usual > 1, named and (plain or regular > 0.9), plain, regular, not incidental


def _quotes_are_text(stream: Iterable[str]) -> bool:
    """Whether a tab-separated file quotes nothing, and so has one row in each line.

    That is so if its lines have equally many tabs, and yet a quotation would run past its field.
    """
    counts, stray = set(), False
    for line in dropwhile(lambda line: "\t" not in line, filter(str.strip, stream)):
        counts.add(line.count("\t"))
        if '"' in line and not stray:
            opened = (cell for cell in line.rstrip("\r\n").split("\t") if cell.startswith('"'))
            stray = not all(re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in opened)
    return stray and len(counts) == 1


def _is_spaced(head: list[str], separator: str) -> bool:
    """Whether a space follows the separators throughout, and so belongs to them."""
    fields = [cell for row in csv.reader(head, delimiter=separator) for cell in row[1:] if cell]
    return separator == " " or sum(cell[0] == " " for cell in fields) > 0.9 * len(fields)


def _lines(stream: Iterable[str], dialect: dict[str, Any]) -> Iterator[Line]:
    reader = csv.reader(stream, strict=True, **dialect)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise GeldError(
            f"line {number} has a quotation mark that is not closed at the end of its field "
            f'({error}). Write a mark inside a quoted value as "".'
        ) from None
