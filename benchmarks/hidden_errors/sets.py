"""Real data sets with right labels, as frames to which columns can be added."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.battery.sets import load as load_classes
from sklearn.datasets import load_diabetes

from geld.base.arrays import Array

HALVES = {
    "development": (
        "digits",
        "breast_cancer",
        "abalone",
        "ag-news",
        "cifar100",
        "rings",
        "emotion-tags",
    ),
    "reported": (
        "air-quality",
        "mammographic",
        "wine",
        "banking77",
        "yoruba",
        "cifar10",
        "air-readings",
        "diabetes",
        "scene-tags",
    ),
}
"""Constants are chosen on one half, and results reported on the other."""
_MOST_CLASSES = 20


@dataclass(frozen=True)
class Base:
    kind: str
    """`table`, `text` or `images`. Images are a column of their embeddings."""
    task: str
    frame: pd.DataFrame
    true: Array
    """Class numbers, numbers, or a matrix of tags."""


def load(folder: Path, name: str, rows: int, rng: np.random.Generator) -> Base:
    """Up to `rows` rows of the data set, in random order."""
    kind, task, features, true = _whole(folder, name)
    usable = np.flatnonzero(true < _MOST_CLASSES) if task == "classification" else len(true)
    chosen = rng.permutation(usable)[:rows]
    if kind == "table":
        frame = pd.DataFrame(np.asarray(features)[chosen]).add_prefix("x")
    else:
        frame = pd.DataFrame({"text" if kind == "text" else "embedding": list(features[chosen])})
    return Base(kind, task, frame, true[chosen])


def _whole(folder: Path, name: str) -> tuple[str, str, Any, Array]:
    if name == "rings":
        table = pd.read_csv(folder / "uci/abalone.data", header=None)
        return "table", "regression", table.iloc[:, 1:-1], table.iloc[:, -1].to_numpy(float)
    if name == "diabetes":
        return "table", "regression", *load_diabetes(return_X_y=True)
    if name == "air-readings":
        table = pd.read_parquet(folder / "regression/air-quality.parquet")
        features = table.drop(columns=["label", "true_label", "wrong"]).select_dtypes("number")
        return "table", "regression", features, table["true_label"].to_numpy(float)
    if name.endswith("-tags"):
        file = {"emotion-tags": "emotions", "scene-tags": "scene"}[name]
        table = pd.read_parquet(folder / "multilabel" / f"{file}.parquet")
        tags = table.filter(like="tag_")
        return "table", "multilabel", table.drop(columns=tags.columns), tags.to_numpy(bool)
    data = load_classes(folder, name)
    kind = "images" if data.kind == "embeddings" else data.kind
    return kind, "classification", data.features, data.true
