"""Gradient-boosted trees from LightGBM, for numbers and for a few classes.

A handful of such trees learns as much as dozens of randomised ones, and finds the telling columns
among many useless ones. Each class needs trees of its own, so many classes go to `trees.py`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.learners.forest.binning import Bins, lightgbm
from geld.learners.forest.trees import cells_of

MOST_BOOSTED_ROWS = 100_000
_ROWS_A_LEAF, _FEWEST_LEAVES, _MOST_LEAVES = 250, 63, 255
_NUMBERS_A_LEAF = 10
_LARGEST_LOGIT_STEP = 4
"""Without a limit, a leaf full of a rare class would get a logit in the hundreds."""
_LONG, _NARROW = 10_000, 200
"""With so many rows or more and so many columns or fewer, histograms fill quicker row by row."""
_FIXED = {
    "feature_fraction_bynode": 0.5,
    "lambda_l2": 1,
    "deterministic": True,
    "metric": "None",
}


@dataclass(frozen=True)
class BoostedTrees:
    booster: Any
    columns: Integers
    """The columns of the features that the trees were grown on."""

    def __call__(self, features: Array) -> Floats:
        """The sum of the trees, with a column for each class, or one column for a number."""
        return self.of_cells(cells_of(features, self.columns))

    def of_cells(self, cells: Floats) -> Floats:
        """The same from those columns alone."""
        sums: Floats = self.booster.predict(cells, raw_score=True, num_threads=1)
        return sums.reshape(len(cells), -1).astype(np.float32)


def boost_classes(
    bins: Bins,
    rows: Integers,
    labels: Integers,
    weights: Floats,
    shares: Floats,
    rounds: int,
    leaf: int,
    rng: np.random.Generator,
) -> BoostedTrees:
    """Learns what the cells of these ascending rows add to the logits of the classes' `shares`.

    For two classes there is one output, the log-odds of the second.
    """
    logits = np.log(shares)
    settings: dict[str, Any] = {"objective": "multiclass", "num_class": len(shares)}
    if len(shares) == 2:
        logits, settings = np.diff(logits), {"objective": "binary"}
    settings |= _settings(bins, len(rows), leaf, rng)
    settings |= {"learning_rate": min(4 / rounds, 0.5), "max_delta_step": _LARGEST_LOGIT_STEP}
    start = np.tile(logits, (len(rows), 1)).squeeze(axis=1 if len(shares) == 2 else ())
    dataset = bins.of(rows).set_label(labels).set_weight(weights).set_init_score(start)
    return BoostedTrees(_boosted(dataset, settings, rounds), bins.columns)


class NumberBooster:
    """Fits trees to any number for each of some ascending rows."""

    def __init__(self, bins: Bins, rows: Integers, rng: np.random.Generator) -> None:
        self._settings = _settings(bins, len(rows), _NUMBERS_A_LEAF, rng)
        self._settings |= {
            "objective": "regression",
            "num_leaves": self._settings["num_leaves"] // 4,
        }
        self._dataset, self._columns = bins.of(rows), bins.columns

    def fit(self, targets: Floats, rounds: int) -> BoostedTrees:
        settings = self._settings | {"learning_rate": min(4.5 / rounds, 0.5)}
        booster = _boosted(self._dataset.set_label(targets), settings, rounds)
        return BoostedTrees(booster, self._columns)


def _settings(bins: Bins, n_rows: int, leaf: int, rng: np.random.Generator) -> dict[str, Any]:
    by_rows = n_rows >= _LONG and len(bins.columns) <= _NARROW
    return {
        **_FIXED,
        **bins.settings,
        "force_row_wise" if by_rows else "force_col_wise": True,
        "num_leaves": int(np.clip(n_rows // _ROWS_A_LEAF, _FEWEST_LEAVES, _MOST_LEAVES)),
        "min_data_in_leaf": max(min(leaf, n_rows // 8), 1),
        "seed": int(rng.integers(2**31)),
    }


def _boosted(dataset: Any, settings: dict[str, Any], rounds: int) -> Any:
    # `lightgbm.train` would also copy the model through text, which takes as long as a small fit.
    booster = lightgbm().Booster(settings, dataset)
    for _ in range(rounds):
        booster.update()
    return booster.free_dataset()
