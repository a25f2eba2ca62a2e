"""The data sets and label sets of the benchmark."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from geld.base.arrays import Integers, Mask
from geld.base.seeds import Seeds
from geld.core.prepared import Examples
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import Cifar10N, Noise, PairFlip, Symmetric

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

    data: Examples
    n_rows: int
    n_classes: int
    seed: int

    @property
    def labels(self) -> Integers:
        return self.data.labels[: self.n_rows]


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
    return Case(name, Problem(data, len(true), true.max() + 1, seed), given != true)


def _corrupted(true: Integers, noise: Noise | None, seed: int, folder: Path) -> Integers:
    if noise is None:
        return true
    clean = Truth(labels=true, corrupted=np.zeros(len(true), bool), positions=np.arange(len(true)))
    rng = Seeds(seed).generator("noise")
    return noise.inject(clean, true.max() + 1, rng, [folder / "cifar10/CIFAR-10_human.pt"])[0]
