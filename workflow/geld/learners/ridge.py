"""Ridge regression on the classes, which is a solve and not a descent, and so cheap to repeat."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.errors import GeldError
from geld.base.parallel import for_each, in_parallel
from geld.base.scaling import mean_and_scale
from geld.learners.base import Learner, Model, Task
from geld.learners.calibration import Scorer, TrainingRows, calibrate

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
            shared["directions"] = _leading_directions(features, shared, rng)
        design = self.transform(features, shared)
        return {**shared, "features": design, "moments": all_moments(design)}

    def transform(self, features: Array, shared: Mapping[str, Array]) -> Array:
        directions = shared.get("directions")
        width = features[0].size if directions is None else directions.shape[1]
        design = np.ones((len(features), width + 1), dtype=np.float32)

        def fill(block: slice) -> None:
            values = standardised(features[block], shared)
            design[block, 1:] = values if directions is None else values @ directions

        for_each(fill, blocks(len(features), _BLOCK))
        return design

    def fit(self, task: Task, rng: np.random.Generator) -> Model:
        training = TrainingRows.of(task, rng)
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


def ridge_scorer(training: TrainingRows) -> Scorer:
    """The fit on the columns that `shared["moments"]` covers, of which the first is all ones."""
    task = training.task
    if task.initial_weights is not None:
        raise GeldError("a ridge fit cannot start from initial weights. Use a neural learner.")
    width = len(task.shared["moments"])
    design = task.data.features[:, :width]
    second, cross, squares = _sums(training, design)
    count = second[0, 0]
    centre, mean_target = second[0, 1:] / count, cross[0] / count
    scatter = second[1:, 1:] - count * np.outer(centre, centre)
    spreads, axes = np.linalg.eigh(scatter)
    spreads = np.maximum(spreads, 0)
    along = axes.T @ (cross[1:] - count * np.outer(centre, mean_target))
    variation = squares - count * mean_target @ mean_target
    n_rows = int(np.count_nonzero(training.weights))
    damping = 1 / (spreads + _penalty(spreads, along, variation, n_rows))
    slopes = axes @ (along * damping[:, None])
    coefficients = np.vstack([mean_target - centre @ slopes, slopes]).astype(np.float32)

    probes, targets = design[training.probe_rows], task.targets(training.probe_rows)
    whitened = (probes[:, 1:] - centre.astype(np.float32)) @ axes.astype(np.float32)
    distances = np.square(whitened, out=whitened) @ damping.astype(np.float32)
    leverage = training.weights[training.probes] * (1 / count + distances)
    leverage = np.minimum(leverage, 0.999)[:, None]
    unseen = (probes @ coefficients - leverage * targets) / (1 - leverage)

    floor, width_of_noise = _background(unseen, targets, training.shares)
    scaled = np.vstack([coefficients[0] - floor, coefficients[1:]]) / width_of_noise
    return Scorer(_Ridge(scaled), np.arcsinh((unseen - floor) / width_of_noise))


@dataclass(frozen=True)
class _Ridge:
    coefficients: Floats

    def __call__(self, features: Array) -> Floats:
        width, n_classes = self.coefficients.shape
        values = np.empty((n_classes, len(features)), dtype=np.float32)
        for block in blocks(len(features), _CACHED_ROWS):
            np.matmul(self.coefficients.T, features[block, :width].T, out=values[:, block])
        return _arcsinh(values.T)


def _arcsinh(values: Floats) -> Floats:
    """In place. NumPy's own uses vector instructions on few processors, and its `log` on all."""
    sizes = np.square(values)
    sizes += 1
    np.sqrt(sizes, out=sizes)
    sizes += np.abs(values)
    return np.copysign(np.log(sizes, out=sizes), values, out=values)


def _sums(training: TrainingRows, design: Array) -> tuple[Floats, Floats, float]:
    """The products of features with features, features with targets and targets with targets."""
    task = training.task
    weights = np.bincount(task.rows, training.weights, len(design))
    left_out = np.flatnonzero(weights == 0)
    if weights.max() == 1 and len(left_out) < len(task.rows):
        second = task.shared["moments"] - _moments(task, left_out)
    else:
        second = _moments(task, task.rows, training.weights)
    return second, _class_sums(training), float(training.weights.sum())


def _gathered(task: Task, rows: Integers, size: int) -> Iterator[tuple[slice, Floats]]:
    """These rows of the fit's columns, a block at a time in the same memory, which stays cached."""
    features = task.data.features
    room = np.empty((size, features.shape[1]), dtype=features.dtype)
    for block in blocks(len(rows), size):
        # In its default mode, `take` would go through a copy.
        values = features.take(rows[block], 0, room[: len(rows[block])], mode="clip")
        yield block, values[:, : len(task.shared["moments"])]


def _moments(task: Task, rows: Integers, weights: Floats | None = None) -> Floats:
    """The weighted sum of the outer products of these rows."""
    total = np.zeros(task.shared["moments"].shape)
    for block, values in _gathered(task, rows, _BLOCK):
        if weights is not None:
            values *= np.sqrt(weights[block, None])
        total += values.T @ values
    return total


def _class_sums(training: TrainingRows) -> Floats:
    """The products with one-hot targets. In the order of the labels, a block meets few classes."""
    task = training.task
    labels = task.data.labels[task.rows]
    order = np.argsort(labels.astype(np.min_scalar_type(task.n_classes)), kind="stable")
    rows, labels, weights = task.rows[order], labels[order], training.weights[order]
    sums = np.zeros((task.n_classes, len(task.shared["moments"])))
    for block, values in _gathered(task, rows, _CACHED_ROWS):
        present = np.arange(int(labels[block][0]), int(labels[block][-1]) + 1)
        targets = np.equal.outer(present, labels[block]) * weights[block]
        sums[present] += targets.astype(np.float32) @ values
    return sums.T


def _penalty(spreads: Floats, along: Floats, variation: float, n_rows: int) -> float:
    """The penalty of least generalised cross-validation error."""
    penalties = max(spreads.mean(), 1e-6) * np.logspace(-3, 4, 29)
    damping = 1 / (spreads + penalties[:, None])
    explained = (damping * (2 - spreads * damping)) @ np.square(along).sum(axis=1)
    # Counting each degree of freedom more than once keeps it from interpolating small samples.
    freedom = np.maximum(n_rows - 1 - 1.4 * damping @ spreads, 1e-3)
    return float(penalties[np.argmin(np.maximum(variation - explained, 1e-6) / freedom**2)])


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
