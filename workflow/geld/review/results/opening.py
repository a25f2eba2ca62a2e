"""A results folder, opened for a review: its scores, its rows, and what its cache still holds."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from geld.base.errors import GeldError
from geld.base.files import digest, reading, save_text
from geld.data.input_files import check_as_scored
from geld.data.readers.layouts import layout
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.data.sources.files import read_samples
from geld.review.decisions.vocabulary import target_in
from geld.review.results.folder import read_summary
from geld.review.rows.catalogue import Catalogue

_CACHE = Path("work", "review")


@dataclass
class Results:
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
        summary, scores, notices = read_summary(folder), read_scores(folder), []
        path, key = folder / _CACHE / "rows.arrow", _key(folder, summary)
        if (catalogue := Catalogue.load(path, key)) is None:
            try:
                source = find_input(folder, summary)
                is_array = layout(source, summary["config"].get("label")) == "npz"
                shown = not is_array or target_in(summary).several_lines
                samples = read_input(source, summary, scores) if shown else None
            except GeldError as error:
                notices.append(f"The rows' content cannot be shown: {error}")
                catalogue = Catalogue.of(scores, None, summary["run_id"])
            else:
                catalogue = Catalogue.of(scores, samples, summary["run_id"])
                with suppress(OSError):  # The folder may be read-only.
                    catalogue.save(path, key)
        return cls(folder, summary, scores, catalogue, _cached(folder, summary), notices)


def leave_cache(
    folder: Path, summary: dict[str, Any], catalogue: Catalogue, files: Mapping[str, str]
) -> None:
    """At the end of a run: saves what spares a review from reading the input or training again."""
    catalogue.save(folder / _CACHE / "rows.arrow", _key(folder, summary))
    paths = {name: os.path.relpath(path, folder) for name, path in files.items()}
    save_text(folder / _CACHE / "files.json", json.dumps({summary["scores_csv_sha256"]: paths}))


def read_scores(folder: Path) -> pd.DataFrame:
    with reading(folder / "scores.parquet", "scores"):
        return pd.read_parquet(folder / "scores.parquet")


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
    """Those that it takes to read the input again. The run's other files may be gone."""
    others = {"input": source, "trusted": None, "predictions": None, "decisions": ()}
    others |= {"probabilities": None, "reference": summary["config"].get("reference") and source}
    return Score(**summary["config"] | others)


def read_input(source: Path, summary: dict[str, Any], scores: pd.DataFrame) -> Samples:
    """Provided that it is as it was scored."""
    were_votes = target_in(summary).several_lines
    samples = read_samples(settings_of(source, summary), source, may_be_votes=were_votes)
    check_as_scored(source, samples, summary["input"])
    if len(samples.rows) != len(scores):
        raise GeldError(f"an earlier version found other rows in {source}. Score it again.")
    samples.rows["label"] = scores["label"]  # Decisions name the classes as that run did.
    return samples


def _key(folder: Path, summary: dict[str, Any]) -> str:
    """The catalogue has the images' whole paths, which a moved folder may have lost."""
    place = str(folder.resolve()) if summary["input"].get("kind") == "images" else ""
    return digest([summary["run_id"], summary["input"], summary["config"], place])


def _cached(folder: Path, summary: dict[str, Any]) -> dict[str, Path]:
    try:
        paths = json.loads((folder / _CACHE / "files.json").read_bytes())
        files = {name: folder / each for name, each in paths[summary["scores_csv_sha256"]].items()}
    except (OSError, ValueError, KeyError):
        return {}
    return {name: path for name, path in files.items() if path.is_file()}
