"""The battery's data sets. Constants are chosen on one half, and results reported on the other."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn import datasets

from geld.base.arrays import Integers
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10N

HALVES = {
    "development": (
        "cifar100",
        "ag-news",
        "banking77",
        "digits",
        "breast_cancer",
        "abalone",
        "emotions",
    ),
    "reported": (
        "cifar10",
        "yoruba",
        "wine",
        "iris",
        "mammographic",
        "haberman",
        "yeast",
        "air-quality",
    ),
}
_TEXTS = {"ag-news": "noisy-ag-news", "yoruba": "yoruba-news", "banking77": "banking77"}
_UCI = {"mammographic": "mammographic_masses", "haberman": "haberman", "abalone": "abalone"}


@dataclass(frozen=True)
class Data:
    kind: Literal["embeddings", "text", "table"]
    features: Any
    """An array of numbers, or of texts."""
    true: Integers
    real: Integers | None = None
    """The labels that people or rules gave, if the true ones are known apart from them."""

    def take(self, rows: Integers) -> "Data":
        real = None if self.real is None else self.real[rows]
        return replace(self, features=self.features[rows], true=self.true[rows], real=real)


def load(folder: Path, name: str) -> Data:
    if name.startswith("cifar"):
        return _images(folder, name)
    if name in _TEXTS:
        table = pd.read_parquet(folder / "text" / f"{_TEXTS[name]}.parquet")
        true, classes = pd.factorize(table["true_label"], sort=True)
        real = classes.get_indexer(table["label"]) if "label" in table else None
        return Data("text", table["text"].to_numpy(dtype=object), true, real)
    table, labels = _table(folder, name)
    numbers = pd.get_dummies(table).astype(float)
    return Data(
        "table", numbers.fillna(numbers.median()).to_numpy(), pd.factorize(labels, sort=True)[0]
    )


def _images(folder: Path, name: str) -> Data:
    with np.load(folder / name / "dinov2-small.npz") as archive:
        features, true = (
            archive["train"].astype(np.float32) / 8,
            archive["train_labels"].astype(int),
        )
    if name != "cifar10":
        return Data("embeddings", features, true)
    clean = Truth(true, np.zeros(len(true), bool), np.arange(len(true)))
    file = folder / "cifar10/CIFAR-10_human.pt"
    real = Cifar10N(labels="random_label1").inject(clean, 10, np.random.default_rng(0), [file])[0]
    return Data("embeddings", features, true, real)


def _table(folder: Path, name: str) -> tuple[pd.DataFrame, Any]:
    if name in _UCI:
        table = pd.read_csv(folder / "uci" / f"{_UCI[name]}.data", header=None, na_values="?")
        labels = table.pop(table.columns[-1]).to_numpy()
        return table, np.digitize(labels, (9, 11)) if name == "abalone" else labels
    if name in ("emotions", "yeast"):  # The class is the tag that splits the rows most evenly.
        table = pd.read_parquet(folder / "multilabel" / f"{name}.parquet")
        tags = table.filter(like="tag_")
        return table.drop(columns=tags.columns), tags[(tags.mean() - 0.5).abs().idxmin()]
    if name == "air-quality":  # The class is the quartile of the reference instrument's reading.
        table = pd.read_parquet(folder / "regression/air-quality.parquet")
        bands = pd.qcut(table["true_label"], 4, labels=False)
        return table.drop(columns=["label", "true_label", "wrong"]).select_dtypes("number"), bands
    bundled = getattr(datasets, f"load_{name}")()
    return pd.DataFrame(bundled.data), bundled.target
