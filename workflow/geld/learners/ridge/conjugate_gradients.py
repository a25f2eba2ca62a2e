"""A short cut for a ridge fit on most of many rows: two steps of conjugate gradients.

Such rows scatter nearly as all rows do, so the spectrum of all rows, found once, is so good a
preconditioner that the steps converge at once. It pays for its place beside the exact solver: on
50,000 CIFAR-10 embeddings a fold's fit takes 0.06 processor-seconds with it, and 0.24 without.
"""

from collections.abc import Mapping

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.hardware.threads import serial_blas
from geld.base.numeric.ridge import LEVELS, LEVELS_A_DECADE, Scatter, gcv_error
from geld.learners.base import TrainingSet

_ROWS_A_COLUMN = 20
"""With fewer rows for each column, a fold scatters too differently from the whole."""
_FEWEST_COLUMNS = 128
"""With fewer columns, the exact solver is as quick."""
_COLUMNS_A_CLASS = 16
_MOST_RESIDUAL = (0.05, 1e-3)
"""The relative squared residual that each step may leave. Unusual held-out rows leave more."""
_SKETCH, _SKETCHED_UP_TO = 48, 0.05
_MOST_VARIANCE_LEFT_OUT = 0.9


def shared_spectrum(moments: Floats) -> dict[str, Array]:
    """The arrays that `IterativeFit` needs, or none if the shape of the data does not suit it."""
    if not _FEWEST_COLUMNS <= len(moments) <= moments[0, 0] / _ROWS_A_COLUMN:
        return {}
    with serial_blas():
        eigenvalues, axes = np.linalg.eigh(Scatter(moments).matrix)
    return {"eigenvalues": np.maximum(eigenvalues, 0), "axes": axes.astype(np.float32)}


def can_iterate(train_set: TrainingSet) -> bool:
    """Whether `IterativeFit` applies to these rows, and is quicker than the exact solver."""
    if "axes" not in train_set.shared or train_set.sample_weights is not None:
        return False
    return 4 * len(train_set.rows) >= 3 * len(train_set.data)


def class_sums(train_set: TrainingSet, weights: Floats, columns: slice) -> Floats:
    """The weighted sum of each class's training rows, which is Y'X for one-hot targets.

    It is never found by subtraction, so no held-out label enters even as a rounding error.
    """
    features, labels = train_set.data.features, train_set.data.labels[train_set.rows]
    order = np.argsort(labels.astype(np.min_scalar_type(train_set.n_classes)), kind="stable")
    order = order[weights[order] > 0]
    rows, labels, weights = train_set.rows[order], labels[order], weights[order]
    sums = np.zeros((train_set.n_classes, columns.stop - columns.start))
    # In the order of the labels, a block meets few classes.
    for block in blocks(len(rows), 256):
        present = np.arange(int(labels[block][0]), int(labels[block][-1]) + 1)
        targets = np.equal.outer(present, labels[block]) * weights[block]
        sums[present] += targets.astype(np.float32) @ features[rows[block], columns]
    return sums


class IterativeFit:
    """A fit that computes along the shared axes. Use it only if it has `converged`."""

    def __init__(self, train_set: TrainingSet) -> None:
        shared: Mapping[str, Array] = train_set.shared
        self._axes, self._eigenvalues = shared["axes"], shared["eigenvalues"][:, None]
        sums, count = shared["moments"][0], len(train_set.rows)
        features = train_set.data.features
        held_out = np.delete(np.arange(len(features)), train_set.rows)
        self._left_out = features[held_out, 1 : len(sums)]
        self._overall_centre = (sums[1:] / sums[0]).astype(np.float32)
        self._left_out -= self._overall_centre
        many_classes = _COLUMNS_A_CLASS * train_set.n_classes > len(sums)
        self._moments = self._left_out.T @ self._left_out if many_classes else None
        self._share, self._count = count / len(features), count
        cross = class_sums(train_set, np.ones(count), slice(0, len(sums)))
        self._mean, self._centre = cross[:, 0] / count, cross[:, 1:].sum(axis=0) / count
        self._shift = (self._centre - self._overall_centre).astype(np.float32)
        rotated_cross = self._rotated(cross[:, 1:].T - count * np.outer(self._centre, self._mean))
        self.converged = self._solve(rotated_cross) and self._keeps_the_variances(shared["moments"])

    def coefficients(self) -> Floats:
        slopes = self._axes @ self._slopes
        return np.vstack([self._mean - self._centre @ slopes, slopes]).astype(np.float32)

    def leverage(self, rows: Floats) -> Floats:
        """The leverage of these training rows. A random sketch estimates all but the large ones."""
        centred = rows[:, 1:] - self._overall_centre
        roots = np.sqrt(1 / (self._eigenvalues + self.penalty / self._share)).astype(np.float32)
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

    def _keeps_the_variances(self, moments: Floats) -> bool:
        """False if held-out rows carry a column's variance: its signal would pass for noise."""
        squares = np.diagonal(moments)[1:] - moments[0, 0] * np.square(self._overall_centre)
        lacking = np.einsum("ij,ij->j", self._left_out, self._left_out)
        return bool((lacking <= _MOST_VARIANCE_LEFT_OUT * squares + 1e-6).all())

    def _solve(self, rotated_cross: Floats) -> bool:
        """Sets the penalty and the slopes, and returns whether the steps left little over."""
        eigenvalues = self._share * self._eigenvalues
        variation = self._count * float(1 - np.square(self._mean).sum())

        def choose(sums: Floats) -> float:
            return _gcv_penalty(eigenvalues[:, 0], sums, variation, self._count)

        first = rotated_cross / (eigenvalues + choose(rotated_cross))
        product = self._scatter(first)
        # What these rows' own scatter adds to the sums would otherwise pass for signal.
        self.penalty = penalty = choose(rotated_cross + eigenvalues * first - product)
        diagonal, residual = eigenvalues + penalty, rotated_cross - product - penalty * first
        direction = residual / diagonal
        product = self._scatter(direction) + penalty * direction
        step = (residual * direction).sum(axis=0) / ((direction * product).sum(axis=0) + 1e-300)
        last = residual - step * product
        self._slopes = (first + step * direction + last / diagonal).astype(np.float32)
        # Without the penalty, since wrong eigenvalues can lead to one that hides any error.
        least = _candidate_penalties(eigenvalues)[0]
        sums = (eigenvalues * first, residual, last)
        whole, *left = ((each**2 / (eigenvalues + least)).sum(axis=0) for each in sums)
        return bool((np.array(left) <= np.outer(_MOST_RESIDUAL, whole)).all())

    def _scatter(self, slopes: Floats) -> Floats:
        """Multiplies by the training rows' scatter matrix, as that of all rows less the others'."""
        plain = np.ascontiguousarray((self._axes @ slopes.astype(np.float32)).T)
        lacking = self._count * np.outer(plain @ self._shift, self._shift)
        if self._moments is not None:
            lacking += plain @ self._moments
        else:
            for block in blocks(len(self._left_out), 256):
                lacking += plain @ self._left_out[block].T @ self._left_out[block]
        product: Floats = self._eigenvalues * slopes - self._rotated(lacking.T)
        return product

    def _rotated(self, columns: Floats) -> Floats:
        return (self._axes.T @ columns.astype(np.float32)).astype(np.float64)


def _candidate_penalties(eigenvalues: Floats) -> Floats:
    count = LEVELS_A_DECADE * (LEVELS[1] - LEVELS[0]) + 1
    return max(float(eigenvalues.mean()), 1e-6) * np.logspace(*LEVELS, count)


def _gcv_penalty(
    eigenvalues: Floats, rotated_cross: Floats, variation: float, n_rows: int
) -> float:
    """As `gcv_level`, but along the axes every penalty's error is a short sum."""
    penalties = _candidate_penalties(eigenvalues)
    damping = 1 / (eigenvalues + penalties[:, None])
    explained = (damping * (2 - eigenvalues * damping)) @ np.square(rotated_cross).sum(axis=1)
    errors = gcv_error(variation - explained, damping @ eigenvalues, n_rows)
    return float(penalties[errors.argmin()])
