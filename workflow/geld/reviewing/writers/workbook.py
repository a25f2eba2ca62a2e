"""Excel workbooks, corrected inside their own XML so that all else in them stays as it is.

Saving through openpyxl would lose charts, shapes and every formula's saved value.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from openpyxl.formula.translate import Translator

from geld.base.files import atomic
from geld.data.readers.grid import Table
from geld.reviewing.writers.edits import Edits
from geld.reviewing.writers.sheet_cells import Element, Sheet, remove, spell_out_formulas
from geld.reviewing.writers.sheet_references import BROKEN, RowDeletion

_FORMULAS = ("f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula")
"""The elements whose text is a formula, in sheets, charts, tables and the workbook itself."""
_AFTER_CALCULATION = (
    "oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing "
    "fileRecoveryPr webPublishObjects extLst"
)
"""The elements that must follow `calcPr`."""


class Package:
    """The files inside a workbook. Those that are never parsed are copied byte for byte."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.names = archive.namelist()
        self._parsed: dict[str, Element] = {}

    def root(self, name: str) -> Element:
        if name not in self._parsed:
            # The shapes of comments may hold HTML that is not well formed.
            parser = etree.XMLParser(resolve_entities=False, recover=name.endswith(".vml"))
            self._parsed[name] = etree.fromstring(self._archive.read(name), parser)
        return self._parsed[name]

    def links(self, name: str) -> Iterator[tuple[str, str, Element]]:
        """The kind, the file and the entry of each part that this part refers to."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        for link in list(self.root(listing)) if listing in self.names else []:
            target = posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
            if target in self.names:
                yield posixpath.basename(link.get("Type")), target, link

    def mentioning(self, sheet: str) -> list[str]:
        """The parts that may refer to a sheet by its name."""
        word = max(re.findall(r"[A-Za-z0-9]+", sheet), key=len, default="").encode().lower()
        parts = (name for name in self.names if re.fullmatch(r"xl/.*\.xml", name))
        return [name for name in parts if word in self._archive.read(name).lower()]

    def save(self, path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in self.names:
                if name in self._parsed:
                    content = etree.tostring(self._parsed[name], encoding="UTF-8", standalone=True)
                else:
                    content = self._archive.read(name)
                archive.writestr(name, content)


def write_workbook(out: Path, source: Path, table: Table, edits: Edits) -> list[str]:
    """Writes the corrected workbook, and returns warnings."""
    assert table.sheet is not None
    lines = table.sheet_rows
    deleted = [line for line, kept in zip(lines, edits.keep, strict=True) if not kept]
    with zipfile.ZipFile(source) as archive:
        package = Package(archive)
        book = next(file for kind, file, _ in package.links("") if kind == "officeDocument")
        part = _sheet_part(package, book, table.sheet)
        sheet = Sheet(package.root(part))
        spell_out_formulas(sheet.root)
        _write_cells(sheet, table, edits, set(deleted))
        frozen = 0
        if deleted:
            frozen = _delete_rows(package, part, sheet, RowDeletion(table.sheet, deleted))
        _ask_for_calculation(package, book)
        with atomic(out) as scratch:
            package.save(scratch)
    if frozen:
        return [f"Formulas that used a dropped row, and now hold their last value: {frozen:,}."]
    return []


def _sheet_part(package: Package, book: str, title: str) -> str:
    sheets = package.root(book).iterfind("{*}sheets/{*}sheet")
    entry = next(each for each in sheets if each.get("name") == title)
    wanted = next(value for name, value in entry.items() if name.endswith("}id"))
    return next(file for _, file, link in package.links(book) if link.get("Id") == wanted)


def _write_cells(sheet: Sheet, table: Table, edits: Edits, deleted: set[int]) -> None:
    added = edits.added_to(table.frame.columns)
    columns = {name: at for at, name in enumerate([*table.frame.columns, *added], start=1)}
    changes = {
        (table.sheet_rows[row], columns[name]): value
        for name, cells in edits.cells.items()
        for row, value in cells.items()
    }
    sheet.split_merged(changes, deleted)
    for (row, column), value in changes.items():
        sheet.write(row, column, value)
    if added:
        sheet.widen(len(columns))
    if table.header_line:
        for name in added:
            sheet.add_heading(table.header_line, columns[name], name)


def _delete_rows(package: Package, part: str, sheet: Sheet, deletion: RowDeletion) -> int:
    """Deletes the rows, moves all that refers to those below, and counts the formulas lost."""
    for number in deletion.rows:
        remove(sheet.rows.pop(number))
    for number, row in sheet.rows.items():
        if (moved := deletion.row(number)) != number:
            row.set("r", str(moved))
            for cell in row.iterfind("{*}c"):
                cell.set("r", cell.get("r").rstrip("0123456789") + str(moved))
    own = {part}
    _move_areas(sheet.root, deletion)
    for kind, file, _ in package.links(part):
        if kind in ("comments", "threadedComment", "table", "pivotTable"):
            own.add(file)
            _move_areas(package.root(file), deletion)
        elif kind in ("drawing", "vmlDrawing"):
            _move_shapes(package.root(file), deletion)
    frozen = 0
    for file in own.union(package.mentioning(deletion.sheet)):
        frozen += _move_formulas(package.root(file), deletion, on_sheet=file in own)
    return frozen


def _move_areas(root: Element, deletion: RowDeletion) -> None:
    """Moves filters, merged cells, links, rules and comments, and removes those of deleted rows."""
    for element in root.xpath("//*[@ref or @sqref]"):
        name = "ref" if "ref" in element.attrib else "sqref"
        if name == "sqref":
            _anchor_rules(element, element.get(name), deletion)
        if moved := deletion.areas(element.get(name)):
            element.set(name, moved)
        elif element is not root:
            remove(element)
    for element in list(root.iter("{*}sqref")):
        _anchor_rules(element.getparent(), element.text, deletion)
        element.text = deletion.areas(element.text)
        if not element.text:
            remove(element.getparent())


def _anchor_rules(holder: Element, areas: str, deletion: RowDeletion) -> None:
    """A rule's formulas are written for its first cell, so they pass to the first that stays."""
    first = stays = min(map(int, re.findall(r"[0-9]+", areas)), default=0)
    while stays and deletion.area(f"A{stays}") is None:
        stays += 1
    for formula in _formulas(holder) if stays > first else ():
        if formula.text:
            moved = Translator(f"={formula.text}", "A1").translate_formula(row_delta=stays - first)
            formula.text = moved.removeprefix("=")


def _formulas(root: Element) -> list[Element]:
    return list(root.iter(*(f"{{*}}{name}" for name in _FORMULAS)))


def _move_shapes(root: Element, deletion: RowDeletion) -> None:
    """Moves pictures, charts and the boxes of comments, whose rows count from 0."""
    for row in list(root.iter("{*}row", "{*}Row")):
        number = int(row.text) + 1
        row.text = str(deletion.row(number) - 1)
        if row.getparent().get("ObjectType") == "Note" and deletion.area(f"A{number}") is None:
            remove(row.getparent().getparent())


def _move_formulas(root: Element, deletion: RowDeletion, *, on_sheet: bool) -> int:
    """A cell whose formula loses its row keeps its value. Returns the number of such cells."""
    frozen = 0
    spell_out_formulas(root)
    for formula in _formulas(root):
        old, cell = formula.text or "", formula.getparent()
        formula.text = new = deletion.formula(old, on_sheet=on_sheet)
        if new.count(BROKEN) > old.count(BROKEN) and cell.findtext("{*}v"):
            cell.remove(formula)
            frozen += 1
    for link in root.iterfind("{*}hyperlinks/{*}hyperlink[@location]"):
        link.set("location", deletion.formula(link.get("location"), on_sheet=on_sheet))
    for source in root.iterfind("{*}cacheSource/{*}worksheetSource[@ref]"):
        if source.get("sheet") == deletion.sheet:
            source.set("ref", deletion.area(source.get("ref")) or source.get("ref"))
    return frozen


def _ask_for_calculation(package: Package, book: str) -> None:
    """The saved values of formulas are stale, and so is the saved order of computing them."""
    for kind, file, link in package.links(book):
        if kind == "calcChain":
            package.names.remove(file)
            remove(link)
            for entry in package.root("[Content_Types].xml").findall(f"*[@PartName='/{file}']"):
                remove(entry)
    root = package.root(book)
    if (settings := root.find("{*}calcPr")) is None:
        settings = root.makeelement(etree.QName(etree.QName(root).namespace, "calcPr"))
        later = list(root.iterchildren(*(f"{{*}}{name}" for name in _AFTER_CALCULATION.split())))
        root.insert(root.index(later[0]) if later else len(root), settings)
    settings.set("fullCalcOnLoad", "1")
