"""A ridge fit on most of many rows, in two steps from what is known of all of them.

Such rows spread nearly as all do, so the axes of all rows, found once, make conjugate gradients
converge at once. A step needs only the rows that are left out, or for many classes their moments.
"""

from collections.abc import Mapping

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.hardware.threads import serial_blas
from geld.learners.base import TrainingSet
from geld.learners.ridge.fits import least_error_penalty, penalties_for

_ROWS_A_COLUMN = 20
"""With fewer, a part spreads too differently."""
_FEWEST_COLUMNS = 128
"""With fewer, solving is as quick."""
_COLUMNS_A_CLASS = 16
_MOST_LEFT = (0.05, 1e-3)
"""Of a class's squared sums, after each step. More is left if the left-out rows are unusual."""
_SKETCH, _SKETCHED_UP_TO = 48, 0.05
_MOST_SPREAD_LEFT_OUT = 0.9


def axes_of(moments: Floats) -> dict[str, Array]:
    """For `shared`, if the number of rows suits the steps."""
    count = moments[0, 0]
    if not _FEWEST_COLUMNS <= len(moments) <= count / _ROWS_A_COLUMN:
        return {}
    scatter = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:]) / count
    with serial_blas():
        spreads, axes = np.linalg.eigh(scatter)
    return {"spreads": np.maximum(spreads, 0), "axes": axes.astype(np.float32)}


def takes_steps(train_set: TrainingSet) -> bool:
    """Whether that is sound, and quicker than solving."""
    if "axes" not in train_set.shared or train_set.sample_weights is not None:
        return False
    return 4 * len(train_set.rows) >= 3 * len(train_set.data)


def _class_sums(train_set: TrainingSet, width: int) -> Floats:
    """A held-out row is not even multiplied by zero, and a dense product is three times slower."""
    from scipy.sparse import csc_array

    sums, rows = np.zeros((train_set.n_classes, width)), np.sort(train_set.rows)
    for block in blocks(len(rows), 2**14):
        own = rows[block]
        features = train_set.data.features[own[0] : own[-1] + 1]
        starts = np.r_[0, np.bincount(own - own[0]).cumsum()]
        marks = np.ones(len(own), np.float32), train_set.data.labels[own], starts
        sums += (csc_array(marks, (train_set.n_classes, len(features))) @ features)[:, :width]
    return sums


class SteppedFit:
    """It computes along those axes, on rows that are centred. Use it only if it `converged`."""

    def __init__(self, train_set: TrainingSet) -> None:
        shared: Mapping[str, Array] = train_set.shared
        self._axes, self._spreads = shared["axes"], shared["spreads"][:, None]
        sums, count = shared["moments"][0], len(train_set.rows)
        features = train_set.data.features
        self._left_out = features[
            np.delete(np.arange(len(features)), train_set.rows), 1 : len(sums)
        ]
        self._middle = (sums[1:] / sums[0]).astype(np.float32)
        self._left_out -= self._middle
        many_classes = _COLUMNS_A_CLASS * train_set.n_classes > len(sums)
        self._moments = self._left_out.T @ self._left_out if many_classes else None
        self._share, self._count = count / len(features), count
        cross = _class_sums(train_set, len(sums))
        self._mean, self._centre = cross[:, 0] / count, cross[:, 1:].sum(axis=0) / count
        self._shift = (self._centre - self._middle).astype(np.float32)
        along = self._turned(cross[:, 1:].T - count * np.outer(self._centre, self._mean))
        self.converged = self._solve(along) and self._keeps_the_spreads(shared["moments"])

    def coefficients(self) -> Floats:
        slopes = self._axes @ self._slopes
        return np.vstack([self._mean - self._centre @ slopes, slopes]).astype(np.float32)

    def leverage(self, rows: Floats) -> Floats:
        """Of these training rows. A random sketch is good enough for all but the large ones."""
        centred = rows[:, 1:] - self._middle
        roots = np.sqrt(1 / (self._spreads + self.penalty / self._share)).astype(np.float32)
        signs = np.random.default_rng(0).choice(
            np.array([-1, 1], np.float32), (len(roots), _SKETCH)
        )
        # Drawn along the axes themselves, it would change with their arbitrary signs.
        of_all = np.square(centred @ (self._axes @ (roots * (self._axes.T @ signs)))).mean(axis=1)
        large = of_all > _SKETCHED_UP_TO
        of_all[large] = np.square(centred[large] @ self._axes * roots.T).sum(axis=1)
        # The other rows shrink with the share, and the row itself does not.
        found: Floats = 1 / self._count + of_all / (self._share + (1 - self._share) * of_all)
        return found

    def _keeps_the_spreads(self, moments: Floats) -> bool:
        """Where the left-out rows make up a column's spread, its signal passes for noise."""
        squares = np.diagonal(moments)[1:] - moments[0, 0] * np.square(self._middle)
        lacking = np.einsum("ij,ij->j", self._left_out, self._left_out)
        return bool((lacking <= _MOST_SPREAD_LEFT_OUT * squares + 1e-6).all())

    def _solve(self, along: Floats) -> bool:
        """Sets the penalty and the slopes, and returns whether the steps left little over."""
        spreads = self._share * self._spreads
        penalties = penalties_for(spreads)
        variation = self._count * float(1 - np.square(self._mean).sum())

        def choose(sums: Floats) -> float:
            return least_error_penalty(penalties, spreads[:, 0], sums, variation, self._count)

        first = along / (spreads + choose(along))
        product = self._scatter(first)
        # What these rows' own scatter adds to the sums would otherwise pass for signal.
        self.penalty = penalty = choose(along + spreads * first - product)
        diagonal, residual = spreads + penalty, along - product - penalty * first
        direction = residual / diagonal
        product = self._scatter(direction) + penalty * direction
        step = (residual * direction).sum(axis=0) / ((direction * product).sum(axis=0) + 1e-300)
        last = residual - step * product
        self._slopes = (first + step * direction + last / diagonal).astype(np.float32)
        # Without the penalty, since misjudged spreads can lead to one that hides any error.
        sums = (spreads * first, residual, last)
        whole, *left = ((each**2 / (spreads + penalties[0])).sum(axis=0) for each in sums)
        return bool((np.array(left) <= np.outer(_MOST_LEFT, whole)).all())

    def _scatter(self, slopes: Floats) -> Floats:
        """The product with the scatter of the training rows."""
        plain = np.ascontiguousarray((self._axes @ slopes.astype(np.float32)).T)
        lacking = self._count * np.outer(plain @ self._shift, self._shift)
        if self._moments is not None:
            lacking += plain @ self._moments
        else:
            for block in blocks(len(self._left_out), 256):
                lacking += plain @ self._left_out[block].T @ self._left_out[block]
        product: Floats = self._spreads * slopes - self._turned(lacking.T)
        return product

    def _turned(self, columns: Floats) -> Floats:
        return (self._axes.T @ columns.astype(np.float32)).astype(np.float64)
