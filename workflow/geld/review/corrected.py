"""Writes the data set again with the reviewers' corrections. The input stays as it is."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.data.from_files import read_samples
from geld.data.readers.layouts import layout
from geld.data.settings import Score
from geld.data.survey import check_as_scored
from geld.review.decisions import read_decisions
from geld.review.folder import read_summary
from geld.review.writers import write_file, write_tree


def apply_decisions(folder: Path, decisions: list[Path], out: Path) -> str:
    """Writes `out`, and returns a line that says what changed."""
    summary = read_summary(folder)
    stored = summary["config"]
    source = Path(stored["input"])
    if not source.exists():  # The input and the results may have moved together.
        source = (folder / summary["input"]["relative_path"]).resolve()
    if not source.exists():
        raise GeldError(
            f"the scored input {stored['input']} is gone. Put it back, or score it again."
        )
    if os.path.lexists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise GeldError(f"{out} exists already. Choose a new --out.")
    if out.resolve().is_relative_to(source):
        raise GeldError(f"{out} is inside the input {source}. Choose another --out.")
    scores = pd.read_parquet(folder / "scores.parquet")
    corrections = read_decisions(decisions, scores, summary)
    samples = read_samples(
        Score(**stored | {"input": source, "trusted": None, "predictions": None, "decisions": ()}),
        source,
    )
    check_as_scored(source, samples, summary["input"])
    if len(samples.rows) != len(scores):
        raise GeldError(f"an earlier version found other rows in {source}. Score it again.")
    samples.rows["label"] = scores["label"]  # Decisions name the classes as that run did.
    keep = ~np.isin(np.arange(len(scores)), list(corrections.dropped))
    done = f"{len(corrections.labels):,} relabelled, {len(corrections.dropped):,} dropped"
    done += f", {corrections.kept:,} confirmed"
    if layout(source, stored.get("label")) == "folders":
        unusable = ~scores["note"].isin(["", "missing label"]) | (
            scores["label"] == ""
        ) & ~scores.index.isin(list(corrections.labels))
        if left_out := int((keep & unusable).sum()):
            done += f", {left_out:,} left out as unreadable or without a class"
        keep = keep & ~unusable.to_numpy()
        write_tree(out, source, corrections.labels, keep)
    else:
        write_file(out, source, samples, corrections.labels, keep)
    return f"Wrote {keep.sum():,} rows to {out}: {done}."
