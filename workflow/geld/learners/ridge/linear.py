"""Ridge regression on the classes, which is a solve and not a descent, and so cheap to repeat."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.errors import GeldError
from geld.base.hardware.threads import for_each, in_parallel, serial_blas
from geld.base.numeric.scaling import mean_and_scale
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.calibration import Scorer, TrainingRows, calibrate
from geld.learners.ridge.fits import Fits
from geld.learners.ridge.steps import SteppedFit, axes_of, takes_steps

_BLOCK = 2048
_CACHED_ROWS = 512
_MOST_COLUMNS = 1024
_MOST_DEVIATIONS = 6


class Linear(Learner):
    """Ridge regression on standardised features, with the penalty chosen by each fit.

    Of more than 1,024 features it keeps that many leading directions.
    """

    kind: Literal["linear"] = "linear"

    precomputes = thread_safe = True

    def precompute(self, features: Array, rng: np.random.Generator) -> dict[str, Array]:
        shared = standardisation(features)
        if features[0].size > _MOST_COLUMNS:
            with serial_blas():
                shared["directions"] = _leading_directions(features, shared, rng)
        design = self.transform(features, shared)
        moments = all_moments(design)
        return {**shared, "features": design, "moments": moments, **axes_of(moments)}

    def transform(self, features: Array, shared: Mapping[str, Array], terms: Any = None) -> Array:
        directions = shared.get("directions")
        width = features[0].size if directions is None else directions.shape[1]
        design = np.empty((len(features), width + 1), dtype=np.float32)

        def fill(block: slice) -> None:
            values = standardised(features[block], shared)
            design[block, 0] = 1
            design[block, 1:] = values if directions is None else values @ directions

        for_each(fill, blocks(len(features), _BLOCK))
        return design

    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        training = TrainingRows.of(train_set, rng)
        return calibrate(training, [ridge_scorer(training)])


def standardisation(features: Array) -> dict[str, Array]:
    mean, scale = mean_and_scale(features, np.arange(len(features)))
    return {"mean": mean, "scale": scale}


def standardised(features: Array, shared: Mapping[str, Array]) -> Floats:
    """Flat rows in deviations, clipped so that one wild value cannot decide a row's class."""
    with np.errstate(over="ignore"):
        values: Floats = np.subtract(features, shared["mean"], dtype=np.float32)
    values /= shared["scale"]
    np.clip(values, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=values)
    return values.reshape(len(values), -1)


def _leading_directions(
    features: Array, shared: Mapping[str, Array], rng: np.random.Generator
) -> Floats:
    """Two steps of the power method on a sample of rows."""
    sample = standardised(features[np.sort(rng.permutation(len(features))[:4096])], shared)
    directions = sample[rng.permutation(len(sample))[:_MOST_COLUMNS]].T
    for _ in range(2):
        directions = np.linalg.qr(sample.T @ (sample @ directions)).Q
    return directions


def all_moments(design: Array) -> Floats:
    """The sum of the outer products of all rows, from which each fit subtracts those it lacks."""
    total = np.zeros((design.shape[1], design.shape[1]))
    for part in in_parallel(lambda b: design[b].T @ design[b], blocks(len(design), _BLOCK)):
        total += part
    return total


def ridge_scorer(training: TrainingRows, moments: Array | None = None, start: int = 0) -> Scorer:
    """The fit on the columns from `start` that `moments` covers, of which the first is all ones."""
    train_set = training.train_set
    if train_set.initial_weights is not None:
        raise GeldError("a ridge fit cannot start from initial weights. Use a neural learner.")
    moments = train_set.shared["moments"] if moments is None else moments
    columns = slice(start, start + len(moments))
    probes = train_set.data.features[training.probe_rows, columns]
    targets, weights = train_set.targets(training.probe_rows), training.weights[training.probes]
    if training.aside is None:
        coefficients, leverage = _with_leverage(training, moments, columns, probes)
        leverage = np.minimum(weights * leverage, 0.999)[:, None]
        unseen = (probes @ coefficients - leverage * targets) / (1 - leverage)
    else:
        blind = Fits(train_set, training.weights * ~training.aside, moments, columns)
        penalty = blind.best_penalty(probes, targets, weights)
        coefficients = Fits(train_set, training.weights, moments, columns).coefficients(penalty)
        unseen = probes @ blind.coefficients(penalty)

    floor, width_of_noise = _background(unseen, targets, training.shares)
    scaled = np.vstack([coefficients[0] - floor, coefficients[1:]]) / width_of_noise
    return Scorer(_Ridge(scaled, start), np.arcsinh((unseen - floor) / width_of_noise))


def _with_leverage(
    training: TrainingRows, moments: Array, columns: slice, probes: Floats
) -> tuple[Floats, Floats]:
    """The coefficients, and how much of its own target is in the fit of each probe."""
    stepping = columns.start == 0 and takes_steps(training.train_set)
    if stepping and (fit := SteppedFit(training.train_set)).converged:
        return fit.coefficients(), fit.leverage(probes)
    fits = Fits(training.train_set, training.weights, moments, columns)
    penalty = fits.cross_validated_penalty()
    return fits.coefficients(penalty), fits.leverage(probes, penalty)


@dataclass(frozen=True)
class _Ridge:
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
    """In place. NumPy's own uses vector instructions on few processors, and its `log` on all."""
    sizes = np.square(values)
    sizes += 1
    np.sqrt(sizes, out=sizes)
    sizes += np.abs(values)
    return np.copysign(np.log(sizes, out=sizes), values, out=values)


def _background(unseen: Floats, targets: Floats, shares: Floats) -> tuple[Floats, Floats]:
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
