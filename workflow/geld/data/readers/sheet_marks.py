"""What openpyxl's quick reader passes over in a sheet: merged cells and formulas never computed."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree.ElementTree import iterparse

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries


@dataclass
class Marks:
    """The merged cells and uncomputed formulas of a sheet. Rows and columns count from 1."""

    merged: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    """By its first row, the first column and the last row of each range that spans rows."""
    uncomputed: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By column, the rows of the formulas that have no value."""


def read_marks(xml: bytes, *, awaits_calculation: bool) -> Marks:
    """Finds them in the sheet's XML.

    A program that cannot compute a formula saves no value, or saves zeros and asks for calculation.
    """
    marks, zeros = Marks(), []
    if not any(tag in xml for tag in (b"mergeCell", b"<f>", b"<f ", b":f>", b":f ")):
        return marks
    for _, element in iterparse(io.BytesIO(xml)):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            column, first, _, last = range_boundaries(element.attrib["ref"])
            if column and first and last and last > first:
                marks.merged[first].append((column, last))
        elif tag == "c" and element.find("{*}f") is not None and "r" in element.attrib:
            row, column = coordinate_to_tuple(element.attrib["r"])
            value = element.findtext("{*}v")
            if value is None or (not value and element.get("t") != "str"):
                marks.uncomputed[column].append(row)
            elif value == "0":
                zeros.append((row, column))
            else:
                awaits_calculation = False
        elif tag == "row":
            element.clear()
    for row, column in zeros if awaits_calculation else ():
        marks.uncomputed[column].append(row)
    return marks
