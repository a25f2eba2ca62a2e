"""Finds the row that each line of a decisions file is about, whichever input it was made on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from geld.base.errors import GeldError
from geld.base.text import listing
from geld.reviewing.decisions.names import Names, could_become, loose, may_be_same
from geld.reviewing.decisions.spreadsheet import unguard
from geld.reviewing.rows.catalogue import Catalogue

Line = dict[str, str]
"""A line's cells. The columns that are read have their usual names, and any other has its own
name after a colon."""


class Located(NamedTuple):
    row: int
    line: Line
    label: str
    """The label that the row had in the input that the line was made on."""


@dataclass
class Locator:
    """Finds the rows of one input."""

    catalogue: Catalogue
    _earlier: dict[str, tuple[Names, list[str]]] = field(default_factory=dict)

    @cached_property
    def ids(self) -> Names:
        return Names(self.catalogue.texts("id"))

    @cached_property
    def labels(self) -> list[str]:
        return self.catalogue.texts("label")

    def locate(self, lines: Sequence[Line]) -> tuple[list[Located], list[str]]:
        """The lines whose rows are here, and what to say of the file about the others.

        A file is refused if most of its lines fit no row, since it is then about other data.
        """
        catalogue, found = self.catalogue, list[Located]()
        unknown, gone, foreign = list[str](), list[str](), list[Located]()
        for line in lines:
            run, name = line["run"].strip() or catalogue.run, line["id"]
            moves = None if run == catalogue.run else catalogue.history.moves(run, catalogue.run)
            if run == catalogue.run:
                if (row := find_row(self.ids, name, line["row"])) is not None:
                    found.append(Located(row, line, self.labels[row]))
            elif moves is not None:
                ids, labels = self._rows_of(run)
                if (row := find_row(ids, name, line["row"])) is not None and moves[row] >= 0:
                    found.append(Located(int(moves[row]), line, labels[row]))
                elif row is not None:
                    gone.append(name)
            elif catalogue.numbered:
                raise GeldError(
                    "comes from the scores of another input, whose row numbers mean other rows. "
                    "Apply it with that run's folder."
                )
            elif (row := find_row(self.ids, name, "")) is not None:
                foreign.append(Located(row, line, self.labels[row]))
            if row is None:
                unknown.append(name)
        same, changed, unseen = self._compare(foreign)
        if 2 * (len(unknown) + len(changed)) > len(lines):
            if len(unknown) >= len(changed):
                raise GeldError(f"these ids are not in the scores: {listing(unknown)}.")
            name, what = next(iter(changed.items()))
            raise GeldError(
                f"was made on other data: there, id {name!r} has another {what}. Apply it with "
                "that run's folder, or remove the lines of the rows that changed."
            )
        notes = []
        if unknown:
            notes.append(f"has ids that are not in the scores, and not used: {listing(unknown)}.")
        if lost := [*gone, *changed]:
            notes.append(f"has rows that have changed or gone, and are not used: {listing(lost)}.")
        if unseen:
            notes.append(
                "was made on another input, and does not show whether its ids still mean the "
                f"same rows. Decisions that were matched by id alone: {unseen:,}."
            )
        return found + same, notes

    def own_cells(self, row: int, line: Line) -> dict[str, str]:
        """The input's cells of that row, for the columns that the line has too."""
        cells = zip(self.catalogue.all_fields, self.catalogue.all_cells([row])[0], strict=True)
        keyed = ((f":input_{n}" if f":input_{n}" in line else f":{n}", cell) for n, cell in cells)
        return {key: cell for key, cell in keyed if key in line}

    def _rows_of(self, run: str) -> tuple[Names, list[str]]:
        if run not in self._earlier:
            delivery = self.catalogue.history.get(run)
            assert delivery is not None
            self._earlier[run] = (
                Names(delivery.rows["id"].tolist()),
                delivery.rows["label"].tolist(),
            )
        return self._earlier[run]

    def _compare(self, foreign: Sequence[Located]) -> tuple[list[Located], dict[str, str], int]:
        """Sorts the lines from an input that this folder has never seen.

        Returns those whose rows are not seen to differ, what differs for each other id, and how
        many of the first could not be compared.
        """
        checks = [each.line["row_check"].strip() for each in foreign]
        verdicts = self.catalogue.same_content([each.row for each in foreign], checks)
        same, changed, unseen = [], {}, 0
        for each, is_same in zip(foreign, verdicts, strict=True):
            line, own = each.line, self.own_cells(each.row, each.line)
            differing = [key[1:] for key, cell in own.items() if not may_be_same(cell, line[key])]
            # A label may have been corrected since, just as the line says.
            labels = [line[key] for key in ("label", "new_label") if line[key].strip()]
            if line["label"].strip() and not any(may_be_same(each.label, t) for t in labels):
                differing.append("label")
            if differing or is_same is False:
                changed[self.ids.names[each.row]] = repr(differing[0]) if differing else "content"
            else:
                same.append(each)
                unseen += not (is_same or (own and not self.catalogue.pictures))
        return same, changed, unseen


def find_row(ids: Names, name: str, number: str) -> int | None:
    """The row with this id. Its number counts only where it explains what became of the id."""
    if number.strip().isdecimal() and int(number) < len(ids.names):
        original = ids.names[int(number)]
        if any(text == original or could_become(original, text) for text in (unguard(name), name)):
            return int(number)
    rows = ids.find(name)
    if re.fullmatch(r"[1-9]\d*|0", name):
        rows = ids.alike.get(loose(name), [])  # 7 may have been 007.
    if len(rows) > 1:
        raise GeldError(
            f"the id {name!r} could be {listing([ids.names[row] for row in rows])}. "
            "Keep the column 'row' of the scores, which tells them apart."
        )
    return rows[0] if rows else None
