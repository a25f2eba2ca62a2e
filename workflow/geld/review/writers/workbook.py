"""The values of the one sheet that was scored."""

from pathlib import Path

from geld.base.files import atomic
from geld.base.text import cell_text
from geld.data.readers.grid import Table
from geld.review.writers.edits import Edits
from geld.review.writers.text import edited_rows


def write_workbook(out: Path, source: Path, table: Table, edits: Edits) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(table.sheet)
    for row in edited_rows(table, edits):
        cells = [WriteOnlyCell(sheet, value if cell_text(value) else None) for value in row]
        for cell in cells:
            if cell.data_type == "f":
                cell.data_type = "s"  # Text that starts with = would become a formula.
        sheet.append(cells)
    with atomic(out) as scratch:
        book.save(scratch)
