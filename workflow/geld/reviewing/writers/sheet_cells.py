"""The cells of one sheet of a workbook, as elements of its XML."""

import copy
import datetime
from collections.abc import Collection
from typing import Any

from lxml import etree
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from geld.base.errors import GeldError
from geld.base.text import cell_text

Element = Any
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


class Sheet:
    """Rows and columns count from 1."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.rows: dict[int, Element] = {}
        number = 0
        for row in root.iterfind("{*}sheetData/{*}row"):
            # Some programs leave out the addresses that follow from the order.
            number = int(row.get("r", number + 1))
            row.set("r", str(number))
            self.rows[number] = row
            column = 0
            if any(cell.get("r") is None for cell in row.iterfind("{*}c")):
                for cell in row.iterfind("{*}c"):
                    column = _column_of(cell) if cell.get("r") else column + 1
                    cell.set("r", _address(number, column))

    def cell(self, row: int, column: int) -> Element:
        """The cell at this place, which is created if the sheet leaves it out."""
        before = [each for each in self.rows[row].iterfind("{*}c") if _column_of(each) <= column]
        if before and _column_of(before[-1]) == column:
            return before[-1]
        cell = self.root.makeelement(self._tag("c"), r=_address(row, column))
        self.rows[row].insert(len(before), cell)
        self.rows[row].attrib.pop("spans", None)
        return cell

    def write(self, row: int, column: int, value: Any) -> None:
        """Replaces a cell's value or formula, and leaves its format. Text is never a formula."""
        cell, text = self.cell(row, column), cell_text(value)
        del cell[:]
        for name in ("t", "cm", "vm"):
            cell.attrib.pop(name, None)
        if not text:
            return
        if isinstance(value, bool):
            cell.set("t", "b")
            text = str(int(value))
        elif isinstance(value, datetime.date | datetime.time):
            cell.set("t", "d")
            text = value.isoformat()
        elif not isinstance(value, int | float):
            if ILLEGAL_CHARACTERS_RE.search(text):
                raise GeldError(f"a workbook cannot hold the control character in {text!r}.")
            cell.set("t", "inlineStr")
            holder = etree.SubElement(cell, self._tag("is"))
            etree.SubElement(holder, self._tag("t"), _KEEP_SPACES).text = text
            return
        etree.SubElement(cell, self._tag("v")).text = text

    def add_heading(self, row: int, column: int, name: str) -> None:
        """Writes the name of a new column, formatted like the heading on its left."""
        self.write(row, column, name)
        if style := self.cell(row, column - 1).get("s"):
            self.cell(row, column).set("s", style)

    def widen(self, columns: int) -> None:
        """Readers that trust the sheet's stated size would otherwise miss a new column."""
        for size in self.root.iterfind("{*}dimension"):
            size.set("ref", f"A1:{_address(max(self.rows), max(columns, _last_column(size)))}")

    def split_merged(self, changed: Collection[tuple[int, int]], deleted: Collection[int]) -> None:
        """Gives each row its own copy of a merged cell, if one of them is changed or deleted."""
        for merged in self.root.findall("{*}mergeCells/{*}mergeCell"):
            column, first, _, last = range_boundaries(merged.get("ref"))
            if column is None or first is None or last is None or first not in self.rows:
                continue
            rows = range(first, last + 1)
            if len(rows) == 1 or not any(r in deleted or (r, column) in changed for r in rows):
                continue
            for row in rows[1:]:
                if row in self.rows and any(len(cell) for cell in self.rows[row]):
                    own = copy.deepcopy(self.cell(first, column))
                    own.set("r", _address(row, column))
                    self.rows[row].replace(self.cell(row, column), own)
            remove(merged)

    def _tag(self, name: str) -> str:
        return str(etree.QName(etree.QName(self.root).namespace, name))


def spell_out_formulas(root: Element) -> None:
    """Gives every cell its own formula. One that was filled down is stored only in its first."""
    originals: dict[str, Translator] = {}
    for formula in root.iterfind("{*}sheetData/{*}row/{*}c/{*}f[@t='shared']"):
        address, number = formula.getparent().get("r"), formula.get("si")
        if formula.text:
            originals[number] = Translator(f"={formula.text}", address)
        else:
            formula.text = originals[number].translate_formula(address).removeprefix("=")
        for name in ("t", "si", "ref"):
            formula.attrib.pop(name, None)


def remove(element: Element) -> None:
    """Removes an element, and the list that held it if that is then empty, which Excel refuses."""
    holder = element.getparent()
    holder.remove(element)
    if "count" in holder.attrib:
        holder.set("count", str(len(holder)))
    is_required = etree.QName(holder).localname in ("sheetData", "commentList")
    if not len(holder) and not is_required and holder.getparent() is not None:
        remove(holder)


def _address(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def _column_of(cell: Element) -> int:
    return coordinate_to_tuple(cell.get("r"))[1]


def _last_column(size: Element) -> int:
    return range_boundaries(size.get("ref"))[2] or 1
