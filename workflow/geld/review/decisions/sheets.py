"""Reads a file of decisions, and joins its lines to the scored rows by id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import pandas as pd

from geld.base.errors import GeldError, suggest
from geld.base.files import reading
from geld.base.text import as_text, listing, normalise
from geld.base.values import whole_number
from geld.core.targets.base import Target
from geld.data.readers.tables import find_column, read_table
from geld.review.decisions import label_studio
from geld.review.decisions.names import Names, could_become, loose, may_be_same
from geld.review.decisions.records import ACTIONS, Decision, overrules_from
from geld.review.decisions.spreadsheet import VOTES_COLUMN, unguard
from geld.review.decisions.typed import Typed
from geld.review.rows.catalogue import Catalogue, same_content

_OF_EXPORTS = (
    "decided_by",
    "decided_at",
    "in_group",
    "added_class",
    "row_check",
    "overrules",
    "second_look",
)
_OF_SCORES = ["bias", "variance", "geld", "rank", "band", "error_probability", "flagged"]
_OF_SCORES += ["duplicate_group", "note", "audit_order", "verified", "outlier_score", "outlier"]
_OF_SCORES += ["expected", "slip", "missing_tags", "extra_tags", "in_reference"]
_OF_SCORES += ["consensus_label", "votes", "vote_order", VOTES_COLUMN]
_READ = ("id", "decision", "new_label", "suggested_label", "row", "run", "label", *_OF_EXPORTS)
_YES = ("yes", "true", "1")

Line = dict[str, str]
"""A line's cells. The columns that are read have their names in `_READ`, and any other its own
after a colon."""


@dataclass
class Sheets:
    """Reads any number of files against one input."""

    catalogue: Catalogue
    classes: list[str]
    """With those that reviewers have added, which grow as files are read."""
    target: type[Target]
    label_column: str = "label"
    suggested: "pd.Series[str] | None" = None
    """What `relabel` means in a file that shows no suggestion."""
    encoding: str | None = None
    class_codes: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def read(self, path: Path, author: str) -> list[Decision]:
        """A line that names no reviewer is the `author`'s, made when the file was last saved."""
        frame = self._frame(path)
        codes = {code: name for code, name in self.class_codes.items() if code not in self.classes}
        for key in ("label", "new_label", "suggested_label") if codes else ():
            frame[key] = frame[key].map(lambda cell: codes.get(whole_number(cell.strip()), cell))
        with reading(path, "decisions"):
            saved = path.stat().st_mtime_ns // 10**6
            located = list(self._located(frame))
            if foreign := [pair for pair in located if self._is_foreign(pair[1])]:
                self._compare(path, foreign)
            labels = (
                unguard(line["new_label"]) for _, line in located if _yes(line["added_class"])
            )
            added = (
                name for label in filter(str.strip, labels) for name in self.target.names_in(label)
            )
            self.classes = list(dict.fromkeys([*self.classes, *added]))
            typed = Typed(self.target, self.classes)
            return [
                Decision(
                    row,
                    *self._answer(row, line, typed),
                    unguard(line["decided_by"]).strip() or author,
                    _time(line["decided_at"], saved),
                    _yes(line["in_group"]),
                    overrules_from(line["overrules"]),
                    normalise(line["second_look"]),
                )
                for row, line in located
            ]

    @cached_property
    def _ids(self) -> Names:
        return Names(self.catalogue.texts("id"))

    @cached_property
    def _labels(self) -> list[str]:
        return self.catalogue.texts("label")

    def _frame(self, path: Path) -> pd.DataFrame:
        """The file's lines as text, under the names that `Line` describes."""
        if label_studio.is_export(path):
            return label_studio.read_export(path).reindex(columns=list(_READ), fill_value="")
        table = read_table(path, "decision", encoding=self.encoding)
        with reading(path, "decisions"):
            names = {key: find_column(table, key, "the decisions") for key in ("id", "decision")}
        # scores.csv carries the input's columns, whatever they are called.
        inputs = self.catalogue.fields if "geld" in table.frame.columns else []
        columns: dict[str, pd.Series[str]] = {}
        for name, column in table.frame.items():
            key = re.sub(r"[ _-]+", "_", normalise(str(name)))
            if key in _READ and (name not in inputs or (name == key and key not in _OF_EXPORTS)):
                if key in columns and key == "new_label":
                    raise GeldError(f"{path}: '{name}' is a second column of new labels. Keep one.")
                columns.setdefault(key, as_text(table.frame[names.get(key, str(name))]))
            elif key not in _OF_SCORES or (name != key and name in self.catalogue.fields):
                columns[f":{name}"] = as_text(column)
        return pd.DataFrame(dict.fromkeys(_READ, "") | columns)

    def _is_foreign(self, line: Line) -> bool:
        return line["run"].strip() not in ("", self.catalogue.run)

    def _located(self, frame: pd.DataFrame) -> Iterator[tuple[int, Line]]:
        """The lines that say something, each after its row."""
        label_keys = [key for key in frame.columns if self._is_label(key)]
        ours = frame["run"].str.strip().isin(["", self.catalogue.run])
        typed = Typed(self.target, self.classes)
        for key in label_keys:
            for name, number, label in frame.loc[ours, ["id", "row", key]].to_numpy().tolist():
                self._refuse_edited_label(name, number, label, key, typed)
        said = (frame["decision"] + frame["new_label"] + frame["decided_at"]).str.strip() != ""
        unknown, keys = [], frame.columns.tolist()
        for cells in frame[said].to_numpy().tolist():
            line = dict(zip(keys, cells, strict=True))
            if self._is_foreign(line) and self.catalogue.numbered:
                raise GeldError(
                    "comes from the scores of another input, whose row numbers mean other "
                    "rows. Apply it with that run's folder."
                )
            if (
                row := self._row(line["id"], "" if self._is_foreign(line) else line["row"])
            ) is None:
                unknown.append(line["id"])
            else:
                yield row, line
        if unknown:
            raise GeldError(f"these ids are not in the scores: {listing(unknown)}.")

    def _is_label(self, key: str) -> bool:
        return key == "label" or normalise(key) == ":" + normalise(self.label_column)

    def _row(self, name: str, number: str) -> int | None:
        """The row number counts only where it explains what a spreadsheet made of the id."""
        if number.strip().isdecimal() and int(number) < len(self._labels):
            original = self._ids.names[int(number)]
            if any(
                text == original or could_become(original, text) for text in (unguard(name), name)
            ):
                return int(number)
        rows = self._ids.find(name)
        if re.fullmatch(r"[1-9]\d*|0", name):
            rows = self._ids.alike.get(loose(name), [])  # 7 may have been 007.
        if len(rows) > 1:
            raise GeldError(
                f"the id {name!r} could be {listing([self._ids.names[row] for row in rows])}. "
                "Keep the column 'row' of the scores, which tells them apart."
            )
        return rows[0] if rows else None

    def _compare(self, path: Path, lines: Sequence[tuple[int, Line]]) -> None:
        """Decisions on another input count only for rows that are not seen to differ."""
        unknown = 0
        for (row, line), check in zip(
            lines, self.catalogue.checks([row for row, _ in lines]), strict=True
        ):
            name, own = self._ids.names[row], self._own_cells(row, line)
            same = same_content(line["row_check"].strip(), check)
            changed = [key for key, cell in own.items() if not may_be_same(cell, line[key])]
            # A label may have been corrected since, just as the line says.
            labels = [line[key] for key in ("label", "new_label") if line[key].strip()]
            if line["label"].strip() and not any(may_be_same(self._labels[row], t) for t in labels):
                changed.append(":label")
            if same is False or changed:
                what = repr(changed[0][1:]) if changed else "content"
                raise GeldError(
                    f"was made on other data: there, id {name!r} has another {what}. Apply it with "
                    "that run's folder, or remove the lines of the rows that changed."
                )
            unknown += not (same or (own and not self.catalogue.pictures))
        if unknown:
            self.warnings.append(
                f"{path} was made on another input, and does not show whether its ids still mean "
                f"the same rows. Decisions that were matched by id alone: {unknown:,}."
            )

    def _own_cells(self, row: int, line: Line) -> dict[str, str]:
        """The input's cells of that row, for the columns that the line has too."""
        cells = zip(self.catalogue.fields, self.catalogue.cells([row])[0], strict=True)
        return {
            key: cell
            for name, cell in cells
            for key in (f":input_{name}" if f":input_{name}" in line else f":{name}",)
            if key in line
        }

    def _answer(self, row: int, line: Line, typed: Typed) -> tuple[str, str]:
        name, new_label = repr(self._ids.names[row]), line["new_label"]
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
            return action, self._suggestion(row, line, typed)
        try:
            label = typed.label(new_label)
        except GeldError as error:
            raise GeldError(f"id {name} has the new_label {new_label!r}: {error}") from None
        return ("keep", "") if label == self._labels[row] else (action, label)

    def _suggestion(self, row: int, line: Line, typed: Typed) -> str:
        """What `relabel` means without a new label, unless one was typed in the wrong place."""
        name, shown = repr(self._ids.names[row]), line["suggested_label"]
        suggested = "" if self.suggested is None else self.suggested.iloc[row]
        # A later run may suggest another class than the one that the reviewer agreed to.
        if not typed.is_still(suggested, shown):
            suggested = typed.meant(shown) or suggested
        own = self._own_cells(row, line)
        for key, cell in line.items():
            if not (key.startswith(":") or key == "label") or not cell.strip():
                continue
            is_label = typed.names_any(cell) or re.search("label|class", key.lower())
            expected = (suggested, self._labels[row], own.get(key, ""))
            if is_label and not any(
                may_be_same(t, cell) or typed.is_still(t, cell) for t in expected
            ):
                raise GeldError(
                    f"id {name} has no new_label, but {cell!r} in the column "
                    f"'{key.removeprefix(':')}'. Put corrections into the column new_label."
                )
        if suggested in ("", self._labels[row]):
            raise GeldError(f"id {name} has no other suggested label. Fill in its new_label.")
        return str(suggested)

    def _refuse_edited_label(
        self, name: str, number: str, label: str, key: str, typed: Typed
    ) -> None:
        """A correction typed over the label would otherwise be lost without a word."""
        if not (label and number.isdecimal() and int(number) < len(self._labels)):
            return
        given, seen = self._labels[int(number)], unguard(label)
        if seen == given or typed.is_still(given, label) or self._row(name, number) != int(number):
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
