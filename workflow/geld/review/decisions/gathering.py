"""All decisions on an input: those saved in its folder, and those in files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.base.text import as_text
from geld.core.targets.base import Target
from geld.review.decisions.carrying import carried
from geld.review.decisions.records import ACTIONS, Decision, Record
from geld.review.decisions.sheets import Sheets
from geld.review.decisions.store import Step, Store
from geld.review.decisions.vocabulary import target_in
from geld.review.rows.catalogue import Catalogue


@dataclass
class Gathered:
    record: Record
    from_files: list[Decision]
    warnings: list[str]

    def for_the_sheet(self) -> list[Decision]:
        """What scores.csv shows as decided: what came from files and stands.

        A decision made on the page would come back from there as a second reviewer's.
        """
        from_files = set(self.from_files)
        return [each for each in self.record.settled() if each in from_files]


def saved(
    store: Store, steps: Mapping[int, Step], catalogue: Catalogue, target: type[Target]
) -> tuple[list[Decision], list[str]]:
    """The decisions of these consecutive steps that are about this input's rows, and warnings."""
    own, earlier = [], []
    for step, each in store.decisions(min(steps), max(steps)) if steps else ():
        if steps[step].run == catalogue.run:
            own.append(each.decision)
        else:
            earlier.append(each)
    found, warnings = carried(earlier, catalogue, target) if earlier else ([], [])
    return [each._replace(carried=True) for each in found] + own, warnings


def reader(
    catalogue: Catalogue,
    summary: Mapping[str, Any],
    added: Iterable[str],
    suggested: "pd.Series[Any] | None" = None,
    encoding: str | None = None,
) -> Sheets:
    labelled = [column["name"] for column in summary["columns"] if column["use"] == "label"]
    return Sheets(
        catalogue,
        list(dict.fromkeys([*summary["classes"], *filter(None, added)])),
        target_in(summary),
        labelled[0] if len(labelled) == 1 and not summary["config"].get("annotator") else "label",
        None if suggested is None else as_text(suggested),
        encoding,
        summary.get("class_codes", {}),
    )


def author_of(path: Path, folder: Path) -> str:
    """Stands for the reviewer of a file that names none. A kept copy is the sheet itself."""
    name = os.path.relpath(path.resolve(), folder.resolve()).encode(errors="replace").decode()
    return "scores.csv" if name.startswith("scores.edited-") else name


def scored_with(folder: Path, summary: Mapping[str, Any]) -> tuple[list[Path], list[str]]:
    """The files that `geld score --decisions` read and the store lacks, and warnings."""
    loaded = {step.file for step in Store(folder).steps().values()}
    checksums = summary.get("checksums", {}).get("decisions", ())
    files, warnings = [], []
    for name, checksum in zip(summary["config"].get("decisions", ()), checksums, strict=False):
        if checksum in loaded:
            continue
        if (path := Path(name)).is_file() and file_checksum(path) == checksum:
            files.append(path)
        else:
            warnings.append(f"{path} has changed or gone since it was scored, and is not used.")
    return files, warnings


def gather(
    folder: Path,
    catalogue: Catalogue,
    summary: Mapping[str, Any],
    files: Sequence[Path],
    *,
    new_classes: Sequence[str] = (),
    suggested: "pd.Series[Any] | None" = None,
    encoding: str | None = None,
) -> Gathered:
    store, target = Store(folder), target_in(summary)
    own, warnings = saved(store, store.steps(), catalogue, target)
    labels = filter(None, dict.fromkeys(each.label for each in own))
    added = [*(name for label in labels for name in target.names_in(label)), *new_classes]
    sheets = reader(catalogue, summary, added, suggested, encoding)
    from_files = [each for path in files for each in sheets.read(path, author_of(path, folder))]
    if files and not from_files:
        raise GeldError(f"no row has a decision. Fill in the column with {', '.join(ACTIONS)}.")
    return Gathered(Record(own + from_files), from_files, warnings + sheets.warnings)


def stored_encoding(summary: Mapping[str, Any]) -> str | None:
    encoding: str | None = summary["config"].get("encoding")
    return encoding


def gather_as_scored(folder: Path, catalogue: Catalogue, summary: Mapping[str, Any]) -> Gathered:
    """The saved decisions, and those that the run was given."""
    files, warnings = scored_with(folder, summary)
    encoding = stored_encoding(summary)
    found = gather(folder, catalogue, summary, files, encoding=encoding)
    found.warnings += warnings
    return found


def gather_for_scores(
    folder: Path, catalogue: Catalogue, summary: Mapping[str, Any], files: Sequence[Path]
) -> Gathered:
    """A conflict that waits on the page stops no run. Its row counts as unchecked."""
    found = gather(folder, catalogue, summary, files, encoding=stored_encoding(summary))
    conflicts, from_files = found.record.conflicts(), set(found.from_files)
    refuse_conflicts([sides for sides in conflicts if from_files.intersection(sides)], catalogue)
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
