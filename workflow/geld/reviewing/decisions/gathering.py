"""All decisions on an input: those in its folder's log, and those in files that are handed in."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.base.text import as_text
from geld.core.targets.base import Target
from geld.reviewing.decisions.carrying import carried
from geld.reviewing.decisions.records import ACTIONS, Decision, Record, own_latest
from geld.reviewing.decisions.sheets import Sheets
from geld.reviewing.decisions.store import Step, Store, Stored
from geld.reviewing.decisions.vocabulary import target_in
from geld.reviewing.rows.catalogue import Catalogue

_SHEET = "scores.csv"


class Handed(NamedTuple):
    """A file of decisions that an earlier version scored with, and did not add to the log."""

    path: Path
    author: str
    run: str
    """The run that its lines are about, unless they name another."""


@dataclass
class Gathered:
    """The decisions on one input, of which those from new files are not in the log yet."""

    store: Store
    catalogue: Catalogue
    record: Record
    warnings: list[str]
    unsaved: dict[str, list[Decision]] = field(default_factory=dict)
    """The decisions of each new file, by its checksum."""

    @property
    def from_files(self) -> set[Decision]:
        return {each for decisions in self.unsaved.values() for each in decisions}

    def for_the_sheet(self) -> list[Decision]:
        """What scores.csv shows as decided: what was typed into it or has just been handed in.

        A decision made on the page would come back from there as a second reviewer's.
        """
        from_files = self.from_files
        return [e for e in self.record.settled() if e in from_files or e.reviewer == _SHEET]

    def save(self) -> None:
        """Adds each new file to the log as one step."""
        for checksum, decisions in self.unsaved.items():
            lines = stored(decisions, self.catalogue)
            self.store.append_file(self.catalogue.run, "", checksum, lines)
        self.unsaved = {}


def stored(decisions: Sequence[Decision], catalogue: Catalogue) -> list[Stored]:
    """The decisions as the log keeps them, with each row's id, label and check."""
    rows = [each.row for each in decisions]
    checks = catalogue.checks(rows)
    if catalogue.numbered:
        # A copy's check would lead to another copy, where the row history is lost.
        remarks = catalogue.texts("remark", rows)
        checks = ["" if remark else each for each, remark in zip(checks, remarks, strict=True)]
    known = catalogue.texts("id", rows), catalogue.texts("label", rows), checks
    return list(map(Stored, decisions, *known))


def saved(
    store: Store, steps: Mapping[int, Step], catalogue: Catalogue, target: type[Target]
) -> tuple[list[Decision], list[str]]:
    """The decisions of these consecutive steps that are about this input's rows, and warnings."""
    own, earlier = [], []
    for step, each in store.decisions(min(steps), max(steps)) if steps else ():
        if steps[step].run == catalogue.run:
            own.append(each.decision)
        else:
            earlier.append((steps[step].run, each))
    found, warnings = carried(earlier, catalogue, target) if earlier else ([], [])
    return [each._replace(carried=True) for each in found] + own, warnings


def log_stamp(folder: Path, checksums: Sequence[str]) -> list[int]:
    """Changes with every step of the log, but those in which a run saved these files itself."""
    for number, step in reversed(Store(folder).steps().items()):
        if step.author or step.file not in checksums:
            return [number, step.time]
    return []


def reader(
    catalogue: Catalogue,
    summary: Mapping[str, Any],
    record: Record,
    added: Iterable[str],
    suggested: "pd.Series[Any] | None" = None,
    encoding: str | None = None,
) -> Sheets:
    """What reads files of decisions on this input. They may name the `added` classes too."""
    labelled = [column["name"] for column in summary["columns"] if column["use"] == "label"]
    return Sheets(
        catalogue,
        list(dict.fromkeys([*summary["classes"], *filter(None, added)])),
        target_in(summary),
        labelled[0] if len(labelled) == 1 and not summary["config"]["annotator"] else "label",
        None if suggested is None else as_text(suggested),
        encoding,
        summary["class_codes"],
        {each.row for each in record.current() if each.carried and each.action == "keep"},
    )


def author_of(path: Path, folder: Path) -> str:
    """Stands for the reviewer of a file that names none. A kept copy is the sheet itself."""
    name = os.path.relpath(path.resolve(), folder.resolve()).encode(errors="replace").decode()
    return _SHEET if name.startswith("scores.edited-") else name


def scored_with(folder: Path, summary: Mapping[str, Any]) -> tuple[list[Handed], list[str]]:
    """The files that an earlier version's `geld score --decisions` read, and warnings.

    That version did not add them to the log. If one is gone, scores.csv shows what it said.
    """
    loaded = {step.file for step in Store(folder).steps().values()}
    names, sheet = summary["config"]["decisions"], folder / _SHEET
    files, warnings = {}, []
    for name, checksum in zip(names, summary["checksums"]["decisions"], strict=False):
        copies = {Path(name): checksum, sheet: summary["scores_csv_sha256"]}
        if loaded.intersection(copies.values()):
            continue
        whole = (p for p, known in copies.items() if p.is_file() and file_checksum(p) == known)
        if path := next(whole, None):
            files[path] = Handed(path, author_of(Path(name), folder), summary["run_id"])
        else:
            warnings.append(f"{name} has changed or gone since it was scored, and is not used.")
    return list(files.values()), warnings


def gather(
    folder: Path,
    catalogue: Catalogue,
    summary: Mapping[str, Any],
    files: Sequence[Path] = (),
    *,
    new_classes: Sequence[str] = (),
    suggested: "pd.Series[Any] | None" = None,
    encoding: str | None = None,
    released: Sequence[Handed] | None = None,
) -> Gathered:
    """The decisions in the log and in the `files`. Nothing is written.

    `released` stands for `scored_with` where the summary is not that of the folder's results yet.
    """
    store, target = Store(folder), target_in(summary)
    own, warnings = saved(store, store.steps(), catalogue, target)
    found = Gathered(store, catalogue, Record(own), warnings)
    labels = filter(None, dict.fromkeys(each.label for each in own))
    added = [*(name for label in labels for name in target.names_in(label)), *new_classes]
    sheets = reader(
        catalogue, summary, found.record, added, suggested, summary["config"]["encoding"]
    )
    if released is None:
        released, missing = scored_with(folder, summary)
        warnings += missing
    named = set(map(file_checksum, files))
    for each in released:
        try:
            if (checksum := file_checksum(each.path)) not in named or each.run != catalogue.run:
                _take_in(found, checksum, sheets.read(*each), each.author)
        except GeldError as error:
            warnings.append(str(error))
    sheets.encoding, is_blank = encoding, bool(files)
    for path in files:
        checksum, author = file_checksum(path), author_of(path, folder)
        if checksum in found.unsaved or _is_in_log(store, checksum, author):
            is_blank = False
        elif (decisions := sheets.read(path, author)) or sheets.lines_read:
            is_blank = False
            _take_in(found, checksum, decisions, author)
    if is_blank:
        raise GeldError(f"no row has a decision. Fill in the column with {', '.join(ACTIONS)}.")
    warnings += sheets.warnings
    return found


def _is_in_log(store: Store, checksum: str, author: str) -> bool:
    """Whether the log has this file, and no later version of it that this one would take back."""
    if checksum not in store.files():
        return False
    steps = store.steps()
    last = max(number for number, step in steps.items() if step.file == checksum)
    later = store.decisions(last + 1, max(steps))
    return not any(each.decision.reviewer == author for _, each in later)


def _take_in(found: Gathered, checksum: str, decisions: list[Decision], author: str) -> None:
    """Adds a file's decisions. Lines that name no reviewer are compared with the file's last ones.

    A line that says what it said before keeps its time, so saving the file again does not reopen
    a conflict that has been settled since. A line that has changed outranks the earlier one.
    """
    history = found.record.history

    def timed(decision: Decision) -> Decision:
        before = own_latest(history.get(decision.row, ()), author)
        if decision.reviewer != author or before is None:
            return decision
        if before.answer == decision.answer:
            return before._replace(carried=False)
        return decision._replace(time=max(decision.time, before.time + 1))

    rows = {each.row for each in decisions}
    if absent := sum(e.reviewer == author and e.row not in rows for e in found.record.settled()):
        found.warnings.append(
            f"Decisions that {author} had earlier and no longer has: {absent:,}. They still "
            "count. To take one back, give its row the decision keep or unsure."
        )
    found.unsaved[checksum] = list(map(timed, decisions))
    found.record.add(found.unsaved[checksum])


def gather_for_scores(
    folder: Path,
    catalogue: Catalogue,
    summary: Mapping[str, Any],
    files: Sequence[Path],
    released: Sequence[Handed],
) -> Gathered:
    """A conflict that waits on the page stops no run. Its row counts as unchecked."""
    encoding = summary["config"]["encoding"]
    found = gather(folder, catalogue, summary, files, encoding=encoding, released=released)
    conflicts = found.record.conflicts()
    handed = {e for path in files for e in found.unsaved.get(file_checksum(path), ())}
    refuse_conflicts([sides for sides in conflicts if handed.intersection(sides)], catalogue)
    if conflicts:
        found.warnings.append(
            f"Rows on which reviewers disagree: {len(conflicts):,}. Settle them in `geld review`."
        )
    return found


def refuse_conflicts(conflicts: Sequence[Sequence[Decision]], catalogue: Catalogue) -> None:
    if not conflicts:
        return
    names = catalogue.texts("id", [sides[0].row for sides in conflicts[:5]])
    lines = [
        f"{name!r} is "
        + " but ".join(f"{each.words()} in the decisions of {each.reviewer}" for each in sides)
        for name, sides in zip(names, conflicts, strict=False)
    ]
    more = f"; and {len(conflicts) - 5:,} more" if len(conflicts) > 5 else ""
    raise GeldError(
        f"the decisions conflict: {'; '.join(lines)}{more}. Settle them in `geld review`, which "
        "can load the files."
    )
