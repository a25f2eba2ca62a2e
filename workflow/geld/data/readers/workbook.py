"""Excel workbooks. A formula is read as the value that was saved with it."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.utils import get_column_letter

from geld.base.errors import GeldError, suggest
from geld.base.limits import check_unpacked
from geld.base.text import listing, normalise
from geld.data.readers.grid import HEAD, Line, Table, build_table, filled, names_column
from geld.data.readers.sheet_marks import Marks, read_marks


def read_workbook(path: Path, label: str | None, sheet: str | None, most_rows: int | None) -> Table:
    with path.open("rb") as stream, ZipFile(path) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # About styles and extensions, not values.
        check_unpacked(sum(each.file_size for each in archive.infolist()), path.stat().st_size)
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except KeyError as error:
            raise GeldError(f"is not an Excel workbook ({error.args[0]}).") from None
        with closing(book):
            sheets: dict[str, Any] = {each.title: each for each in book.worksheets}
            chosen = _choose(sheets, label) if sheet is None else _named(sheets, sheet)
            books = (name for name in archive.namelist() if name.endswith("workbook.xml"))
            marks = read_marks(
                archive.read(sheets[chosen]._worksheet_path),
                awaits_calculation=any(b'fullCalcOnLoad="1"' in archive.read(n) for n in books),
            )
            lines = _unmerged(_lines(sheets[chosen]), marks, label)
            table = build_table(islice(lines, most_rows), label, ragged=True)
    table.sheet = chosen
    table.uncomputed = {
        name: f"{get_column_letter(at)}{min(marks.uncomputed[at])}"
        for at, name in enumerate(table.frame.columns, start=1)
        if at in marks.uncomputed
    }
    return table


def _unmerged(lines: Iterator[Line], marks: Marks, label: str | None) -> Iterator[Line]:
    """A merged cell's value is that of each of its rows, though only the first one holds it."""
    spans: dict[int, tuple[int, Any]] = {}
    for number, cells in lines:
        for column, last in marks.merged.get(number, ()):
            spans[column] = last, cells[column - 1] if column <= len(cells) else None
        spans = {column: span for column, span in spans.items() if span[0] >= number}
        # Of a header of several rows, the last has the names.
        if label and names_column(
            [value for last, value in spans.values() if last > number], label
        ):
            continue
        if spans and filled(cells):
            cells = [*cells, *[None] * (max(spans) - len(cells))]
            for column, (_, value) in spans.items():
                cells[column - 1] = value
        yield number, cells


def _named(sheets: dict[str, Any], name: str) -> str:
    for title in sheets:
        if normalise(title) == normalise(name):
            return title
    raise GeldError(f"has no sheet '{name}'. {suggest(name, sheets)}")


def _choose(sheets: dict[str, Any], label: str | None) -> str:
    """The only sheet with content, or the only one that has the label among its columns."""
    heads = {
        title: [cells for _, cells in islice(_lines(sheet), HEAD) if filled(cells)]
        for title, sheet in sheets.items()
    }
    used = [title for title, head in heads.items() if head]
    labelled = [
        title
        for title in used
        if label and any(filled(row) > 1 and names_column(row, label) for row in heads[title])
    ]
    candidates = labelled or used or list(sheets)[:1]
    if len(candidates) != 1:
        raise GeldError(f"the data could be in the sheets {listing(candidates)}. Give --sheet.")
    return candidates[0]


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
    for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = list(row)
        while cells and cells[-1] is None:
            cells.pop()
        yield number, cells
