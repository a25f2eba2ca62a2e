"""A quick model on a sample of the rows, which shows what the columns do before the real training.

It averages ridge regression and a few randomised trees. One fit predicts every row as if it had not
seen it: the ridge by its leave-one-out formula, and the trees out of bag.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.hardware.threads import in_parallel
from geld.base.numeric.axes import leading_axes
from geld.base.numeric.ridge import RidgeSolver, Scatter, moments_of
from geld.core.targets.base import Target
from geld.data.slices.disputes import Disputes

_TREES = 16
_LEAF = 5
_WIDEST_COLUMN = 96
"""A column with more features than this, such as an embedding, is reduced to its leading axes."""
_TREE_TARGETS = 8
_PENALTIES = np.array([0.003, 0.03, 0.3, 3.0])
"""For each row. The one with the least leave-one-out error is taken."""


@dataclass(frozen=True)
class PilotData:
    """The sample that pilots learn from."""

    features: dict[str, Floats]
    """The standardised features of each column."""
    target: Target
    labels: Array

    @cached_property
    def vectors(self) -> Floats:
        return self.target.vectors(self.labels).astype(np.float32)

    def fit(self, without: Collection[str] = (), rows: Mask | None = None) -> "Pilot":
        """A pilot that reads all columns but those, and learns from `rows` or from all."""
        features = {name: each for name, each in self.features.items() if name not in without}
        return Pilot(self, features, np.ones(len(self.labels), bool) if rows is None else rows)

    def disputes(self, predicted: Floats) -> Disputes:
        return Disputes.of_vectors(self.target, self.labels, predicted)

    def losses(self, predicted: Floats) -> Floats:
        losses: Floats = np.square(self.vectors - predicted).sum(axis=1)
        return losses

    def skill(self, predicted: Floats, rows: Mask | slice = slice(None)) -> float:
        """The share of the labels' variance that the predictions explain."""
        variance = float(self.vectors[rows].var(axis=0).sum())
        return 1 - float(self.losses(predicted)[rows].mean()) / variance if variance else 0.0


def standardised(values: Array) -> Floats:
    """A column's features with unit variance and without extremes, as a pilot takes them."""
    centred = np.array(values, dtype=np.float64)
    centred -= centred.mean(axis=0)
    scaled: Floats = (
        (centred / np.maximum(centred.std(axis=0), 1e-30)).clip(-5, 5).astype(np.float32)
    )
    if scaled.shape[1] <= _WIDEST_COLUMN:
        return scaled
    return standardised(scaled @ leading_axes(scaled, min(_WIDEST_COLUMN, len(scaled))))


class Pilot:
    def __init__(self, data: PilotData, features: Mapping[str, Floats], training: Mask) -> None:
        self._columns = np.repeat(list(features), [each.shape[1] for each in features.values()])
        self._features = np.hstack([np.zeros((len(training), 0), np.float32), *features.values()])
        self._ridge = Ridge(self._features, data.vectors, training)
        self._forest = _Forest(self._features, data.vectors, training)
        linear, trees = self._ridge.held_out, self._forest.predict(self._features)
        apart, missed = (trees - linear)[training], (data.vectors - linear)[training]
        self._tree_share = float(
            np.clip((apart * missed).sum() / (np.square(apart).sum() + 1e-9), 0, 1)
        )
        self.held_out: Floats = linear + self._tree_share * (trees - linear)
        """For each row, a prediction of its label's vector by models that did not learn from it."""

    def with_cells_of(self, donors: Integers, columns: Collection[str]) -> Floats:
        """The held-out predictions, if each row had its donor's cells in those columns."""
        changed, features = np.isin(self._columns, list(columns)), self._features.copy()
        features[:, changed] = self._features[:, changed][donors]
        shift = (features[:, changed] - self._features[:, changed]) @ self._ridge.weights[changed]
        linear = self._ridge.held_out + shift
        trees = self._forest.predict(features)
        predicted: Floats = linear + self._tree_share * (trees - linear)
        return predicted

    def importance(self) -> dict[str, float]:
        """How much the predictions rest on each column, roughly."""
        linear = np.square(self._ridge.weights).sum(axis=1)
        shares = linear / (linear.sum() + 1e-12) + self._forest.importance()
        names, places = np.unique(self._columns, return_inverse=True)
        return dict(zip(names.tolist(), np.bincount(places, shares).tolist(), strict=True))


class Ridge:
    """Ridge regression on the `training` rows, with held-out predictions of all rows."""

    def __init__(self, features: Floats, targets: Floats, training: Mask) -> None:
        design = np.column_stack([np.ones(len(features), np.float32), features])
        own = design[training]
        scatter, cross, least_error = Scatter(moments_of(own)), own.T @ targets[training], np.inf
        for penalty in len(own) * _PENALTIES:
            solver = RidgeSolver(scatter, penalty)
            coefficients = solver.coefficients(cross)
            leverage = (training * solver.leverage(design)).clip(0, 0.999)[:, None]
            misses = ((targets - design @ coefficients) / (1 - leverage)).astype(np.float32)
            if (error := np.square(misses[training]).sum()) < least_error:
                least_error = error
                self.held_out: Floats = targets - misses
                self.weights: Floats = coefficients[1:]


class _Forest:
    def __init__(self, features: Floats, targets: Floats, training: Mask) -> None:
        rng, width = np.random.default_rng(0), features.shape[1]
        self._mean, self._width = targets[training].mean(axis=0), width
        rows, lessons = np.flatnonzero(training), []
        for number in range(_TREES if width else 0):
            # Two trees share the rows between them, so each row is out of bag for half of all.
            rows = rows[::-1] if number % 2 else rng.permutation(rows)
            bag = np.sort(rows[: max(len(rows) // 2, 1)])
            split_on = targets[bag]
            if targets.shape[1] > _TREE_TARGETS:  # A tree's time grows with its targets.
                split_on = split_on @ rng.standard_normal((targets.shape[1], _TREE_TARGETS))
            lessons.append((bag, split_on, number))
        self._trees = list(in_parallel(lambda each: _grown(features, targets, *each), lessons))

    def predict(self, features: Floats) -> Floats:
        """Each of the fitted rows, by the trees that did not learn from it."""
        total = np.tile(1e-3 * self._mean, (len(features), 1))
        voters = np.full((len(features), 1), 1e-3, dtype=np.float32)
        for tree, values, unseen in self._trees:
            total[unseen] += values.take(tree.apply(features.take(unseen, axis=0)), axis=0)
            voters[unseen] += 1
        predicted: Floats = total / voters
        return predicted

    def importance(self) -> Floats:
        gains = [tree.compute_feature_importances() for tree, _, _ in self._trees]
        return np.mean(gains, axis=0) if gains else np.zeros(self._width)


def _grown(
    features: Floats, targets: Floats, bag: Integers, split_on: Floats, seed: int
) -> tuple[Any, Floats, Integers]:
    """A tree on the rows in the `bag`, the mean targets of its leaves, and the other rows."""
    from scipy.sparse import csr_matrix
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    cells, width = features[bag], features.shape[1]
    tree = ExtraTreeRegressor(
        min_samples_leaf=_LEAF, max_features=min(width, int(4 * width**0.5)), random_state=seed
    )
    with config_context(skip_parameter_validation=True):
        tree.fit(np.asfortranarray(cells), split_on, check_input=False)
    leaves, sizes = tree.tree_.apply(cells), tree.tree_.n_node_samples
    shares = csr_matrix((1 / sizes[leaves], (leaves, bag)), (len(sizes), len(features)), np.float32)
    return tree.tree_, shares @ targets, np.delete(np.arange(len(features)), bag)
