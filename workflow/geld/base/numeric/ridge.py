"""The ridge solver of every task, and the search for its penalty.

It works on sums over the rows of a design whose first column is all ones. `moments` is the sum of
the rows' outer products, X'X, and `cross` the sum of their products with the targets, X'Y. The
intercept is not penalised.

The handful of Cholesky factors that a search needs take a third of the time of the one
eigendecomposition that would give every penalty's fit.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.hardware.threads import in_parallel

LEVELS = (-3, 4)
"""The range of a penalty's level, which is its decimal logarithm in units of the mean eigenvalue.
So the scale of the features does not matter."""
LEVELS_A_DECADE = 4
_BAND = 64
_MOST_EXACT_COLUMNS, _SKETCH = 128, 32


def moments_of(design: Array) -> Floats:
    """X'X of all rows, from which each fit subtracts the rows that it holds out."""
    total = np.zeros((design.shape[1], design.shape[1]))
    for part in in_parallel(lambda b: design[b].T @ design[b], blocks(len(design), 2048)):
        total += part
    return total


class Scatter:
    """The centred moments of some rows, which any number of targets and penalties share."""

    def __init__(self, moments: Floats) -> None:
        self.count = float(moments[0, 0])
        """The total weight of the rows."""
        self.centre: Floats = moments[0, 1:] / self.count
        self.matrix: Floats = moments[1:, 1:] - np.outer(moments[0, 1:], self.centre)
        self._solvers: dict[float, RidgeSolver] = {}

    def centred(self, cross: Floats) -> Floats:
        return cross[1:] - np.outer(self.centre, cross[0])

    def solver(self, level: float) -> "RidgeSolver":
        """The solver for a penalty of that level. It is kept for further targets."""
        if level not in self._solvers:
            variances = self.matrix.diagonal()
            # The floor is the rounding error of single-precision sums.
            unit = max(np.abs(variances).sum() / max(len(variances), 1), 1e-7 * self.count)
            self._solvers[level] = RidgeSolver(self, unit * 10**level)
        return self._solvers[level]


class RidgeSolver:
    """The fits with one penalty."""

    def __init__(self, scatter: Scatter, penalty: float) -> None:
        self._count, self._centre = scatter.count, scatter.centre
        lower, self.penalty = _factor(scatter.matrix, penalty)
        self._lower = lower.astype(np.float32)
        self._bands = [
            (band, np.linalg.inv(lower[band, band]).astype(np.float32))
            for band in blocks(len(lower), _BAND)
        ]

    def coefficients(self, cross: Floats) -> Floats:
        """A row for each column of the design, so the intercepts come first."""
        slopes = self._backward(self._forward(cross[1:] - np.outer(self._centre, cross[0])))
        return np.vstack([cross[0] / self._count - self._centre @ slopes, slopes], dtype=np.float32)

    def leverage(self, rows: Floats) -> Floats:
        """How much of its own target is in the fitted value of each of these training rows."""
        whitened = self._forward((rows[:, 1:] - self._centre.astype(np.float32)).T)
        leverage: Floats = 1 / self._count + np.einsum("kn,kn->n", whitened, whitened)
        return leverage

    def freedom(self) -> float:
        """The slopes' degrees of freedom. For many columns it is Hutchinson's estimate."""
        width = len(self._lower)
        probes: Floats = np.eye(width)
        if width > _MOST_EXACT_COLUMNS:
            probes = np.random.default_rng(0).choice([-1, 1], (width, _SKETCH)) / _SKETCH**0.5
        return width - self.penalty * float(np.square(self._forward(probes), dtype=float).sum())

    def _forward(self, values: Floats) -> Floats:
        """Solves with the factor. SciPy's routine would keep other threads from running."""
        solved = np.array(values, dtype=np.float32, order="C")
        for band, inverse in self._bands:
            known = self._lower[band, : band.start] @ solved[: band.start]
            solved[band] = inverse @ (solved[band] - known)
        return solved

    def _backward(self, values: Floats) -> Floats:
        """Solves with the factor's transpose, in place."""
        for band, inverse in reversed(self._bands):
            known = self._lower[band.stop :, band].T @ values[band.stop :]
            values[band] = inverse.T @ (values[band] - known)
        return values


def _factor(matrix: Floats, penalty: float) -> tuple[Floats, float]:
    """The Cholesky factor, and the penalty, which is raised if it drowns in rounding errors."""
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += penalty
    try:
        return np.linalg.cholesky(shifted), penalty
    except np.linalg.LinAlgError:
        if not np.isfinite(shifted).all():
            raise
        return _factor(matrix, 10 * penalty)


def best_level(error: Callable[[float], float], levels: tuple[int, int] = LEVELS) -> float:
    """Goes downhill by whole decades, and then to the lowest point of a parabola."""
    error, level = cache(error), 0
    step = 1 if error(1) < error(0) else -1
    while levels[0] <= level + step <= levels[1] and error(level + step) < error(level):
        level += step
    if level in levels:
        return level
    # Errors rise steeply with too high a penalty, which would push the parabola too far down.
    tried = [level - 1, level, level + 0.5, level + 1]
    tried = tried[1:] if error(level + 0.5) < error(level) else tried[:3]
    curvature, slope, _ = np.polyfit(tried, [error(each) - error(level) for each in tried], 2)
    lowest = np.clip(-slope / (2 * curvature), tried[0], tried[2]) if curvature > 0 else level
    return round(LEVELS_A_DECADE * lowest) / LEVELS_A_DECADE


def gcv_error(residual: Floats | float, freedom: Floats | float, n_rows: int) -> Floats:
    """The logarithm of generalised cross-validation's error, which takes rows to be unrelated.

    Counting each degree of freedom more than once keeps a fit from interpolating a small sample.
    A fit that has no rows to spare gets a large error, which falls towards the higher penalties.
    """
    spare = n_rows - 1 - 1.4 * np.asarray(freedom)
    error = np.log(np.maximum(residual, 1e-6) / np.maximum(spare, 1e-3) ** 2)
    errors: Floats = np.where(spare > 0, error, 1e3 - spare)
    return errors


def gcv_level(scatter: Scatter, cross: Floats, variation: float, n_rows: int) -> float:
    """The best level by `gcv_error`. `variation` is the targets' centred sum of squares."""
    centred = scatter.centred(cross)

    def error(level: float) -> float:
        solver = scatter.solver(level)
        slopes = solver.coefficients(cross)[1:]
        explained = float(np.vdot(slopes, centred + solver.penalty * slopes))
        return float(gcv_error(variation - explained, solver.freedom(), n_rows))

    return best_level(error)
