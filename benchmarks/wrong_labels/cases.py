"""The data sets and label sets of the benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from geld.base.arrays import Array, Integers, Mask
from geld.base.seeds import Seeds
from geld.core.classes import Classes
from geld.core.prepared import Examples
from geld.learners.base import Task
from geld.paper.noise import Cifar10N, Noise, PairFlip, Symmetric
from geld.paper.truth import Truth

TABLES = ("digits", "wine", "breast_cancer", "iris", "mammographic", "abalone")
TABLE_SEEDS = (0, 1, 2)

EMBEDDING_CASES: dict[str, tuple[str, Noise | None, int]] = {
    "aggre": ("cifar10", Cifar10N(labels="aggre_label"), 0),
    "random1": ("cifar10", Cifar10N(labels="random_label1"), 0),
    "worse": ("cifar10", Cifar10N(labels="worse_label"), 0),
    "symmetric-20": ("cifar10", Symmetric(rate=0.2), 0),
    "symmetric-60": ("cifar10", Symmetric(rate=0.6), 0),
    "pair-20": ("cifar10", PairFlip(rate=0.2), 0),
    "pair-40": ("cifar10", PairFlip(rate=0.4), 0),
    "cifar100-symmetric-40": ("cifar100", Symmetric(rate=0.4), 0),
    "cifar100-pair-40": ("cifar100", PairFlip(rate=0.4), 0),
    "pair-60-trusted": ("cifar10", PairFlip(rate=0.6), 1000),
    "random2": ("cifar10", Cifar10N(labels="random_label2"), 0),
    "random3": ("cifar10", Cifar10N(labels="random_label3"), 0),
    "symmetric-5": ("cifar10", Symmetric(rate=0.05), 0),
    "pair-60": ("cifar10", PairFlip(rate=0.6), 0),
    "clean": ("cifar10", None, 0),
}
"""Each has a data set, its noise, and a number of trusted rows from the test split."""


@dataclass(frozen=True)
class Problem:
    """All that a contender may see. Trusted rows follow the `n_rows` rows to be judged."""

    kind: str
    data: Examples
    n_rows: int
    n_classes: int
    seed: int

    @property
    def labels(self) -> Integers:
        return self.data.labels[: self.n_rows]

    def task(self) -> Task:
        return Task(self.data, np.arange(self.n_rows), Classes.numbered(self.n_classes))


@dataclass(frozen=True)
class Case:
    name: str
    problem: Problem
    wrong: Mask


def embedding_case(folder: Path, name: str, seed: int = 0) -> Case:
    dataset, noise, n_trusted = EMBEDDING_CASES[name]
    with np.load(folder / dataset / "dinov2-small.npz") as archive:
        features = np.concatenate([archive["train"], archive["test"][:n_trusted]])
        true, trusted = archive["train_labels"].astype(int), archive["test_labels"][:n_trusted]
    given = _corrupted(true, noise, seed, folder)
    data = Examples(features, np.concatenate([given, trusted]))
    return Case(name, Problem("embeddings", data, len(true), true.max() + 1, seed), given != true)


def table_cases(folder: Path, name: str) -> Iterator[Case]:
    features, true = _table(folder, name)
    noises = {"symmetric-20": Symmetric(rate=0.2), "pair-30": PairFlip(rate=0.3), "clean": None}
    for title, noise in noises.items():
        for seed in TABLE_SEEDS if noise else TABLE_SEEDS[:1]:
            given = _corrupted(true, noise, seed, folder)
            data = Examples(features.astype(np.float32), given)
            problem = Problem("table", data, len(true), true.max() + 1, seed)
            yield Case(f"{name} {title}", problem, given != true)


def _corrupted(true: Integers, noise: Noise | None, seed: int, folder: Path) -> Integers:
    if noise is None:
        return true
    clean = Truth(labels=true, corrupted=np.zeros(len(true), bool), positions=np.arange(len(true)))
    rng = Seeds(seed).generator("noise")
    return noise.inject(clean, true.max() + 1, rng, [folder / "cifar10/CIFAR-10_human.pt"])[0]


def _table(folder: Path, name: str) -> tuple[Array, Integers]:
    if name == "mammographic":
        table = pd.read_csv(folder / "uci/mammographic_masses.data", header=None, na_values="?")
        columns = table.iloc[:, :-1]
        features = np.hstack([columns.fillna(columns.median()), columns.isna()])
        return features, table.iloc[:, -1].to_numpy()
    if name == "abalone":
        table = pd.read_csv(folder / "uci/abalone.data", header=None)
        features = pd.get_dummies(table.iloc[:, :-1]).to_numpy(float)
        return features, np.digitize(table.iloc[:, -1], (9, 11))
    bundled = getattr(datasets, f"load_{name}")()
    return bundled.data, bundled.target
