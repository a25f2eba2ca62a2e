"""Least-squares fits to any columns of numbers, from which tasks other than classes are learnt.

The training rows are cut into parts that keep groups together. Each part is predicted by a fit
without it, and the model is the mean of those fits.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.learners.ridge.linear import standardised

_MOST_ROWS_A_TREE = 30_000
_MOST_LEAF_VALUES = 2**18
_LEAF = 4
_PENALTIES = np.logspace(-4, 3, 15)

Predict = Callable[[Array], Floats]


class Fit(NamedTuple):
    predict: Predict
    unseen: Floats
    """Of each training row, by the fit without its part."""


class Regressor(Protocol):
    def fit(self, targets: Floats, *, rough: bool) -> Fit:
        """`targets` are (rows, D). A `rough` fit may save time."""


@dataclass(frozen=True)
class Columns:
    """Some of the columns of any rows."""

    start: int
    stop: int
    scaling: Mapping[str, Array] | None = None
    """With it they are standardised, and follow a column of ones."""

    def __call__(self, features: Array) -> Floats:
        cells = features.reshape(len(features), -1)[:, self.start : self.stop]
        if self.scaling is None:
            return np.ascontiguousarray(cells, dtype=np.float32)
        return np.insert(standardised(cells, self.scaling), 0, 1, axis=1)


@dataclass(frozen=True)
class Parts:
    features: Array
    rows: Integers
    """Those to learn from."""
    numbers: Integers
    """The part of each, from 0."""

    def __iter__(self) -> Iterator[Integers]:
        """Each part, as positions in `rows`."""
        return (np.flatnonzero(self.numbers == each) for each in np.unique(self.numbers))

    def in_blocks(self, positions: Integers, columns: Columns) -> Iterator[tuple[Integers, Floats]]:
        for block in blocks(len(positions), 4096):
            yield positions[block], columns(self.features[self.rows[positions[block]]])


class Ridges:
    """On columns of which the first is all ones. The penalty is that of least unseen error."""

    def __init__(self, parts: Parts, columns: Columns) -> None:
        self._parts, self._columns = parts, columns
        self._seconds: list[Any] = [
            sum((x.T @ x).astype(np.float64) for _, x in parts.in_blocks(part, columns))
            for part in parts
        ]
        total: Any = sum(self._seconds)
        self._spectra = []
        for second in self._seconds:
            rest = total - second
            scatter = rest[1:, 1:] - np.outer(rest[0, 1:], rest[0, 1:]) / rest[0, 0]
            self._spectra.append((rest[0], *np.linalg.eigh(scatter)))

    def fit(self, targets: Floats, *, rough: bool) -> Fit:
        parts, targets = self._parts, targets.astype(np.float32)
        crosses: list[Any] = [
            sum((x.T @ targets[at]).astype(float) for at, x in parts.in_blocks(part, self._columns))
            for part in parts
        ]
        paths = [
            self._path(spectrum, np.sum(crosses, axis=0) - cross)
            for spectrum, cross in zip(self._spectra, crosses, strict=True)
        ]

        def error(penalty: float) -> float:
            fits = (path(penalty) for path in paths)
            triples = zip(fits, self._seconds, crosses, strict=True)
            return sum(float(np.vdot(f, second @ f - 2 * cross)) for f, second, cross in triples)

        best = min(_PENALTIES, key=error)
        fits, unseen = [path(best).astype(np.float32) for path in paths], np.empty_like(targets)
        for part, coefficients in zip(parts, fits, strict=True):
            for at, x in parts.in_blocks(part, self._columns):
                unseen[at] = x @ coefficients
        return Fit(_Plane(np.mean(fits, axis=0), self._columns), unseen)

    @staticmethod
    def _path(spectrum: tuple[Floats, ...], cross: Floats) -> Callable[[float], Floats]:
        """The coefficients for any penalty, which is in units of the mean spread."""
        sums, spreads, axes = spectrum
        spreads, mean = np.maximum(spreads, 0), cross[0] / sums[0]
        along = axes.T @ (cross[1:] - np.outer(sums[1:], mean))

        def coefficients(penalty: float) -> Floats:
            slopes = axes @ (along / (spreads + penalty * max(spreads.mean(), 1e-6))[:, None])
            return np.vstack([mean - sums[1:] @ slopes / sums[0], slopes])

        return coefficients


@dataclass(frozen=True)
class _Plane:
    coefficients: Floats
    columns: Columns

    def __call__(self, features: Array) -> Floats:
        values: Floats = self.columns(features) @ self.coefficients
        return values


@dataclass(frozen=True)
class Forests:
    """Extremely randomised trees."""

    parts: Parts
    columns: Columns
    n_trees: int
    rng: np.random.Generator

    def fit(self, targets: Floats, *, rough: bool) -> Fit:
        parts, trees, unseen = list(self.parts), [], np.empty(targets.shape, dtype=np.float32)
        count = -(-self.n_trees // len(parts) // (4 if rough else 1))
        leaf = 3 * _LEAF if rough else _LEAF
        for part in parts:
            others = np.delete(np.arange(len(targets)), part)
            bag = np.sort(self.rng.permutation(others)[:_MOST_ROWS_A_TREE])
            cells = np.vstack([x for _, x in self.parts.in_blocks(bag, self.columns)])
            own = [self._tree(cells, targets[bag], leaf) for _ in range(count)]
            for at, x in self.parts.in_blocks(part, self.columns):
                unseen[at] = _mean_of(own, x)
            trees += own
        return Fit(_Trees(trees, self.columns), unseen)

    def _tree(self, cells: Floats, targets: Floats, leaf: int) -> Any:
        from sklearn.tree import ExtraTreeRegressor

        width = cells.shape[1]
        tree = ExtraTreeRegressor(
            min_samples_leaf=max(min(leaf, len(cells) // 8), 1, targets.size // _MOST_LEAF_VALUES),
            max_features=min(width, int(4 * width**0.5)),
            random_state=int(self.rng.integers(2**32)),
        )
        with np.errstate(invalid="ignore"):  # It sums all features to look for missing ones.
            return tree.fit(cells, targets).tree_


@dataclass(frozen=True)
class _Trees:
    structures: list[Any]
    columns: Columns

    def __call__(self, features: Array) -> Floats:
        return _mean_of(self.structures, self.columns(features))


def _mean_of(trees: list[Any], cells: Floats) -> Floats:
    total: Any = sum(each.value[each.apply(cells), :, 0] for each in trees)
    mean: Floats = total / len(trees)
    return mean


def mixed(regressors: Sequence[Regressor], targets: Floats, *, rough: bool) -> Fit:
    """The regressors, weighted by their errors on unseen rows. No weight is negative."""
    from scipy.optimize import nnls

    mean = targets.mean(axis=0)
    centred = targets - mean
    fits = [each.fit(centred, rough=rough) for each in regressors]
    sample = slice(None, None, max(targets.size // _MOST_LEAF_VALUES, 1))
    centres: Any = np.array([fit.unseen.mean(axis=0) for fit in fits])
    unseen = [(fit.unseen[sample] - at).ravel() for fit, at in zip(fits, centres, strict=True)]
    shares: Any = nnls(np.array(unseen, dtype=float).T, centred[sample].ravel())[0]
    mix = _Mix([fit.predict for fit in fits], shares, mean - shares @ centres)
    return Fit(mix, mix.offset + np.tensordot(shares, [fit.unseen for fit in fits], axes=1))


@dataclass(frozen=True)
class _Mix:
    parts: Sequence[Predict]
    shares: Floats
    offset: Floats

    def __call__(self, features: Array) -> Floats:
        total = np.tile(self.offset.astype(np.float64), (len(features), 1))
        for share, part in zip(self.shares, self.parts, strict=True):
            if share:
                total += share * part(features)
        return total
