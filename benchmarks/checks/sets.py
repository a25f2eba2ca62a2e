"""The data sets with real wrong labels, and a cache of what a default run makes of each."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.wrong_labels.cases import embedding_case

from geld.api.run.arguments import Arguments
from geld.api.run.inputs import read_rows
from geld.api.run.training import Training
from geld.base.arrays import Array, Integers
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows, load_extras, save_extras
from geld.core.targets.base import Target
from geld.data.manifest import Manifest
from geld.detect.assembly import evidence_of
from geld.detect.evidence import Evidence

DEVELOPMENT = ("trec-rules", "activemq-szz", "noisy-ag-news", "labelme-crowd", "cebab-stars-llm")
"""Constants were chosen on these sets alone."""
HELD_OUT = (
    "hausa-news",
    "jira-issue-types",
    "cifar100n-25-classes",
    "yoruba-news",
    "amazon-book-crowd",
    "movie-reviews-crowd",
)
ELEVEN = DEVELOPMENT + HELD_OUT
CIFAR10N = {"cifar10n-aggre": "aggre"}


@dataclass(frozen=True)
class Run:
    """A default run on one data set, up to the fold models' means, and the truth beside it."""

    manifest: Manifest
    target: Target
    data: Examples
    evidence: Evidence
    true: Integers
    """The true class of each scored row. Only the simulated reviewer and the measures read it."""


def read_set(data: Path, name: str) -> tuple[Any, Array, Array]:
    """The features as a user would pass them, the given labels and the true labels."""
    if name in CIFAR10N:
        problem = embedding_case(data, CIFAR10N[name]).problem
        true = np.load(data / "cifar10/dinov2-small.npz")["train_labels"]
        return problem.data.features, problem.labels, true
    folder = "text" if name in ("noisy-ag-news", "yoruba-news") else "real-noise"
    table = pd.read_parquet(data / folder / f"{name}.parquet")
    features = table.drop(columns=["label", "true_label"])
    if name == "cifar100n-25-classes":  # Its columns are one embedding.
        return features.to_numpy(), table["label"].to_numpy(), table["true_label"].to_numpy()
    return features, table["label"].to_numpy(), table["true_label"].to_numpy()


def load_run(data: Path, cache: Path, name: str, *, clean: bool = False) -> Run:
    """Trains only if the cache lacks the run. With `clean`, the true labels are the given ones."""
    folder = cache / (f"{name}-clean" if clean else name)
    if not (folder / "means.npz").exists():
        _train(data, name, folder, clean=clean)
    manifest, rows = Manifest.load(folder / "manifest.parquet"), Rows.load(folder / "rows.npz")
    labels = np.load(folder / "labels.npy")
    examples = Examples(
        np.load(folder / "features.npy"), labels, *load_extras(folder / "extras.npz")
    )
    evidence = evidence_of(manifest, labels, Means.load(folder / "means.npz"), examples)
    return Run(manifest, rows.target, examples, evidence, np.load(folder / "true.npy"))


def _train(data: Path, name: str, folder: Path, *, clean: bool) -> None:
    features, given, true = read_set(data, name)
    options = Arguments().options(None)
    samples = read_rows(features, true if clean else given, options)
    training = Training.of(samples, Arguments(), options)
    prepared = training.prepared
    folder.mkdir(parents=True, exist_ok=True)
    prepared.manifest.save(folder / "manifest.parquet")
    prepared.rows.save(folder / "rows.npz")
    prepared.data.save(folder / "features.npy", folder / "labels.npy")
    save_extras(folder / "extras.npz", prepared.data)
    scored = pd.Series(true[prepared.manifest.scored])
    np.save(folder / "true.npy", prepared.rows.target.encode(scored, "true_label"))
    training.train().save(folder / "means.npz")
