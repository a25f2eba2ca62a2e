"""Delimited text.

Every cell is read as text, so that labels and ids stay as written, and line by line, so that a
faulty line is named or kept, never skipped.
"""

import csv
import statistics
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from geld.errors import GeldError
from geld.inputs.grid import HEAD, Line, Table, build_table, names_column

SEPARATORS = "\t;|, "
"""In the order of preference: a file with tabs or semicolons may have commas in every line too."""


def read_delimited(path: Path, label: str | None, most_rows: int | None) -> Table:
    csv.field_size_limit(2**31 - 1)
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            head = list(islice(stream, HEAD))
            separator = max(SEPARATORS, key=lambda each: _fit(head, each, label))
            stream.seek(0)
            lines = _lines(stream, separator, _is_spaced(head, separator))
            table = build_table(islice(lines, most_rows), label, ragged=False)
    except UnicodeDecodeError:
        raise GeldError(
            "is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8'), .xlsx or Parquet."
        ) from None
    table.delimiter = separator
    return table


def _fit(head: list[str], separator: str, label: str | None) -> tuple[bool, bool, bool, float]:
    """How well a separator explains the first lines. Higher is better."""
    rows = list(filter(None, csv.reader(head, delimiter=separator, skipinitialspace=True)))
    widths = [len(row) for row in rows] or [0]
    usual = statistics.mode(widths)
    named = label is not None and any(len(row) > 1 and names_column(row, label) for row in rows)
    regular = widths.count(usual) / len(widths)
    return usual > 1, named and (separator != " " or regular > 0.9), separator != " ", regular


def _is_spaced(head: list[str], separator: str) -> bool:
    """Whether a space follows the separators throughout, and so belongs to them."""
    fields = [cell for row in csv.reader(head, delimiter=separator) for cell in row[1:] if cell]
    return separator == " " or sum(cell[0] == " " for cell in fields) > 0.9 * len(fields)


def _lines(stream: Iterable[str], separator: str, spaced: bool) -> Iterator[Line]:
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=spaced, strict=True)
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
