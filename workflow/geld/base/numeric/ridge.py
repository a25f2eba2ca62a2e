"""The ridge solver of every task. One eigendecomposition gives the fits of all penalties.

It works on sums over the rows of a design whose first column is all ones. `moments` is the sum of
the rows' outer products, X'X, and `cross` the sum of their products with the targets, X'Y. The
intercept is not penalised.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.hardware.threads import in_parallel


def moments_of(design: Array) -> Floats:
    """X'X of all rows, from which each fit subtracts the rows that it holds out."""
    total = np.zeros((design.shape[1], design.shape[1]))
    for part in in_parallel(lambda b: design[b].T @ design[b], blocks(len(design), 2048)):
        total += part
    return total


@dataclass(frozen=True)
class Spectrum:
    """The eigendecomposition of some rows' scatter matrix, which any number of targets share."""

    count: float
    """The total weight of the rows."""
    centre: Floats
    eigenvalues: Floats
    axes: Floats

    @classmethod
    def of(cls, moments: Floats) -> Self:
        count, centre = moments[0, 0], moments[0, 1:] / moments[0, 0]
        eigenvalues, axes = np.linalg.eigh(moments[1:, 1:] - count * np.outer(centre, centre))
        return cls(count, centre, np.maximum(eigenvalues, 0), axes)

    def rotated(self, rows: Floats) -> Floats:
        """The coordinates of these rows of the design along the axes."""
        rotated: Floats = (rows[:, 1:] - self.centre.astype("f4")) @ self.axes.astype("f4")
        return rotated

    def leverage(self, rows: Floats, penalty: float) -> Floats:
        """How much of its own target is in the fitted value of each of these training rows."""
        damping = (1 / (self.eigenvalues + penalty)).astype(np.float32)
        leverage: Floats = 1 / self.count + np.square(self.rotated(rows)) @ damping
        return leverage


class RidgePath:
    """The fits to one matrix of targets, for any penalty."""

    def __init__(self, spectrum: Spectrum, cross: Floats) -> None:
        self.spectrum, self.mean = spectrum, cross[0] / spectrum.count
        self.rotated_cross = spectrum.axes.T @ (cross[1:] - np.outer(spectrum.centre, cross[0]))

    def coefficients(self, penalty: float) -> Floats:
        """A row for each column of the design, so the intercepts come first."""
        slopes = self.spectrum.axes @ self._rotated_slopes(penalty)
        return np.vstack([self.mean - self.spectrum.centre @ slopes, slopes])

    def best_penalty(self, rows: Floats, targets: Floats, weights: Floats) -> float:
        """The penalty with the least squared error on rows that the fit has not seen."""
        rotated, residuals = self.spectrum.rotated(rows), targets - self.mean

        def error(penalty: float) -> float:
            slopes = self._rotated_slopes(penalty).astype(np.float32)
            return float(weights @ np.square(residuals - rotated @ slopes).sum(axis=1))

        return float(min(candidate_penalties(self.spectrum.eigenvalues), key=error))

    def _rotated_slopes(self, penalty: float) -> Floats:
        return self.rotated_cross / (self.spectrum.eigenvalues + penalty)[:, None]


def penalty_unit(eigenvalues: Floats) -> float:
    """Penalties are multiples of this, so that the scale of the features does not matter."""
    return max(float(eigenvalues.mean()), 1e-6)


def candidate_penalties(eigenvalues: Floats) -> Floats:
    return penalty_unit(eigenvalues) * np.logspace(-3, 4, 29)


def gcv_penalty(eigenvalues: Floats, rotated_cross: Floats, variation: float, n_rows: int) -> float:
    """The best penalty by generalised cross-validation, which takes rows to be unrelated.

    `variation` is the targets' sum of squares around their mean.
    """
    penalties = candidate_penalties(eigenvalues)
    damping = 1 / (eigenvalues + penalties[:, None])
    explained = (damping * (2 - eigenvalues * damping)) @ np.square(rotated_cross).sum(axis=1)
    # Counting each degree of freedom more than once keeps it from interpolating small samples.
    freedom = np.maximum(n_rows - 1 - 1.4 * damping @ eigenvalues, 1e-3)
    errors = np.maximum(variation - explained, 1e-6) / freedom**2
    return float(penalties[errors.argmin()])
