"""Excel workbooks. A formula is read as the value that was saved with it."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from geld.base.errors import GeldError, suggest
from geld.base.text import listing, normalise
from geld.data.readers.grid import HEAD, Line, Table, build_table, filled, names_column


def read_workbook(path: Path, label: str | None, sheet: str | None, most_rows: int | None) -> Table:
    with path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # About styles and extensions, not values.
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except KeyError as error:
            raise GeldError(f"is not an Excel workbook ({error.args[0]}).") from None
        with closing(book):
            sheets = {each.title: each for each in book.worksheets}
            chosen = _choose(sheets, label) if sheet is None else _named(sheets, sheet)
            table = build_table(islice(_lines(sheets[chosen]), most_rows), label, ragged=True)
    table.sheet = chosen
    return table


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
