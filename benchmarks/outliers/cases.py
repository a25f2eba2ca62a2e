"""Data sets with planted outliers, and clean ones.

The constants were chosen on CIFAR-100, AG News, digits, breast_cancer, abalone, emotions, made-up
tables, and KEEL's penbased, segment, vehicle, spambase, german, titanic, banana, marketing, pima
and chess. Of those only CIFAR-100 is here, with other classes left out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.battery import sets
from benchmarks.battery.sets import Data

from geld.base.arrays import Integers, Mask

STRANGERS = 0.02
_KEEL = ("letter", "satimage", "texture", "magic", "phoneme", "mushroom")
_EMBEDDED = {"banking77": "text/banking77-minilm.npy"}


@dataclass(frozen=True)
class Recipe:
    data: str
    rows: int = 10_000
    left_out: int = 0
    """How many classes the outliers come from."""
    noise: float = 0
    """The share of the other rows that get a random label too."""
    one_label: bool = False
    rare: bool = False
    """Whether the classes are thinned out, down to a twentieth."""
    draws: int = 1


PLANTED = {
    "cifar10": Recipe("cifar10", left_out=1, draws=3),
    "cifar10-noisy": Recipe("cifar10", left_out=1, noise=0.2, draws=2),
    "cifar10-one-label": Recipe("cifar10", left_out=1, one_label=True, draws=2),
    "cifar100": Recipe("cifar100", 15_000, left_out=2, draws=2),
    "cifar100-scattered": Recipe("cifar100", left_out=90, draws=2),
    "banking77": Recipe("banking77", left_out=2, draws=2),
    **{name: Recipe(name, 4000, left_out=1, draws=2) for name in _KEEL[:3]},
}
CLEAN = {
    name + ending: Recipe(name, rows, **options)
    for name, rows in {
        "cifar10": 10_000,
        "banking77": 5000,
        **dict.fromkeys((*_KEEL, "mammographic", "yeast", "air-quality"), 2500),
    }.items()
    for ending, options in (("", {}), ("-noisy", {"noise": 0.2}), ("-rare", {"rare": True}))
}


@dataclass(frozen=True)
class Case:
    data: Data
    labels: Integers
    outliers: Mask
    seed: int


@cache
def load(folder: Path, name: str) -> Data:
    if name in _KEEL:
        file = folder / "keel" / f"{name}.dat"
        table = pd.read_csv(file, header=None, comment="@", skipinitialspace=True)
        true = pd.factorize(table.pop(table.columns[-1]), sort=True)[0]
        return Data("table", pd.get_dummies(table).to_numpy(float), true)
    data = sets.load(folder, name)
    if name in _EMBEDDED:
        return Data("embeddings", np.load(folder / _EMBEDDED[name]), data.true)
    return data


def cases(folder: Path, recipe: Recipe) -> Iterator[Case]:
    data = load(folder, recipe.data)
    for seed in range(100, 100 + recipe.draws):
        rng = np.random.default_rng(seed)
        order = rng.permutation(data.true.max() + 1)
        kept = order[recipe.left_out :]
        chances = np.zeros(len(order))
        chances[kept] = np.geomspace(1, 0.05 if recipe.rare else 1, len(kept))
        own = np.flatnonzero(rng.random(len(data.true)) < chances[data.true])
        own = rng.permutation(own)[: recipe.rows]
        others = rng.permutation(np.flatnonzero(~np.isin(data.true, kept)))
        others = others[: round(len(own) * STRANGERS / (1 - STRANGERS))]
        drawn = data.take(rng.permutation(np.concatenate([own, others])))
        outliers = ~np.isin(drawn.true, kept)
        random = outliers | (rng.random(len(outliers)) < recipe.noise)
        labels = np.where(random, rng.choice(kept, len(random)), drawn.true)
        if recipe.one_label:
            labels[outliers] = kept[0]
        yield Case(drawn, labels, outliers, seed)
