"""`geld apply`: works out the corrected data, and writes it. The input stays as it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.files import map_array
from geld.base.text import as_text
from geld.core.prepared import Rows
from geld.core.targets.votes.edits import CONSENSUS
from geld.data.readers.grid import fits_pattern
from geld.data.readers.layouts import layout
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.detect.selection import select_scored
from geld.reviewing.decisions.gathering import Gathered, gather, refuse_conflicts
from geld.reviewing.decisions.records import Decision
from geld.reviewing.decisions.vocabulary import Vocabulary
from geld.reviewing.results.folder import refuse_existing
from geld.reviewing.results.judging import latest_scores
from geld.reviewing.results.opening import Results, find_input, settings_of
from geld.reviewing.results.privacy import as_private_as
from geld.reviewing.writers.edits import Corrections, edits_of
from geld.reviewing.writers.frames import corrected_frame, write_per_sample
from geld.reviewing.writers.tables import write_file
from geld.reviewing.writers.tree import write_tree


@dataclass(frozen=True)
class Options:
    """The arguments of `geld apply`."""

    decisions: Sequence[Path] = ()
    """Files of decisions, which count beside those in the folder."""
    new_classes: Sequence[str] = ()
    """Classes or tags that those files may name although the data lacks them."""
    encoding: str | None = None
    """The encoding of those files."""
    best_labels: bool = False
    """Whether rows that nobody has settled get their likeliest label."""
    drop_flagged: bool = False
    """Whether flagged rows that nobody has settled are dropped."""
    per_sample: bool = False
    """Whether votes give way to one line for each sample."""
    links: bool = False
    """Whether a folder's images become links to the originals, and not copies."""
    size: int | float | None = None
    """For `geld select`: the count or the share of the rows to keep, chosen to train on."""


@dataclass
class Outcome:
    """The corrections of one input, which nothing has written yet."""

    source: Path
    settings: Score
    options: Options
    corrections: Corrections
    decisions: Gathered
    message: str
    """What changes, in a sentence or two."""
    warnings: list[str]

    def labels(self) -> "pd.Series[str]":
        """The label of every row of the input after the corrections, as text, or empty."""
        labels = as_text(self.corrections.samples.rows["label"]).copy()
        labels.update(pd.Series(dict(self.corrections.labels), dtype=str))
        return labels

    def frame(self) -> pd.DataFrame:
        """The corrected table, if the input is one."""
        return corrected_frame(self.corrections, per_sample=self.options.per_sample)

    def write(self, out: Path) -> None:
        """Writes a new file or folder, whole or not at all, and adds to `warnings`."""
        refuse_existing(out)
        if out.resolve().is_relative_to(self.source):
            raise GeldError(f"{out} is inside the input {self.source}. Choose another --out.")
        with as_private_as([self.source], out.parent):
            if self.options.per_sample and self.corrections.are_votes:
                write_per_sample(out, self.source, self.corrections)
            elif layout(self.source, self.settings.first_label) == "folders":
                self.warnings += write_tree(out, self.source, self.corrections)
            else:
                self.warnings += write_file(out, self.source, self.corrections)

    def save_decisions(self) -> None:
        """Adds the decisions of the files to the folder's log, if that can be written."""
        try:
            self.decisions.save()
        except GeldError as error:
            self.warnings.append(f"The files' decisions were used, but not saved: {error}")


def apply_decisions(folder: Path, out: Path, options: Options) -> tuple[str, list[str]]:
    """Writes `out`. Returns what to tell the user, and warnings."""
    refuse_existing(out)
    outcome = work_out(folder, options)
    outcome.write(out)
    outcome.save_decisions()
    return f"Wrote {outcome.corrections.keep.sum():,} rows to {out}: {outcome.message}", (
        outcome.warnings
    )


def work_out(folder: Path, options: Options) -> Outcome:
    """The corrections that the decisions and the options make. Nothing is written."""
    if options.best_labels and options.drop_flagged:
        raise GeldError("choose one of --best-labels and --drop-flagged.")
    results, samples = Results.with_input(folder)
    found = gather(
        folder,
        results.catalogue,
        results.summary,
        options.decisions,
        new_classes=options.new_classes,
        suggested=results.scores["suggested_label"],
        encoding=options.encoding,
    )
    refuse_conflicts(found.record.conflicts(), results.catalogue)
    settled, warnings = found.record.settled(), [*found.warnings]
    labels = {each.row: each.label for each in settled if each.action == "relabel"}
    vocabulary = Vocabulary(results.summary)
    for label in sorted(set(labels.values())):
        vocabulary.add([vocabulary.checked(label, may_add=True)])
    keep, unchecked = _rows_without(settled, ["drop"], samples), _unchecked(settled, samples)
    message = _decided_words(settled)
    are_votes = samples.target.votes_in(samples.reading) is not None

    if options.best_labels or options.drop_flagged or are_votes or options.size is not None:
        scores, summary, stale = latest_scores(results, settled)
        warnings += stale
        if options.best_labels:
            guessed = _best_labels(scores, unchecked)
            message += " " + _best_label_words(scores, guessed, summary)
            labels |= guessed
        if options.drop_flagged:
            flagged = scores["flagged"].to_numpy(bool) & unchecked
            message += f" Flagged rows that were dropped unchecked: {flagged.sum():,}."
            keep &= ~flagged
        if options.size is not None:
            keep = _selected(results, scores, keep, options.size)
            flagged = int((scores["flagged"] & keep & unchecked).sum())
            message = f"the best to train on, of {len(keep):,}."
            if flagged:
                message += f" To reach that size, {flagged:,} flagged rows are among them."
        if are_votes:
            labels = _consensus(scores, unchecked) | labels
            message += f" {CONSENSUS} has the label to train on. No vote was changed."
    elif not settled:
        advice = (
            "Run `geld review` on it, name a file of decisions, or give --best-labels or "
            "--drop-flagged."
        )
        raise GeldError(" ".join([f"{folder} has no decisions.", *warnings, advice]))

    source = find_input(folder, results.summary)
    settings = settings_of(source, results.summary)
    column = next((name for name in settings.label_names if "*" not in name), "label")
    corrections = Corrections(samples, labels, keep, settings.missing_label, column, options.links)
    warnings += _column_warnings(corrections, settings)
    return Outcome(source, settings, options, corrections, found, message, warnings)


def _selected(results: Results, scores: pd.DataFrame, keep: Mask, size: int | float) -> Mask:
    """The rows that `geld select` keeps. A dropped row is never among them."""
    if not {"rows", "labels", "features"} <= results.cached.keys():
        raise GeldError(f"the cache in {results.folder} is gone. Score the input again.")
    count = int(scores["geld"].notna().sum())
    features, labels = (map_array(results.cached[name])[:count] for name in ("features", "labels"))
    strata = Rows.load(results.cached["rows"]).target.strata(labels)
    last = {
        "flagged": scores["flagged"] | ~keep,
        "error_probability": scores["error_probability"].where(keep, 2),
    }
    rows = select_scored(scores.assign(**last), features, strata, size)
    return np.isin(np.arange(len(keep)), rows) & keep


def _rows_without(settled: Sequence[Decision], actions: Sequence[str], samples: Samples) -> Mask:
    rows = np.ones(len(samples.rows), dtype=bool)
    rows[[each.row for each in settled if each.action in actions]] = False
    return rows


def _unchecked(settled: Sequence[Decision], samples: Samples) -> Mask:
    """The rows that nobody has answered. `unsure` is no answer."""
    return _rows_without(settled, ["keep", "relabel", "drop"], samples)


def _decided_words(settled: Sequence[Decision]) -> str:
    counts = Counter(each.action for each in settled)
    words = f"{counts['relabel']:,} relabelled, {counts['drop']:,} dropped"
    words += f", {counts['keep']:,} confirmed"
    return f"{words}, {counts['unsure']:,} unsure." if counts["unsure"] else f"{words}."


def _texts_by_row(texts: "pd.Series[str]", chosen: Mask) -> dict[int, str]:
    rows = np.flatnonzero(chosen & (texts != "").to_numpy())
    return dict(zip(rows.tolist(), texts.iloc[rows].tolist(), strict=True))


def _best_labels(scores: pd.DataFrame, unchecked: Mask) -> dict[int, str]:
    if "best_label" not in scores:
        raise GeldError("these scores have no best_label. Score the input again to get them.")
    best = as_text(scores["best_label"])
    return _texts_by_row(best, unchecked & (best != as_text(scores["label"])).to_numpy())


def _best_label_words(
    scores: pd.DataFrame, guessed: dict[int, str], summary: dict[str, Any]
) -> str:
    filled = int((as_text(scores["label"].iloc[list(guessed)]) == "").sum())
    changed, share = len(guessed) - filled, (summary["best_labels"] or {}).get("share_right")
    words = f"Labels that were changed unchecked: {changed:,}."
    if changed and share is not None:
        words += (
            f" About {round(share * changed):,} of those changes ({share:.0%}) are right, as "
            "estimated from the audit."
        )
    elif changed:
        words += " How many of those changes are right is not known before an audit."
    return f"{words} Unlabelled rows that got a label: {filled:,}." if filled else words


def _consensus(scores: pd.DataFrame, unchecked: Mask) -> dict[int, str]:
    """The models' consensus of each sample's votes, or the majority where that was confirmed."""
    majority, consensus = as_text(scores["label"]), as_text(scores[CONSENSUS])
    labels = consensus.where(unchecked & (consensus != ""), majority)
    return _texts_by_row(labels, np.ones(len(labels), dtype=bool))


def _column_warnings(corrections: Corrections, settings: Score) -> list[str]:
    samples = corrections.samples
    if (table := samples.lines[0] if samples.lines else samples.table) is None:
        return []
    if corrections.are_votes:
        replaced = f"The input has a column {CONSENSUS} already, which the output replaces."
        return [replaced] if CONSENSUS in table.frame.columns else []
    return [
        f"The column {name!r} is new. To score it as a label, add it to --label."
        for name in edits_of(corrections, table).added_to(table.frame.columns)
        if not any(fits_pattern(name, each) for each in settings.label_names or ["label"])
    ]
