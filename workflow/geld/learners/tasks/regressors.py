"""Least-squares fits to any columns of numbers, from which tasks other than classes are learnt.

The training rows are cut into parts that keep groups together. Each part is predicted by a fit
without it, and the model is the mean of those fits.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.numeric.ridge import Scatter, best_level
from geld.learners.forest.binning import Bins
from geld.learners.forest.boosting import MOST_BOOSTED_ROWS, NumberBooster
from geld.learners.forest.trees import MOST_ROWS_A_TREE, Forest, Mean, grow_tree, take_cells
from geld.learners.ridge.linear import standardised

_LEAF = 4
_LEVELS = (-4, 3)
_VALUES_FOR_A_PENALTY = 2000
"""The penalty is chosen on as many of the parts as it takes to have this many targets."""
_MOST_STACKED_VALUES = 2**18
_MOST_KEPT_CELLS = 2**23

Predict = Callable[[Array], Floats]


class CrossFit(NamedTuple):
    predict: Predict
    unseen: Floats
    """Each training row's prediction by the fit that left out its part."""


class Regressor(Protocol):
    def fit(self, targets: Floats, *, rough: bool) -> CrossFit:
        """Learns targets of shape (rows, D). A `rough` fit may trade accuracy for time."""


@dataclass(frozen=True)
class Parts:
    """The training rows, cut into parts."""

    features: Array
    rows: Integers
    numbers: Integers
    """The part of each of `rows`, from 0."""

    def __iter__(self) -> Iterator[Integers]:
        """Yields each part, as positions in `rows`."""
        return (np.flatnonzero(self.numbers == each) for each in np.unique(self.numbers))

    def halves(self) -> Self:
        """The same rows in two parts, since every further part costs trees of its own."""
        return replace(self, numbers=self.numbers % 2)

    def bag(self, part: Integers, most: int, rng: np.random.Generator) -> Integers:
        """The positions outside that part, or a sample of very many, in the order of their rows."""
        bag = rng.permutation(np.delete(np.arange(len(self.rows)), part))[:most]
        return bag[np.argsort(self.rows[bag])]

    def in_blocks(self, part: Integers, apply: Predict) -> Iterator[tuple[Integers, Floats]]:
        """Yields some positions at a time, with what `apply` makes of their features."""
        for block in blocks(len(part), 4096):
            yield part[block], apply(self.features[self.rows[part[block]]])


@dataclass(frozen=True)
class RidgeColumns:
    """Picks the columns of one ridge fit from the design."""

    start: int
    stop: int
    scaling: Mapping[str, Array] | None = None
    """If given, the columns are standardised by it and a column of ones is put in front."""

    def __call__(self, features: Array) -> Floats:
        cells = features[:, self.start : self.stop]
        if self.scaling is None:
            return np.ascontiguousarray(cells, dtype=np.float32)
        return np.insert(standardised(cells, self.scaling), 0, 1, axis=1)


class RidgeRegressor:
    """Ridge regression, with the penalty that gives the least error on the left-out parts."""

    def __init__(self, parts: Parts, columns: RidgeColumns) -> None:
        self._parts, self._columns, self._positions = parts, columns, list(parts)
        is_small = len(parts.rows) * (columns.stop - columns.start) <= _MOST_KEPT_CELLS
        self._kept = [list(parts.in_blocks(each, columns)) for each in parts if is_small]
        self._moments: list[Any] = [
            sum((x.T @ x).astype(np.float64) for _, x in part) for part in self._designs()
        ]
        total: Any = sum(self._moments)
        self._scatters = [Scatter(total - moments) for moments in self._moments]

    def fit(self, targets: Floats, *, rough: bool) -> CrossFit:
        targets = targets.astype(np.float32)
        crosses: list[Any] = [
            sum((x.T @ targets[at]).astype(float) for at, x in part) for part in self._designs()
        ]
        total = np.sum(crosses, axis=0)

        def fit_without(part: int, level: float) -> Floats:
            return self._scatters[part].solver(level).coefficients(total - crosses[part])

        def error(level: float) -> float:
            judges = range(len(crosses))[: -(-_VALUES_FOR_A_PENALTY * len(crosses) // targets.size)]
            fits = ((fit_without(at, level), self._moments[at], crosses[at]) for at in judges)
            return sum(float(np.vdot(f, moments @ f - 2 * cross)) for f, moments, cross in fits)

        level = best_level(error, _LEVELS)
        fits = [fit_without(part, level) for part in range(len(crosses))]
        unseen = np.empty_like(targets)
        for part, coefficients in zip(self._designs(), fits, strict=True):
            for at, x in part:
                unseen[at] = x @ coefficients
        return CrossFit(_LinearModel(np.mean(fits, axis=0), self._columns), unseen)

    def _designs(self) -> Sequence[Iterable[tuple[Integers, Floats]]]:
        """For each part, blocks of its positions and their columns. Few are gathered only once."""
        return self._kept or [self._parts.in_blocks(at, self._columns) for at in self._positions]


@dataclass(frozen=True)
class _LinearModel:
    coefficients: Floats
    columns: RidgeColumns

    def __call__(self, features: Array) -> Floats:
        values: Floats = self.columns(features) @ self.coefficients
        return values


@dataclass(frozen=True)
class ForestRegressor:
    """Extremely randomised trees, of which an equal number leave out each part."""

    parts: Parts
    columns: Integers
    n_trees: int
    rng: np.random.Generator

    def fit(self, targets: Floats, *, rough: bool) -> CrossFit:
        parts, trees, unseen = list(self.parts), [], np.empty(targets.shape, dtype=np.float32)
        count = -(-self.n_trees // len(parts) // (12 if rough else 1))
        leaf = 3 * _LEAF if rough else _LEAF
        for part in parts:
            bag = self.parts.bag(part, MOST_ROWS_A_TREE, self.rng)
            cells = take_cells(self.parts.features, self.parts.rows[bag], self.columns, order="F")
            own = [grow_tree(cells, targets[bag], leaf, self.rng) for _ in range(count)]
            for at, values in self.parts.in_blocks(part, Forest(own, self.columns)):
                unseen[at] = values
            trees += own
        return CrossFit(Forest(trees, self.columns), unseen)


class BoostedRegressor:
    """Gradient-boosted trees for one number."""

    def __init__(self, parts: Parts, bins: Bins, n_trees: int, rng: np.random.Generator) -> None:
        self._n_trees, self._parts = n_trees, list(parts)
        self._cells = [take_cells(parts.features, parts.rows[at], bins.columns) for at in parts]
        self._bags = [parts.bag(part, MOST_BOOSTED_ROWS, rng) for part in self._parts]
        self._boosters = [NumberBooster(bins, parts.rows[bag], rng) for bag in self._bags]

    def fit(self, targets: Floats, *, rough: bool) -> CrossFit:
        members, unseen = [], np.empty(targets.shape, dtype=np.float32)
        rounds = -(-self._n_trees // len(self._parts) // (4 if rough else 1))
        for bag, booster in zip(self._bags, self._boosters, strict=True):
            members.append(booster.fit(targets[bag, 0], rounds))
        for part, cells, trees in zip(self._parts, self._cells, members, strict=True):
            unseen[part] = trees.of_cells(cells)
        return CrossFit(Mean(members), unseen)


class StackedFit(NamedTuple):
    predict: Predict
    unseen: Floats
    weights: Floats
    """The weight of each regressor."""


def stacked(regressors: Sequence[Regressor], targets: Floats, *, rough: bool) -> StackedFit:
    """Fits the regressors, and gives them the non-negative weights that suit unseen rows best."""
    from scipy.optimize import nnls

    mean = targets.mean(axis=0)
    centred = targets - mean
    fits = [each.fit(centred, rough=rough) for each in regressors]
    sample = slice(None, None, max(targets.size // _MOST_STACKED_VALUES, 1))
    centres: Any = np.array([fit.unseen.mean(axis=0) for fit in fits])
    unseen = [(fit.unseen[sample] - at).ravel() for fit, at in zip(fits, centres, strict=True)]
    weights: Any = nnls(np.array(unseen, dtype=float).T, centred[sample].ravel())[0]
    stack = _Stack([fit.predict for fit in fits], weights, mean - weights @ centres)
    together = stack.offset + np.tensordot(weights, [fit.unseen for fit in fits], 1)
    return StackedFit(stack, together, weights)


@dataclass(frozen=True)
class _Stack:
    members: Sequence[Predict]
    weights: Floats
    offset: Floats

    def __call__(self, features: Array) -> Floats:
        total = np.tile(self.offset.astype(np.float64), (len(features), 1))
        for weight, member in zip(self.weights, self.members, strict=True):
            if weight:
                total += weight * member(features)
        return total
