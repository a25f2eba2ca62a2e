"""Writes the data set again with the reviewers' corrections. The input stays as it is."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.data.readers.grid import fits_pattern
from geld.data.readers.layouts import layout
from geld.data.reference.batches import UNSEEN
from geld.data.samples import NO_LABEL
from geld.review.decisions.gathering import gather, gather_as_scored, refuse_conflicts
from geld.review.decisions.vocabulary import Vocabulary
from geld.review.results.folder import read_summary
from geld.review.results.opening import find_input, read_input, read_scores, settings_of
from geld.review.rows.catalogue import Catalogue
from geld.review.writers import Corrections, write_file, write_tree


def apply_decisions(
    folder: Path,
    files: Sequence[Path],
    out: Path,
    new_classes: Sequence[str] = (),
    encoding: str | None = None,
) -> tuple[str, list[str]]:
    """Writes `out`. Returns a line that says what changed, and warnings."""
    summary = read_summary(folder)
    source = find_input(folder, summary)
    if os.path.lexists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise GeldError(f"{out} exists already. Choose a new --out.")
    if out.resolve().is_relative_to(source):
        raise GeldError(f"{out} is inside the input {source}. Choose another --out.")
    scores = read_scores(folder)
    samples = read_input(source, summary, scores)
    catalogue = Catalogue.of(scores, samples, summary["run_id"])
    if files:
        found = gather(
            folder,
            catalogue,
            summary,
            files,
            new_classes=new_classes,
            suggested=scores["suggested_label"],
            encoding=encoding,
        )
    else:
        found = gather_as_scored(folder, catalogue, summary)
    refuse_conflicts(found.record.conflicts(), catalogue)
    if not (settled := found.record.settled()):
        advice = "Run `geld review` on it, or name a file of decisions."
        raise GeldError(" ".join([f"{folder} has no decisions.", *found.warnings, advice]))
    labels = {each.row: each.label for each in settled if each.action == "relabel"}
    vocabulary, settings = Vocabulary(summary), settings_of(source, summary)
    for label in sorted(set(labels.values())):
        vocabulary.add([vocabulary.checked(label, may_add=True)])
    keep = np.ones(len(scores), dtype=bool)
    keep[[each.row for each in settled if each.action == "drop"]] = False
    counts = Counter(each.action for each in settled)
    done = f"{len(labels):,} relabelled, {counts['drop']:,} dropped, {counts['keep']:,} confirmed"
    if counts["unsure"]:
        done += f", {counts['unsure']:,} unsure and left as they were"
    if layout(source, settings.first_label) == "folders":
        unlabelled = (as_text(scores["label"]) == "") & ~scores.index.isin(list(labels))
        unusable = unlabelled | ~scores["note"].isin(["", NO_LABEL, UNSEEN])
        if left_out := int((keep & unusable).sum()):
            done += f", {left_out:,} left out as unreadable or without a class"
        keep = keep & ~unusable.to_numpy()
        write_tree(out, source, Corrections(samples, labels, keep, settings.missing_label))
    else:
        column = next((name for name in settings.label_names if "*" not in name), "label")
        corrections = Corrections(samples, labels, keep, settings.missing_label, column)
        added = write_file(out, source, corrections)
        found.warnings += [
            f"The column {name!r} is new. To score it as a label, add it to --label."
            for name in added
            if not any(fits_pattern(name, each) for each in settings.label_names or ["label"])
        ]
    return f"Wrote {keep.sum():,} rows to {out}: {done}.", found.warnings
