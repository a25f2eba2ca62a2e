"""Reviewers' decisions, joined to the scored rows by id."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.errors import GeldError, suggest
from geld.base.files import reading
from geld.base.text import as_text, listing, normalise
from geld.data.readers.tables import find_column, read_table
from geld.review.spreadsheet import unguard

ACTIONS = ("keep", "relabel", "drop")
_MONTH = (
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    "(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
_PART = rf"(?:\d{{1,4}}|{_MONTH})"
_DATE = re.compile(
    rf"{_PART}[-/: ]{_PART}(?:[-/: t]\d{{1,4}})*(?: [ap]m)?"
    rf"|{_MONTH}\d\d?|\d\d?\.\d\d?\.\d+"
)


@dataclass
class Corrections:
    """By row number. A row that is only kept is in neither `labels` nor `dropped`."""

    labels: dict[int, str] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    kept: int = 0


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text.replace(",", "."))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _loose(text: str) -> str | Decimal:
    """What is left of a text after a spreadsheet has had it: 007, 7 and 7.0 are all one."""
    normal = normalise(text)
    return number if (number := _number(normal)) is not None else normal


def _could_become(original: str, seen: str) -> bool:
    """Whether a spreadsheet may have made `seen` of `original`, by rounding or as a date."""
    before, after = _loose(original), _loose(seen)
    if isinstance(before, Decimal) and isinstance(after, Decimal):
        digits = len(after.as_tuple().digits) if "e" in seen.lower() else 15
        return before == after or abs(float(before) - float(after)) < 10.0 ** min(
            after.adjusted() - digits + 1, 300
        )
    if before == after or not all(_DATE.fullmatch(normalise(text)) for text in (original, seen)):
        return before == after
    # A date keeps its numbers, but for a month that is now named, and a year's century.
    old, new = ({int(n) % 100 for n in re.findall(r"\d+", text)} for text in (original, seen))
    return len(old - new) <= bool(re.search(_MONTH, normalise(seen)))


class _Names:
    """Finds ids or classes by what a reviewer's file calls them."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.exact = {name: at for at, name in enumerate(names) if name}

    @cached_property
    def alike(self) -> dict[str | Decimal, list[int]]:
        found = defaultdict(list)
        for name, at in self.exact.items():
            found[_loose(name)].append(at)
        return found

    def find(self, cell: str) -> list[int]:
        # A spreadsheet may or may not have kept the apostrophe that guards against formulas.
        for text in (unguard(cell), cell):
            if text in self.exact:
                return [self.exact[text]]
        return self.alike.get(_loose(unguard(cell)), [])


def decided_labels(
    paths: Sequence[Path], scores: pd.DataFrame, summary: dict[str, Any]
) -> dict[int, str | None]:
    """The label that each decided row ends with, or None if it is dropped. The files must agree."""
    review = _Review(scores, summary)
    outcomes: dict[int, tuple[str | None, Path]] = {}
    conflicts = []
    for path in paths:
        for row, outcome in review.read(path):
            earlier, source = outcomes.setdefault(row, (outcome, path))
            if earlier != outcome:
                sides = (
                    f"{review.describe(row, each)} in {file}"
                    for each, file in ((earlier, source), (outcome, path))
                )
                conflicts.append(f"{review.ids.names[row]!r} is {' but '.join(sides)}")
    if conflicts:
        more = f"; and {len(conflicts) - 5:,} more" if len(conflicts) > 5 else ""
        raise GeldError(f"the decisions conflict: {'; '.join(conflicts[:5])}{more}.")
    if paths and not outcomes:
        raise GeldError(f"no row has a decision. Fill in the column with {', '.join(ACTIONS)}.")
    return {row: label for row, (label, _) in outcomes.items()}


def read_decisions(
    paths: Sequence[Path], scores: pd.DataFrame, summary: dict[str, Any]
) -> Corrections:
    corrections, given = Corrections(), as_text(scores["label"])
    for row, label in decided_labels(paths, scores, summary).items():
        if label is None:
            corrections.dropped.add(row)
        elif label == given.iloc[row]:
            corrections.kept += 1
        else:
            corrections.labels[row] = label
    return corrections


class _Review:
    def __init__(self, scores: pd.DataFrame, summary: dict[str, Any]) -> None:
        self.ids = _Names(as_text(scores["id"]).tolist())
        self.classes = _Names(summary["classes"])
        self.run_id = summary["run_id"]
        self.ids_are_row_numbers = self.ids.names == list(map(str, range(len(scores))))
        own = [
            normalise(column["name"]) for column in summary["columns"] if column["use"] == "label"
        ]
        self.label_column = own[0] if own else "label"
        self.labels = as_text(scores["label"]).tolist()
        self.suggested = as_text(scores["suggested_label"]).tolist()

    def describe(self, row: int, label: str | None) -> str:
        if label is None:
            return "dropped"
        return "kept" if label == self.labels[row] else f"relabelled {label!r}"

    def read(self, path: Path) -> Iterator[tuple[int, str | None]]:
        """Each decided row, and the label that it ends with: None if it is dropped."""
        table = read_table(path, "decision")
        with reading(path, "decisions"):
            names = {normalise(name): name for name in reversed(table.frame.columns)}
            names |= {key: find_column(table, key, "the decisions") for key in ("id", "decision")}
            keys = ("id", "decision", "new_label", "suggested_label", "row", "run", "label")
            wanted = [names.get(key, key) for key in (*keys, self.label_column)]
            columns = table.frame.reindex(columns=wanted)
            cells = zip(*(as_text(column).tolist() for _, column in columns.items()), strict=True)
            unknown = []
            for name, action, new_label, shown, number, run, *labels in cells:
                decided = action.strip() or new_label.strip()
                if run.strip() not in ("", self.run_id):
                    if decided and self.ids_are_row_numbers:
                        raise GeldError(
                            "comes from the scores of another input, whose row numbers mean other "
                            "rows. Apply it with that run's folder."
                        )
                    number = ""
                for label in labels:
                    self._refuse_edited_label(name, number, label)
                if not decided:
                    continue
                if (row := self._row(name, number)) is None:
                    unknown.append(name)
                else:
                    yield row, self._outcome(row, normalise(action) or "relabel", new_label, shown)
            if unknown:
                raise GeldError(f"these ids are not in the scores: {listing(unknown)}.")

    def _row(self, name: str, number: str) -> int | None:
        """The row number counts only where it explains what a spreadsheet made of the id."""
        if number.strip().isdecimal() and int(number) < len(self.labels):
            original = self.ids.names[int(number)]
            if any(
                text == original or _could_become(original, text) for text in (unguard(name), name)
            ):
                return int(number)
        rows = self.ids.find(name)
        if re.fullmatch(r"[1-9]\d*|0", name):
            rows = self.ids.alike.get(_loose(name), [])  # 7 may have been 007.
        if len(rows) > 1:
            raise GeldError(
                f"the id {name!r} could be {listing([self.ids.names[row] for row in rows])}. "
                "Keep the column 'row' of the scores, which tells them apart."
            )
        return rows[0] if rows else None

    def _outcome(self, row: int, action: str, new_label: str, shown: str) -> str | None:
        name = repr(self.ids.names[row])
        if action not in ACTIONS:
            raise GeldError(f"id {name} has the decision {action!r}. {suggest(action, ACTIONS)}")
        if action != "relabel":
            if new_label.strip():
                raise GeldError(
                    f"id {name} has a new_label, but the decision {action!r}. Clear one."
                )
            return None if action == "drop" else self.labels[row]
        if not new_label.strip():
            # A later run may suggest another class than the one that the reviewer agreed to.
            suggested = self.suggested[row]
            if not _could_become(suggested, unguard(shown)) and (seen := self.classes.find(shown)):
                suggested = self.classes.names[seen[0]]
            if suggested in ("", self.labels[row]):
                raise GeldError(f"id {name} has no other suggested label. Fill in its new_label.")
            return suggested
        found = self.classes.find(new_label)
        if len(found) != 1:
            raise GeldError(
                f"id {name} has the new_label {new_label!r}, which is not one class. "
                f"{suggest(new_label, self.classes.names)}"
            )
        return self.classes.names[found[0]]

    def _refuse_edited_label(self, name: str, number: str, label: str) -> None:
        """A correction typed over the label would otherwise be lost without a word."""
        if not (number.isdecimal() and int(number) < len(self.labels)):
            return
        given, seen = self.labels[int(number)], unguard(label)
        if (
            seen in (given, "")
            or _could_become(given, seen)
            or self._row(name, number) != int(number)
        ):
            return
        if seen in self.classes.exact or (seen + given).isalpha():
            raise GeldError(
                f"id {name!r} has the label {seen!r}, but was scored as {given!r}. Put "
                "corrections into the column new_label."
            )
