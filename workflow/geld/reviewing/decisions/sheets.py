"""Reads a file of decisions: a spreadsheet, or an export of the page or of Label Studio."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import pandas as pd

from geld.base.errors import GeldError, suggest
from geld.base.files import reading
from geld.base.text import as_text, normalise
from geld.base.values import whole_number
from geld.core.targets.base import Target
from geld.data.readers.tables import find_column, read_table
from geld.reviewing.decisions import label_studio
from geld.reviewing.decisions.carrying import still_applying
from geld.reviewing.decisions.locating import Line, Located, Locator, find_row
from geld.reviewing.decisions.names import may_be_same
from geld.reviewing.decisions.records import ACTIONS, Decision, overrules_from
from geld.reviewing.decisions.spreadsheet import VOTES_COLUMN, unguard
from geld.reviewing.decisions.typed import Typed, refuse_grouped
from geld.reviewing.rows.catalogue import Catalogue

_OF_EXPORTS = (
    *("decided_by", "decided_at", "in_group", "added_class"),
    *("row_check", "overrules", "second_look"),
)
"""The columns that only the page's export has."""
_OF_SCORES = (
    *("bias", "variance", "geld", "rank", "band", "error_probability", "flagged", "slice"),
    *("duplicate_group", "note", "audit_order", "verified", "outlier_score", "outlier"),
    *("expected", "slip", "missing_tags", "extra_tags", "in_reference"),
    *("best_label", "best_label_probability", "check_order"),
    *("consensus_label", "votes", "vote_order", VOTES_COLUMN),
)
"""The columns of scores.csv that say nothing of a decision."""
_READ = ("id", "decision", "new_label", "suggested_label", "row", "run", "label", *_OF_EXPORTS)
_YES = ("yes", "true", "1")


@dataclass
class Sheets:
    """Reads any number of files against one input."""

    catalogue: Catalogue
    classes: list[str]
    """The classes or tags, with those that reviewers have added. Reading a file may add more."""
    target: type[Target]
    label_column: str = "label"
    suggested: "pd.Series[str] | None" = None
    """What `relabel` means in a file that shows no suggestion."""
    encoding: str | None = None
    class_codes: dict[str, str] = field(default_factory=dict)
    confirmed: Container[int] = ()
    """The rows whose present label a reviewer gave or confirmed in an earlier input."""
    warnings: list[str] = field(default_factory=list)
    lines_read: int = 0
    """How many lines of the last file said something, whether or not their rows were found."""

    def read(self, path: Path, author: str, run: str = "") -> list[Decision]:
        """The file's decisions that apply to this input.

        A line that names no reviewer is the `author`'s, made when the file was last saved. One
        that names no run was made on `run`, or else on this input.
        """
        frame = self._frame(path)
        frame["run"] = frame["run"].str.strip().replace("", run or self.catalogue.run)
        codes = {code: name for code, name in self.class_codes.items() if code not in self.classes}
        for key in ("label", "new_label", "suggested_label") if codes else ():
            frame[key] = frame[key].map(lambda cell: codes.get(whole_number(cell.strip()), cell))
        with reading(path, "decisions"):
            self._refuse_edited_labels(frame)
            said = (frame["decision"] + frame["new_label"] + frame["decided_at"]).str.strip() != ""
            keys = frame.columns.tolist()
            lines = [
                dict(zip(keys, cells, strict=True)) for cells in frame[said].to_numpy().tolist()
            ]
            located, notes = self._locator.locate(lines)
            self._add_classes(lines)
            typed, saved = Typed(self.target, self.classes), path.stat().st_mtime_ns // 10**6
            decisions = [self._decision(each, typed, author, saved) for each in located]
        if overtaken := decisions.count(None):
            notes.append(f"has rows that were relabelled since, and are not used: {overtaken:,}.")
        self.lines_read = len(lines)
        self.warnings += [f"{path} {note}" for note in notes]
        return [each for each in decisions if each is not None]

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.catalogue)

    @cached_property
    def _typical_size(self) -> float:
        """The median magnitude of numeric labels."""
        sizes = pd.to_numeric(pd.Series(self._locator.labels), errors="coerce").abs()
        return float(sizes[sizes > 0].median())

    def _add_classes(self, lines: Sequence[Line]) -> None:
        labels = (unguard(line["new_label"]) for line in lines if _yes(line["added_class"]))
        added = (name for text in filter(str.strip, labels) for name in self.target.names_in(text))
        self.classes = list(dict.fromkeys([*self.classes, *added]))

    def _decision(self, found: Located, typed: Typed, author: str, saved: int) -> Decision | None:
        line = found.line
        decision = Decision(
            found.row,
            *self._answer(found, typed),
            unguard(line["decided_by"]).strip() or author,
            _time(line["decided_at"], saved),
            _yes(line["in_group"]),
            overrules_from(line["overrules"]),
            normalise(line["second_look"]),
        )
        if found.label == (label := self._locator.labels[found.row]):
            return decision
        is_confirmed = found.row in self.confirmed
        return still_applying(decision, found.label, label, self.target, is_confirmed)

    def _frame(self, path: Path) -> pd.DataFrame:
        """The file's lines as text, under the names that `Line` describes."""
        if label_studio.is_export(path):
            return label_studio.read_export(path).reindex(columns=list(_READ), fill_value="")
        table = read_table(path, "decision", encoding=self.encoding)
        with reading(path, "decisions"):
            names = {key: find_column(table, key, "the decisions") for key in ("id", "decision")}
        # scores.csv carries the input's columns, whatever they are called.
        inputs = self.catalogue.all_fields if "geld" in table.frame.columns else []
        columns: dict[str, pd.Series[str]] = {}
        for name, column in table.frame.items():
            key = re.sub(r"[ _-]+", "_", normalise(str(name)))
            if key in _READ and (name not in inputs or (name == key and key not in _OF_EXPORTS)):
                if key in columns and key == "new_label":
                    raise GeldError(f"{path}: '{name}' is a second column of new labels. Keep one.")
                columns.setdefault(key, as_text(table.frame[names.get(key, str(name))]))
            elif key not in _OF_SCORES or (name != key and name in self.catalogue.all_fields):
                columns[f":{name}"] = as_text(column)
        return pd.DataFrame(dict.fromkeys(_READ, "") | columns)

    def _answer(self, found: Located, typed: Typed) -> tuple[str, str]:
        """The line's action, and its new label if it has one."""
        line = found.line
        name, new_label = repr(self._locator.ids.names[found.row]), line["new_label"]
        action = normalise(line["decision"]) or ("relabel" if new_label.strip() else "")
        if action and action not in ACTIONS:
            raise GeldError(f"id {name} has the decision {action!r}. {suggest(action, ACTIONS)}")
        if action != "relabel":
            if new_label.strip():
                raise GeldError(
                    f"id {name} has a new_label, but the decision {action!r}. Clear one."
                )
            return action, ""
        if not new_label.strip():
            return action, self._suggestion(found, typed)
        try:
            label = typed.label(new_label)
            if not (self.classes or line["decided_at"].strip()):  # An export's numbers are exact.
                refuse_grouped(new_label, self._typical_size)
        except GeldError as error:
            raise GeldError(f"id {name} has the new_label {new_label!r}: {error}") from None
        return ("keep", "") if label == found.label else (action, label)

    def _suggestion(self, found: Located, typed: Typed) -> str:
        """What `relabel` means without a new label, unless one was typed in the wrong place."""
        row, line, given = found
        name, shown = repr(self._locator.ids.names[row]), line["suggested_label"]
        suggested = "" if self.suggested is None else self.suggested.iloc[row]
        # A later run may suggest another class than the one that the reviewer agreed to.
        if not typed.is_still(suggested, shown):
            suggested = typed.meant(shown) or suggested
        own = self._locator.own_cells(row, line)
        for key, cell in line.items():
            if not (key.startswith(":") or key == "label") or not cell.strip():
                continue
            is_label = typed.names_any(cell) or re.search("label|class", key.lower())
            expected = (suggested, given, own.get(key, ""))
            if is_label and not any(
                may_be_same(t, cell) or typed.is_still(t, cell) for t in expected
            ):
                raise GeldError(
                    f"id {name} has no new_label, but {cell!r} in the column "
                    f"'{key.removeprefix(':')}'. Put corrections into the column new_label."
                )
        if suggested in ("", given):
            raise GeldError(f"id {name} has no other suggested label. Fill in its new_label.")
        return str(suggested)

    def _refuse_edited_labels(self, frame: pd.DataFrame) -> None:
        """A correction typed over the label would otherwise be lost without a word."""
        ours, typed = frame[frame["run"] == self.catalogue.run], Typed(self.target, self.classes)
        for key in frame.columns:
            if key == "label" or normalise(key) == ":" + normalise(self.label_column):
                for name, number, label in ours[["id", "row", key]].to_numpy().tolist():
                    self._refuse_edited_label(name, number, label, key, typed)

    def _refuse_edited_label(
        self, name: str, number: str, label: str, key: str, typed: Typed
    ) -> None:
        if not (label and number.isdecimal() and int(number) < len(self.catalogue)):
            return
        given, seen = self._locator.labels[int(number)], unguard(label)
        if seen == given or typed.is_still(given, label):
            return
        if find_row(self._locator.ids, name, number) != int(number):
            return
        # The input's own column may have a word or a number for no label.
        compared = bool(given) or key == "label"
        is_label = (seen + given).isalpha() or (not self.target.exclusive and typed.meant(label))
        if seen in self.classes or (compared and is_label):
            raise GeldError(
                f"id {name!r} has {seen!r} in the column '{key.removeprefix(':')}', but was scored "
                f"as {given!r}. Put corrections into the column new_label."
            )


def _yes(cell: str) -> bool:
    return cell.strip().lower() in _YES


def _time(cell: str, otherwise: int) -> int:
    if not cell.strip():
        return otherwise
    try:
        moment = datetime.fromisoformat(cell.strip())
    except ValueError:
        raise GeldError(f"decided_at has {cell!r}, not a time like 2026-01-31T09:30:00Z.") from None
    return round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
