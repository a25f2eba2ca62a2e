"""Ridge regression on one-hot classes, and the logits that its fitted values stand for."""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.errors import GeldError
from geld.base.numeric.ridge import RidgeSolver, Scatter, best_level, gcv_level
from geld.learners.base import TrainingSet
from geld.learners.calibration import Scorer, TrainingRows
from geld.learners.ridge.conjugate_gradients import IterativeFit, can_iterate, class_sums

_CACHED_ROWS = 512
_EXTRA_SMOOTHING = 0.7
"""In levels, so a factor of five. The penalty with the least squared error still fits wrong labels
enough to blur the scores of their neighbours. `gcv_error` smooths more for the same reason."""


def ridge_scorer(training: TrainingRows, moments: Array | None = None, start: int = 0) -> Scorer:
    """The fit on the columns from `start` that `moments` covers, of which the first is all ones."""
    train_set = training.train_set
    if train_set.initial_weights is not None:
        raise GeldError("a ridge fit cannot start from initial weights. Use a neural learner.")
    moments = train_set.shared["moments"] if moments is None else moments
    columns = slice(start, start + len(moments))
    probes = train_set.data.features[training.probe_rows, columns]
    targets, weights = train_set.targets(training.probe_rows), training.weights[training.probes]
    unseen: Floats
    if training.aside is None:
        coefficients, leverage = _fit_with_leverage(training, moments, columns, probes)
        leverage = np.minimum(weights * leverage, 0.999)[:, None]
        unseen = (probes @ coefficients - leverage * targets) / (1 - leverage)
    else:
        whole = _training_moments(train_set, training.weights, moments, columns)
        rows, their_weights = train_set.rows[training.aside], training.weights[training.aside]
        aside = _moments_of_rows(train_set.data.features, rows, columns, their_weights)
        blind = Scatter(whole - aside)
        cross = class_sums(train_set, training.weights * ~training.aside, columns).T

        def on_probes(solver: RidgeSolver) -> Floats:
            return probes @ solver.coefficients(cross)

        def error(level: float) -> float:
            return float(weights @ np.square(targets - on_probes(blind.solver(level))).sum(axis=1))

        solver = blind.solver(best_level(error) + _EXTRA_SMOOTHING)
        unseen = on_probes(solver)
        cross += class_sums(train_set, training.weights * training.aside, columns).T
        coefficients = RidgeSolver(Scatter(whole), solver.penalty).coefficients(cross)

    floor, noise_width = _noise_floor(unseen, targets, training.shares)
    scaled = np.vstack([coefficients[0] - floor, coefficients[1:]]) / noise_width
    return Scorer(_RidgeLogits(scaled, start), np.arcsinh((unseen - floor) / noise_width))


def _fit_with_leverage(
    training: TrainingRows, moments: Array, columns: slice, probes: Floats
) -> tuple[Floats, Floats]:
    """The coefficients, and how much of its own target is in the fitted value of each probe."""
    train_set, weights = training.train_set, training.weights
    if columns.start == 0 and can_iterate(train_set) and (fit := IterativeFit(train_set)).converged:
        return fit.coefficients(), fit.leverage(probes)
    scatter = Scatter(_training_moments(train_set, weights, moments, columns))
    cross = class_sums(train_set, weights, columns).T
    variation = float(weights.sum() - cross[0] @ cross[0] / scatter.count)
    solver = scatter.solver(gcv_level(scatter, cross, variation, int(np.count_nonzero(weights))))
    return solver.coefficients(cross), solver.leverage(probes)


def _training_moments(
    train_set: TrainingSet, weights: Floats, moments: Array, columns: slice
) -> Floats:
    """X'X of the weighted training rows. Taking a few rows out is quicker than adding the rest."""
    of_all = np.bincount(train_set.rows, weights, len(train_set.data))
    left_out = np.flatnonzero(of_all == 0)
    if of_all.max() == 1 and len(left_out) < len(train_set.rows):
        return moments - _moments_of_rows(train_set.data.features, left_out, columns)
    return _moments_of_rows(train_set.data.features, train_set.rows, columns, weights)


def _moments_of_rows(
    features: Array, rows: Integers, columns: slice, weights: Floats | None = None
) -> Floats:
    total = np.zeros((columns.stop - columns.start,) * 2)
    for block in blocks(len(rows), 2048):
        values = features[rows[block], columns]
        if weights is not None:
            values *= np.sqrt(weights[block, None], dtype=np.float32)
        total += values.T @ values
    return total


@dataclass(frozen=True)
class _RidgeLogits:
    coefficients: Floats
    start: int

    def __call__(self, features: Array) -> Floats:
        width, n_classes = self.coefficients.shape
        rows = features[:, self.start : self.start + width]
        values = np.empty((n_classes, len(features)), dtype=np.float32)
        for block in blocks(len(features), _CACHED_ROWS):
            np.matmul(self.coefficients.T, rows[block].T, out=values[:, block])
        return _arcsinh(values.T)


def _arcsinh(values: Floats) -> Floats:
    """Computes arcsinh in place through `log`, which NumPy vectorises on far more processors."""
    sizes = np.square(values)
    sizes += 1
    np.sqrt(sizes, out=sizes)
    sizes += np.abs(values)
    return np.copysign(np.log(sizes, out=sizes), values, out=values)


def _noise_floor(unseen: Floats, targets: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Each class's usual score on rows of other classes, and the width of the noise around it.

    A ridge score estimates a probability, so a logit is its logarithm where it stands clear of
    that noise. Within the noise it may be negative, and the inverse hyperbolic sine is linear.
    """
    others = targets < 0.5
    ordered = np.sort(np.where(others, unseen, np.inf), axis=0)
    floor = np.where(others.any(axis=0), ordered[others.sum(axis=0) // 2, range(len(shares))], 0)
    deviations = np.sqrt(shares * (1 - shares))
    distances = np.abs(unseen - floor) / deviations
    width = max(5 * np.median(distances), 0.1 * distances.mean(), 1e-3)
    return floor.astype(np.float32), (width * deviations).astype(np.float32)
