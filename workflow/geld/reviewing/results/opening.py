"""A results folder, opened for a review: its scores, its rows, and what its cache still holds."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.files import digest, reading, save_text
from geld.data.input_files import check_as_scored
from geld.data.readers.layouts import layout
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.data.sources.files import read_samples
from geld.reviewing.decisions.vocabulary import target_in
from geld.reviewing.results.folder import read_summary
from geld.reviewing.results.privacy import as_private_as
from geld.reviewing.results.upgrade import upgrade_cache, upgrade_scores, upgrade_summary
from geld.reviewing.rows.catalogue import Catalogue
from geld.reviewing.rows.history import CHANGES, Delivery, RowHistory

CATALOGUE = Path("work", "review", "rows.arrow")
_CATALOGUE_VERSION = 2
_FILES = Path("work", "review", "files.json")


@dataclass
class Results:
    """What a finished run has left in its folder, in today's form."""

    folder: Path
    summary: dict[str, Any]
    scores: pd.DataFrame
    catalogue: Catalogue
    cached: dict[str, Path] = field(default_factory=dict)
    """Those of the run's `rows`, `labels`, `manifest`, `means` and `features` that still exist."""
    notices: list[str] = field(default_factory=list)
    """What cannot be done with this folder, and why."""

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Reads the input only if the cache has lost its rows, and does without if it is gone."""
        summary, history, notices = read_summary(folder), RowHistory(folder), []
        scores, run, key = read_scores(folder, summary), summary["run_id"], _key(folder, summary)
        if (catalogue := Catalogue.load(folder / CATALOGUE, key, history)) is None:
            try:
                source = find_input(folder, summary)
                is_array = layout(source, settings_of(source, summary).first_label) == "npz"
                shown = not is_array or target_in(summary).several_lines
                samples = read_input(source, summary, scores) if shown else None
            except GeldError as error:
                catalogue = _released_catalogue(folder, summary, history)
                if catalogue is None:
                    notices.append(f"The rows' content cannot be shown: {error}")
                    catalogue = Catalogue.of(scores, None, run, history)
            else:
                catalogue = Catalogue.of(scores, samples, run, history)
                # The folder may be read-only.
                with suppress(OSError), as_private_as([source], folder):
                    catalogue.save(folder / CATALOGUE, key)
        return cls(folder, summary, scores, catalogue, _cached(folder, summary), notices)

    @classmethod
    def with_input(cls, folder: Path) -> tuple[Self, Samples]:
        """The results, and the input that they were made from, which must be unchanged."""
        summary = read_summary(folder)
        scores = read_scores(folder, summary)
        samples = read_input(find_input(folder, summary), summary, scores)
        catalogue = Catalogue.of(scores, samples, summary["run_id"], RowHistory(folder))
        return cls(folder, summary, scores, catalogue, _cached(folder, summary)), samples

    @cached_property
    def delivery(self) -> Delivery | None:
        """These rows in the folder's row history. Results from before it was kept have none."""
        return self.catalogue.history.get(self.catalogue.run)

    @cached_property
    def changes(self) -> dict[str, Mask]:
        """The rows that are `new`, `relabelled` and `newly_flagged` since the previous run."""
        if self.delivery is None:
            return {name: np.zeros(len(self.scores), dtype=bool) for name in CHANGES}
        return {name: self.delivery.rows[name].to_numpy(bool) for name in CHANGES}

    @cached_property
    def is_corrected(self) -> bool:
        """Whether checked rows have been relabelled in the input since the audit began.

        Counting the audit's wrong labels then says too little, and only the run's estimate holds.
        """
        rows = self.delivery.rows if self.delivery else None
        return rows is not None and bool((rows["verified"] & (rows["first_label"] != "")).any())


def _released_catalogue(
    folder: Path, summary: dict[str, Any], history: RowHistory
) -> Catalogue | None:
    """The cache of results that an earlier version wrote, for when their input is gone."""
    found = Catalogue.load(folder / CATALOGUE, None, history)
    if found is None or found.run != summary["run_id"] or found.pictures:
        return None
    return found.without({each["name"] for each in summary["columns"] if each["use"] == "ignored"})


def leave_cache(
    folder: Path, summary: dict[str, Any], catalogue: Catalogue, files: Mapping[str, str]
) -> None:
    """At the end of a run: saves what spares a review from reading the input or training again."""
    catalogue.save(folder / CATALOGUE, _key(folder, upgrade_summary(summary)))
    paths = {name: os.path.relpath(path, folder) for name, path in files.items()}
    save_text(folder / _FILES, json.dumps({summary["scores_csv_sha256"]: paths}))


def read_scores(folder: Path, summary: dict[str, Any] | None = None) -> pd.DataFrame:
    with reading(folder / "scores.parquet", "scores"):
        scores = pd.read_parquet(folder / "scores.parquet")
    return upgrade_scores(scores, summary or read_summary(folder))


def find_input(folder: Path, summary: dict[str, Any]) -> Path:
    source = Path(summary["config"]["input"])
    if not source.exists():  # The input and the results may have moved together.
        source = (folder / summary["input"]["relative_path"]).resolve()
    if not source.exists():
        raise GeldError(
            f"the scored input {summary['config']['input']} is gone. Put it back, or score it "
            "again."
        )
    return source


def settings_of(source: Path, summary: dict[str, Any]) -> Score:
    """The settings that read the input again. They name no other file, as those may be gone."""
    others = {"input": source, "trusted": None, "predictions": None, "decisions": ()}
    others |= {"probabilities": None, "reference": summary["config"]["reference"] and source}
    return Score(**summary["config"] | others)


def read_input(source: Path, summary: dict[str, Any], scores: pd.DataFrame) -> Samples:
    """Reads the input, and refuses it unless it is as it was scored."""
    were_votes = target_in(summary).several_lines
    samples = read_samples(settings_of(source, summary), source, may_be_votes=were_votes)
    check_as_scored(source, samples, summary["input"])
    if len(samples.rows) != len(scores):
        raise GeldError(f"an earlier version found other rows in {source}. Score it again.")
    samples.rows["label"] = scores["label"]  # Decisions name the classes as that run did.
    return samples


def _key(folder: Path, summary: dict[str, Any]) -> str:
    """Names the cached catalogue. That has whole paths of images, so moving them outdates it."""
    place = str(folder.resolve()) if summary["input"]["kind"] == "images" else ""
    return digest(
        [_CATALOGUE_VERSION, summary["run_id"], summary["input"], summary["config"], place]
    )


def _cached(folder: Path, summary: dict[str, Any]) -> dict[str, Path]:
    try:
        paths = json.loads((folder / _FILES).read_bytes())[summary["scores_csv_sha256"]]
        files = {name: folder / path for name, path in upgrade_cache(paths).items()}
    except (OSError, ValueError, KeyError):
        return {}
    return {name: path for name, path in files.items() if path.is_file()}
