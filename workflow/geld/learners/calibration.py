"""Turns the scores of one or more fits into probabilities, by their errors on unseen rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask, blocks, log_softmax
from geld.core.folds import assign_folds
from geld.learners.base import TrainingSet

_CALIBRATION_ROWS = 2000
_MOST_NEWTON_STEPS = 30
_LEAST_SINGLE = 0.9
_PARTS = 4


@dataclass(frozen=True)
class TrainingRows:
    """The weights of the training rows, and the sample of them that calibrates a fit."""

    train_set: TrainingSet
    weights: Floats
    """The weight of each of `train_set.rows`, with a mean of one."""
    shares: Floats
    """Each class's share of the rows. Half a row is added, so that no share is zero."""
    probes: Integers
    """The positions in `train_set.rows` on which a fit is tuned and calibrated."""
    aside: Mask | None = None
    """The probes' whole groups, which a fit must leave out to judge them. If most rows are in no
    group, the probes are such rows, and leaving each out alone is enough."""

    @classmethod
    def of(cls, train_set: TrainingSet, rng: np.random.Generator) -> "TrainingRows":
        rows = train_set.rows
        weights = train_set.weights_of(rows)
        weights = weights / weights.mean()
        totals = np.bincount(train_set.data.labels[rows], weights, train_set.n_classes)
        candidates, aside = _probe_candidates(train_set, weights > 0, rng)
        probes = np.sort(rng.permutation(np.flatnonzero(candidates))[:_CALIBRATION_ROWS])
        return cls(train_set, weights, (totals + 0.5) / (totals + 0.5).sum(), probes, aside)

    @property
    def probe_rows(self) -> Integers:
        return self.train_set.rows[self.probes]


def _probe_candidates(
    train_set: TrainingSet, usable: Mask, rng: np.random.Generator
) -> tuple[Mask, Mask | None]:
    if train_set.groups is None:
        return usable, None
    groups = train_set.groups[train_set.rows]
    single = usable & (np.bincount(groups)[groups] == 1)
    if single.sum() >= _LEAST_SINGLE * usable.sum():
        return single, None
    numbers, first = np.unique(groups[usable], return_index=True)
    if len(numbers) < 2:
        return usable, None
    # Each group goes by the label of its first row.
    strata = train_set.target.strata(train_set.data.labels[train_set.rows[usable][first]])
    n_parts = min(max(_PARTS, len(numbers) // _CALIBRATION_ROWS), len(numbers))
    aside = np.isin(groups, numbers[assign_folds(strata, n_parts, rng) == rng.integers(n_parts)])
    return aside & usable, aside


ScoreFunction = Callable[[Array], Floats]
"""Gives the logits of any rows, up to a scale and an offset for each class."""


@dataclass(frozen=True)
class Scorer:
    """A fit that has yet to be calibrated."""

    scores: ScoreFunction
    unseen: Floats
    """The scores of the probes, each as if it had not been learnt."""


@dataclass(frozen=True)
class Calibrated:
    parts: Sequence[ScoreFunction]
    scales: Floats
    bias: Floats

    def predict(self, features: Array) -> Floats:
        # Column order is that of a predictions file, and the faster one for sums over few classes.
        log_probs = np.empty((len(features), len(self.bias)), dtype=np.float32, order="F")
        for block in blocks(len(features), min(max(2**17 // len(self.bias), 512), 2**15)):
            logits = np.empty_like(log_probs[block])
            logits[:] = self.bias
            for scale, scores in zip(self.scales, self.parts, strict=True):
                logits += scale * scores(features[block])
            log_probs[block] = log_softmax(logits)
        return log_probs


def calibrate(training: TrainingRows, scorers: Sequence[Scorer]) -> Calibrated:
    """Temperature scaling with one temperature a scorer, which keeps the shares of the classes.

    No scale is negative: on few rows a score can be wrong more often than chance, because leaving
    a row out makes its class rarer.
    """
    weights = training.weights[training.probes]
    targets = training.train_set.targets(training.probe_rows).T
    # With hundreds of classes this costs as much as a fit, and the tolerances below are wide.
    dtype: type[np.floating[Any]] = np.float32 if targets.size > 2**19 else np.float64
    scores = np.array([scorer.unseen.T for scorer in scorers], dtype=dtype, order="C")
    centres = scores.mean(axis=2, keepdims=True)
    scores -= centres
    # One imagined row of mixed classes keeps the scales finite when no probe is misjudged.
    targets = targets + (training.shares[:, None] - targets) / (len(weights) + 1)
    targets, weights = np.ascontiguousarray(targets, dtype), weights.astype(dtype)
    scales, bias = np.zeros(len(scorers), dtype), np.log(training.shares, dtype=dtype)
    weighted, totals = (targets * weights).ravel(), targets @ weights
    for _ in range(_MOST_NEWTON_STEPS):
        logits = np.tensordot(scales, scores, axes=1)
        for _ in range(2):
            probs = logits + bias[:, None]
            probs -= probs.max(axis=0)
            np.exp(probs, out=probs)
            probs /= probs.sum(axis=0)
            shift = np.log((totals + 0.5) / (probs @ weights + 0.5))
            bias += shift
        spread = scores - np.einsum("kcn,cn->kn", scores, probs)[:, None]
        flat = spread.reshape(len(scorers), -1)
        curvature = (flat * (probs * weights).ravel()) @ flat.T + np.eye(len(scorers))
        slope = flat @ weighted - scales
        free = (scales > 0) | (slope > 0)
        step = np.zeros_like(scales)
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        # A full step can overshoot where many classes make the first curvature tiny.
        reach = np.abs(np.tensordot(step, spread, axes=1) * targets).sum(axis=0).mean()
        scales = np.maximum(scales + step / max(reach / 2, 1), 0)
        if reach < 0.01 and np.abs(shift).max() < 0.02:
            break
    bias -= scales @ centres[:, :, 0]
    parts = [scorer.scores for scorer in scorers]
    return Calibrated(parts, scales.astype(np.float32), bias.astype(np.float32))
