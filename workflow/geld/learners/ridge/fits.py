"""The ridge fits of all penalties at once, from sums over the rows."""

from collections.abc import Iterator

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.learners.base import TrainingSet


def penalties_for(spreads: Floats) -> Floats:
    return max(float(spreads.mean()), 1e-6) * np.logspace(-3, 4, 29)


def least_error_penalty(
    penalties: Floats, spreads: Floats, along: Floats, variation: float, n_rows: int
) -> float:
    """By generalised cross-validation, which takes rows to be unrelated."""
    damping = 1 / (spreads + penalties[:, None])
    explained = (damping * (2 - spreads * damping)) @ np.square(along).sum(axis=1)
    # Counting each degree of freedom more than once keeps it from interpolating small samples.
    freedom = np.maximum(n_rows - 1 - 1.4 * damping @ spreads, 1e-3)
    errors = np.maximum(variation - explained, 1e-6) / freedom**2
    return float(penalties[errors.argmin()])


class Fits:
    def __init__(
        self, train_set: TrainingSet, weights: Floats, moments: Array, columns: slice
    ) -> None:
        """`weights` are those of `train_set.rows`, and `moments` sums over all rows."""
        self._train_set, self._columns = train_set, columns
        second, cross = self._second(weights, moments), self._class_sums(weights)
        self._count = count = second[0, 0]
        self._centre, self._mean = second[0, 1:] / count, cross[0] / count
        scatter = second[1:, 1:] - count * np.outer(self._centre, self._centre)
        spreads, self._axes = np.linalg.eigh(scatter)
        self._spreads = np.maximum(spreads, 0)
        self._along = self._axes.T @ (cross[1:] - count * np.outer(self._centre, self._mean))
        self._variation = float(weights.sum()) - count * self._mean @ self._mean
        self._n_rows = int(np.count_nonzero(weights))
        self._penalties = penalties_for(self._spreads)

    def coefficients(self, penalty: float) -> Floats:
        slopes = self._axes @ (self._along * (1 / (self._spreads + penalty))[:, None])
        return np.vstack([self._mean - self._centre @ slopes, slopes]).astype(np.float32)

    def leverage(self, rows: Floats, penalty: float) -> Floats:
        """How much of its own target is in the fit of each of these training rows."""
        squares = np.square(self._turned(rows))
        found: Floats = 1 / self._count + squares @ (1 / (self._spreads + penalty)).astype("f4")
        return found

    def cross_validated_penalty(self) -> float:
        sums = (self._spreads, self._along, self._variation, self._n_rows)
        return least_error_penalty(self._penalties, *sums)

    def best_penalty(self, rows: Floats, targets: Floats, weights: Floats) -> float:
        """That of least squared error on rows that the fit has not seen."""
        turned, residuals = self._turned(rows), targets - self._mean

        def error(penalty: float) -> float:
            slopes = (self._along / (self._spreads + penalty)[:, None]).astype(np.float32)
            return float(weights @ np.square(residuals - turned @ slopes).sum(axis=1))

        return float(min(self._penalties, key=error))

    def _turned(self, rows: Floats) -> Floats:
        turned: Floats = (rows[:, 1:] - self._centre.astype("f4")) @ self._axes.astype("f4")
        return turned

    def _second(self, weights: Floats, moments: Array) -> Floats:
        """The weighted sum of the rows' outer products. Taking some out beats adding the rest."""
        of_all = np.bincount(self._train_set.rows, weights, len(self._train_set.data))
        left_out = np.flatnonzero(of_all == 0)
        subtract = of_all.max() == 1 and len(left_out) < len(self._train_set.rows)
        total = np.zeros(moments.shape)
        for block, values in self._gathered(left_out if subtract else self._train_set.rows, 2048):
            if not subtract:
                values *= np.sqrt(weights[block, None])
            total += values.T @ values
        return moments - total if subtract else total

    def _class_sums(self, weights: Floats) -> Floats:
        """The products with one-hot targets. In the order of labels, a block meets few classes.

        These are never found by subtraction, so no held-out label enters even as a rounding error.
        """
        train_set = self._train_set
        labels = train_set.data.labels[train_set.rows]
        order = np.argsort(labels.astype(np.min_scalar_type(train_set.n_classes)), kind="stable")
        rows, labels, weights = train_set.rows[order], labels[order], weights[order]
        sums = np.zeros((train_set.n_classes, self._columns.stop - self._columns.start))
        for block, values in self._gathered(rows, 512):
            present = np.arange(int(labels[block][0]), int(labels[block][-1]) + 1)
            targets = np.equal.outer(present, labels[block]) * weights[block]
            sums[present] += targets.astype(np.float32) @ values
        return sums.T

    def _gathered(self, rows: Integers, size: int) -> Iterator[tuple[slice, Floats]]:
        """These rows of the columns, a block at a time in the same memory, which stays cached."""
        features = self._train_set.data.features
        room = np.empty((size, features.shape[1]), dtype=features.dtype)
        for block in blocks(len(rows), size):
            # In its default mode, `take` would go through a copy.
            values = features.take(rows[block], 0, room[: len(rows[block])], mode="clip")
            yield block, values[:, self._columns]
