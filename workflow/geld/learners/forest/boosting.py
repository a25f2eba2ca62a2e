"""Gradient-boosted trees from LightGBM, for numbers and for a few classes.

A handful of such trees learns as much as dozens of randomised ones, and finds the telling columns
among many useless ones. Each class needs trees of its own, so many classes go to `trees.py`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError
from geld.learners.forest.trees import cells_of

MOST_BOOSTED_ROWS = 100_000
_ROWS_A_LEAF, _FEWEST_LEAVES, _MOST_LEAVES = 250, 63, 255
_NUMBERS_A_LEAF = 10
_LARGEST_LOGIT_STEP = 4
"""Without a limit, a leaf full of a rare class would get a logit in the hundreds."""
_FIXED = {
    "max_bin": 31,
    "bin_construct_sample_cnt": 500,
    "min_data_in_bin": 1,
    "feature_fraction_bynode": 0.5,
    "lambda_l2": 1,
    "enable_bundle": False,
    "feature_pre_filter": False,
    # Fold models run side by side, and each must come out the same on any machine.
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "metric": "None",
    "verbosity": -1,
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
    cells: Floats,
    labels: Integers,
    weights: Floats,
    shares: Floats,
    rounds: int,
    leaf: int,
    rng: np.random.Generator,
) -> Any:
    """A booster of what the cells add to the logits of the classes' `shares`.

    For two classes it has one output, the log-odds of the second.
    """
    logits = np.log(shares)
    settings: dict[str, Any] = {"objective": "multiclass", "num_class": len(shares)}
    if len(shares) == 2:
        logits, settings = np.diff(logits), {"objective": "binary"}
    settings |= _settings(len(cells), leaf, rng)
    settings |= {"learning_rate": min(4 / rounds, 0.5), "max_delta_step": _LARGEST_LOGIT_STEP}
    start = np.tile(logits, (len(cells), 1)).squeeze(axis=1 if len(shares) == 2 else ())
    dataset = _lightgbm().Dataset(cells, labels, weight=weights, init_score=start, params=settings)
    return _boosted(dataset, settings, rounds)


class NumberBooster:
    """Fits trees to any number for each of some rows, which are binned only once."""

    def __init__(self, cells: Floats, rng: np.random.Generator) -> None:
        self._settings = _settings(len(cells), _NUMBERS_A_LEAF, rng)
        self._settings |= {
            "objective": "regression",
            "num_leaves": self._settings["num_leaves"] // 4,
        }
        self._dataset = _lightgbm().Dataset(cells, np.zeros(len(cells)), params=self._settings)

    def fit(self, targets: Floats, rounds: int) -> Any:
        settings = self._settings | {"learning_rate": min(4.5 / rounds, 0.5)}
        return _boosted(self._dataset.set_label(targets), settings, rounds)


def _settings(n_rows: int, leaf: int, rng: np.random.Generator) -> dict[str, Any]:
    return _FIXED | {
        "num_leaves": int(np.clip(n_rows // _ROWS_A_LEAF, _FEWEST_LEAVES, _MOST_LEAVES)),
        "min_data_in_leaf": max(min(leaf, n_rows // 8), 1),
        "seed": int(rng.integers(2**31)),
    }


def _boosted(dataset: Any, settings: dict[str, Any], rounds: int) -> Any:
    # `lightgbm.train` would also copy the model through text, which takes as long as a small fit.
    booster = _lightgbm().Booster(settings, dataset)
    for _ in range(rounds):
        booster.update()
    return booster.free_dataset()


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise GeldError(
            f"LightGBM cannot start: {error}. It needs the system's OpenMP library. Install "
            "libgomp1 on Debian and Ubuntu, or run `brew install libomp` on macOS."
        ) from error
    return lightgbm
