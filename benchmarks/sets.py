"""Loads the data sets. docs/results/README.md lists their files and credits their sources."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn import datasets

from geld.base.arrays import Array, Integers, Mask
from geld.base.seeds import Seeds
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10N, Noise

DEVELOPMENT = ("trec-rules", "activemq-szz", "noisy-ag-news", "labelme-crowd", "cebab-stars-llm")
"""The sets with real wrong labels on which GELD's constants were chosen."""
HELD_OUT = (
    "hausa-news",
    "jira-issue-types",
    "cifar100n-25-classes",
    "yoruba-news",
    "amazon-book-crowd",
    "movie-reviews-crowd",
)
REAL_NOISE = DEVELOPMENT + HELD_OUT

_TEXTS = ("noisy-ag-news", "yoruba-news", "banking77")
_UCI = {"mammographic": "mammographic_masses", "haberman": "haberman", "abalone": "abalone"}
_MLBENCH = {"letter": ("LetterRecognition", "lettr"), "satellite": ("Satellite", "classes")}
_MLBENCH_FOLDER = Path("/usr/lib/R/site-library/mlbench/data")
"""Where Debian's package r-cran-mlbench puts its tables."""


@dataclass(frozen=True)
class DataSet:
    kind: Literal["table", "text", "embeddings", "images"]
    features: Any
    """A frame, an array of texts, a matrix, or a list of images."""
    true: Array
    """Class numbers, numbers, or a matrix of tags. No method is given these."""
    labels: Array
    """The labels that a user would have. In a set without errors they are the true ones."""
    task: str = "classification"
    tolerance: float = 0
    """A number counts as wrong if it is further than this from the truth."""

    def __len__(self) -> int:
        return len(self.true)

    @property
    def wrong(self) -> Mask:
        if self.task == "regression":
            return np.abs(self.labels - self.true) > self.tolerance
        return np.asarray(self.labels != self.true).reshape(len(self), -1).any(axis=1)

    def take(self, rows: Integers | slice) -> Self:
        features, true, labels = (
            each.iloc[rows].reset_index(drop=True) if isinstance(each, pd.DataFrame) else each[rows]
            for each in (self.features, self.true, self.labels)
        )
        return replace(self, features=features, true=true, labels=labels)

    def with_labels(self, labels: Array) -> Self:
        return replace(self, labels=labels, tolerance=0)

    def cleaned(self) -> Self:
        return self.with_labels(self.true)

    def as_matrix(self) -> Self:
        """A table's categories become indicators, and its gaps the column's median."""
        if self.kind != "table":
            return self
        numbers = pd.get_dummies(pd.DataFrame(self.features)).astype(float)
        return replace(self, features=numbers.fillna(numbers.median()).to_numpy())

    def with_random_errors(self, rate: float, rng: np.random.Generator) -> Self:
        """That share of the rows gets another class, a slipped decimal point or a flipped tag."""
        true, chosen = self.true, rng.random(len(self)) < rate
        if self.task == "regression":
            return self.with_labels(np.where(chosen, true * 10, true))
        if self.task == "multilabel":
            tags = np.eye(true.shape[1], dtype=bool)[rng.integers(true.shape[1], size=len(true))]
            return self.with_labels(true ^ (tags & chosen[:, None]))
        count = true.max() + 1
        others = (true + rng.integers(1, count, len(true))) % count
        return self.with_labels(np.where(chosen, others, true))


def load(folder: Path, name: str) -> DataSet:
    """A data set of classes. `NAME-test` is the test split of a set of texts or of a CIFAR."""
    stem = name.removesuffix("-test")
    if stem in ("cifar10", "cifar100"):
        split = "train" if stem == name else "test"
        with np.load(folder / stem / "dinov2-small.npz") as archive:
            features, true = archive[split].astype(np.float32) / 8, archive[f"{split}_labels"]
        return DataSet("embeddings", features, true.astype(int), true.astype(int))
    if stem in _TEXTS:
        return _with_true_labels(pd.read_parquet(folder / "text" / f"{name}.parquet"))
    if name in REAL_NOISE:
        data = _with_true_labels(pd.read_parquet(folder / "real-noise" / f"{name}.parquet"))
        if name == "cifar100n-25-classes":
            return replace(data, kind="embeddings", features=data.features.to_numpy())
        return data
    features, labels = _table(folder, name)
    true = pd.factorize(np.asarray(labels), sort=True)[0]
    return DataSet("table", features, true, true)


def load_numbers(folder: Path, name: str) -> DataSet:
    """`air-quality`, which has real errors, `abalone` or `diabetes`."""
    if name == "air-quality":
        table = pd.read_parquet(folder / "regression/air-quality.parquet")
        true, labels = (table[column].to_numpy(float) for column in ("true_label", "label"))
        features = table.drop(columns=["label", "true_label", "wrong"])
        return DataSet("table", features, true, labels, "regression", tolerance=1)
    if name == "diabetes":
        features, target = datasets.load_diabetes(return_X_y=True, as_frame=True)
    else:
        features, target = _uci(folder, name)
    return DataSet("table", features, target.to_numpy(float), target.to_numpy(float), "regression")


def load_tags(folder: Path, name: str) -> DataSet:
    """`emotions`, `yeast` or `scene`."""
    table = pd.read_parquet(folder / "multilabel" / f"{name}.parquet")
    tags = table.filter(like="tag_")
    true = tags.to_numpy(bool)
    return DataSet("table", table.drop(columns=tags.columns), true, true, "multilabel")


def load_votes(folder: Path, name: str) -> tuple[DataSet, pd.DataFrame]:
    """`labelme` or `music`, and its crowd's votes, with a column for each annotator."""
    if name == "labelme":
        table = pd.read_parquet(folder / "real-noise/labelme-crowd.parquet")
        lines = pd.read_csv(folder / "votes/labelme.csv")
        votes = lines.pivot_table("vote", "row", "annotator", aggfunc="first")
    else:
        table = pd.read_parquet(folder / "votes/music.parquet")
        votes = table.filter(like="vote_")
        table = table.drop(columns=votes.columns)
    numbers = {label: number for number, label in enumerate(sorted(set(table["true_label"])))}
    numbered = votes.apply(lambda column: column.map(numbers)).astype("Int64")
    return _with_true_labels(table), numbered.rename(columns=str).reset_index(drop=True)


def cifar(folder: Path, name: str, noise: Noise | str | None) -> DataSet:
    """A CIFAR's training embeddings with made-up noise, or with that label set of CIFAR-10N."""
    data = load(folder, name)
    if noise is None:
        return data
    return data.with_labels(noisy_labels(folder, data.true, np.arange(len(data)), noise))


def noisy_labels(folder: Path, true: Integers, positions: Integers, noise: Noise | str) -> Integers:
    """`positions` are the images' places in their CIFAR's training set."""
    if isinstance(noise, str):
        noise = Cifar10N(labels=noise)
    clean, crowd = Truth(true, np.zeros(len(true), bool), positions), "cifar10/CIFAR-10_human.pt"
    return noise.inject(clean, true.max() + 1, Seeds(0).generator("noise"), [folder / crowd])[0]


def _with_true_labels(table: pd.DataFrame) -> DataSet:
    true, classes = pd.factorize(table["true_label"], sort=True)
    labels = classes.get_indexer(table["label"]) if "label" in table else true
    if "text" in table:
        return DataSet("text", table["text"].to_numpy(dtype=object), true, labels)
    features = table.drop(columns=["label", "true_label"], errors="ignore")
    return DataSet("table", features, true, labels)


def _table(folder: Path, name: str) -> tuple[pd.DataFrame, Any]:
    if name in _UCI:
        features, labels = _uci(folder, name)
        return features, np.digitize(labels, (9, 11)) if name == "abalone" else labels
    if name in _MLBENCH:
        import rdata

        file, label = _MLBENCH[name]
        table = rdata.read_rda(_MLBENCH_FOLDER / f"{file}.rda", default_encoding="ascii")[file]
        return table.select_dtypes("number").reset_index(drop=True), table[label]
    if name in ("emotions", "yeast"):  # The class is the tag that splits the rows most evenly.
        data = load_tags(folder, name)
        return data.features, data.true[:, np.abs(data.true.mean(axis=0) - 0.5).argmin()]
    if name == "air-quality":  # The class is the quartile of the reference instrument's reading.
        data = load_numbers(folder, name)
        return data.features.select_dtypes("number"), pd.qcut(data.true, 4, labels=False)
    return getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)


def _uci(folder: Path, name: str) -> tuple[pd.DataFrame, "pd.Series[Any]"]:
    table = pd.read_csv(folder / "uci" / f"{_UCI[name]}.data", header=None, na_values="?")
    return table.iloc[:, :-1], table.iloc[:, -1]
