"""Where a workbook's references point once rows of one sheet have been deleted."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

BROKEN = "#REF!"
_LAST_ROW = 2**20
_CELL = r"\$?[A-Z]{1,3}\$?[0-9]+"
_ROW = r"\$?[0-9]+"
_FORMULA_PARTS = re.compile(
    rf"""
    "(?:[^"]|"")*"                                          # text
    | (?<![\w.$])
      (?:(?P<sheet>'(?:[^']|'')+'|(?:\[[0-9]+\])?[\w.]+)!)?
      (?P<area>{_CELL}(?::{_CELL})?|{_ROW}:{_ROW})(?![\w.(\[!])
    | '(?:[^']|'')+'                                        # a sheet before a name
    | \[(?:[^\[\]]|\[[^\]]*\])*\]                           # a table's column
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class RowDeletion:
    """It moves references as a spreadsheet does when the rows are deleted by hand."""

    sheet: str
    rows: Sequence[int]
    """The deleted rows, counted from 1, in ascending order."""

    def row(self, number: int) -> int:
        """The new number of a row. A deleted row gets that of the row which takes its place."""
        return number - bisect_left(self.rows, number)

    def area(self, text: str) -> str | None:
        """A cell or a range such as $B$2:C9 on the sheet. None if all its rows were deleted."""
        numbers = [int(digits) for digits in re.findall(r"[0-9]+", text)]
        if not numbers:  # Whole columns do not move.
            return text
        first, last = self.row(min(numbers)), max(numbers)
        if last != _LAST_ROW:
            last -= bisect_right(self.rows, last)
        if last < first:
            return None
        moved = iter((first, last))
        return re.sub(r"[0-9]+", lambda _: str(next(moved)), text)

    def areas(self, text: str) -> str:
        """Several areas with spaces between them, less those that were deleted."""
        return " ".join(filter(None, map(self.area, text.split())))

    def formula(self, text: str, *, on_sheet: bool) -> str:
        """`on_sheet` says whether a reference that names no sheet means this one."""

        def moved(part: re.Match[str]) -> str:
            if part["area"] is None:
                return part[0]
            if part["sheet"] is None:
                is_ours = on_sheet
            else:
                name = part["sheet"].removeprefix("'").removesuffix("'").replace("''", "'")
                is_ours = name.casefold() == self.sheet.casefold()
            if not is_ours:
                return part[0]
            return part[0].removesuffix(part["area"]) + (self.area(part["area"]) or BROKEN)

        return _FORMULA_PARTS.sub(moved, text)
