"""The labels that people type into a file of decisions, or that a spreadsheet leaves there."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

from geld.base.errors import GeldError, suggest
from geld.core.targets.base import Target
from geld.reviewing.decisions.names import Names, could_become, may_be_same
from geld.reviewing.decisions.spreadsheet import unguard

_GROUPED = re.compile(r"-?[0-9]{1,3}(\.[0-9]{3})+")
_ONE_POINT = re.compile(r"[^\d.,]*([1-9]\d{0,2}\.\d{3})[^\d.,]*")


def refuse_grouped(cell: str, typical_size: float) -> None:
    """Refuses a number such as 185.000, if labels of this size make 185000 the likelier reading."""
    if (found := _ONE_POINT.fullmatch(cell)) and typical_size > math.sqrt(1000) * float(found[1]):
        whole = found[1].replace(".", "")
        raise GeldError(
            f"it could be {whole} or {float(found[1]):g}. Write {whole}, or {found[1]}0 if the "
            "point is the decimal mark."
        )


class Typed:
    """Reads typed labels, given the classes or tags that they may name."""

    def __init__(self, target: type[Target], names: Sequence[str]) -> None:
        self._target, self._names = target, Names(names)
        self._meant: dict[str, str] = {}

    def label(self, cell: str) -> str:
        """The label that a cell names, as the scores would write it."""
        with suppress(GeldError):
            return self._target.spelt(cell, self._resolve)
        return self._target.spelt(unguard(cell), self._resolve)

    def meant(self, cell: str) -> str:
        """As `label`, but empty if the cell is no label."""
        if cell not in self._meant:
            self._meant[cell] = ""
            with suppress(GeldError):
                self._meant[cell] = cell.strip() and self.label(cell)
        return self._meant[cell]

    def names_any(self, cell: str) -> bool:
        return bool(self._names.find(cell))

    def is_still(self, label: str, cell: str) -> bool:
        """Whether the cell may be this label, in the input's spelling or as a sheet saved it."""
        if cell == label or could_become(label, unguard(cell)):
            return True
        if self._target.exclusive:
            return False
        return _has_number(label, cell) or may_be_same(label, self.meant(cell))

    def _resolve(self, name: str) -> str:
        if len(found := self._names.find(name)) != 1:
            noun = self._target.noun
            raise GeldError(
                f"{name!r} is not one {noun}. {suggest(name, self._names.names)} To add a {noun}, "
                "give `geld apply` --new-class NAME, or give its lines a column added_class with "
                "yes."
            )
        return self._names.names[found[0]]


def _has_number(label: str, cell: str) -> bool:
    """Whether the cell holds this number, with either decimal mark and beside any unit.

    Parsing each cell of a sheet in full would take hours.
    """
    sign = "-" if re.search("[-\u2212(]", cell) else ""
    digits = sign + re.sub(r"[^0-9.,]", "", cell)
    readings = [cell, digits.replace(",", "")]
    if "," in digits or _GROUPED.fullmatch(digits):
        readings.append(digits.replace(".", ""))
    # A spreadsheet with a decimal comma takes 3.14159 for 314159, and saves it as 314.159.
    regrouped = _GROUPED.fullmatch(cell) and cell.replace(".", "") == label.replace(".", "")
    return bool(regrouped) or any(may_be_same(label, each) for each in readings if each)
