"""Any learner's out-of-fold probabilities, on the one scale that the mixture's priors assume."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, blocks, log_softmax
from geld.base.hardware.threads import for_each
from geld.detect.evidence import Evidence

_CELLS_A_BLOCK = 2**17
_MOST_SURVEYED = 20_000
_MOST_SCORE = 16
_CLEAR, _APART = (0.9, 1.3), (2.5, 4.5)
"""Depths of the valley, in deviations. Well-learnt photographs and texts reach about two."""


@dataclass(frozen=True)
class Lift:
    """From any rows' log-probabilities to their scores."""

    shares: Floats
    floor: Floats
    unit: float = 1.0
    """What a score of one is in log-probability."""
    columns: Integers | None = None

    def __call__(self, log_probs: Floats) -> Floats:
        return self.finished(self.unscaled(log_probs))

    def unscaled(self, log_probs: Floats) -> Floats:
        values = np.empty(log_probs.shape, dtype=np.float32)

        def fill(block: slice) -> None:
            # Dividing by the shares keeps sharpening from erasing small classes. The sum keeps
            # a tree's exact zero from counting as certainty.
            above = np.maximum(np.exp(log_softmax(log_probs[block])) - self.floor, 0)
            lift = np.log((above + self.floor / 30) / self.shares + 1e-3)
            values[block] = lift - lift.mean(axis=1, keepdims=True)

        for_each(fill, blocks(len(values), _CELLS_A_BLOCK // len(self.shares)))
        return values

    def finished(self, values: Floats) -> Floats:
        """In place."""
        values /= self.unit
        np.clip(values, -_MOST_SCORE, _MOST_SCORE, out=values)
        return values if self.columns is None else values[:, self.columns]


@dataclass(frozen=True)
class Scores:
    values: Floats
    """(N + T, C). Each row has a mean of zero, and the mean of the rows' best scores is one."""
    lift: Lift
    clarity: float
    """From 0 to 1: how plainly the rows fall into clusters, one for each class."""
    apart: float
    """From 0 to 1: whether those lie so far apart that no row is between them."""

    @classmethod
    def of(cls, evidence: Evidence, audited: Integers, truth: Integers) -> Self:
        """`truth` has the true classes of the `audited` rows, which are a random sample."""
        log_probs, n_rows = evidence.means.out_of_fold, len(evidence.labels)
        n_classes = log_probs.shape[1]
        shares = class_shares(evidence.labels, n_classes)
        surveyed = np.random.default_rng(0).permutation(n_rows)[:_MOST_SURVEYED]
        if (unused := np.bincount(evidence.labels, minlength=n_classes) == 0).any():
            # Models that were trained elsewhere can know a class that no label names.
            expected = np.exp(log_softmax(log_probs[surveyed])).mean(axis=0)
            shares = np.maximum(shares, expected * unused)
        lift = Lift(shares, _floor(log_probs[surveyed]))
        values = lift.unscaled(log_probs)
        unit = max(float(values[:n_rows].max(axis=1).mean(dtype=np.float64)), 1e-3)
        values = (lift := replace(lift, unit=unit)).finished(values)
        if len(truth := np.r_[truth, evidence.trusted_labels].astype(np.int64)):
            columns = _alignment(np.vstack([values[audited], values[n_rows:]]), truth)
            values, lift = values[:, columns], replace(lift, columns=columns)
        depth = _valley(values[surveyed], evidence.weights[surveyed])
        clarity, apart = (float(np.interp(depth, each, (0, 1))) for each in (_CLEAR, _APART))
        return cls(values, lift, clarity, apart)


def class_shares(labels: Integers, n_classes: int) -> Floats:
    """Half a row is added to each class, so that none is zero."""
    sizes = np.bincount(labels, minlength=n_classes) + 0.5
    shares: Floats = sizes / sizes.sum()
    return shares


def _floor(log_probs: Floats) -> Floats:
    """The probability that each class keeps on rows that are plainly of another.

    A flexible model learns the wrong labels as such a floor, which would flatten the scores of
    unlikely classes. It counts only as far as rows pile up on it: a thinning tail has none.
    """
    lowest, low = np.quantile(np.exp(log_softmax(log_probs)), (0.005, 0.2), axis=0)
    floor: Floats = np.maximum(2 * lowest - low, 0)
    return floor


def _alignment(scores: Floats, labels: Integers) -> Integers:
    """For each true class, the label that the models learnt for it.

    That is another label where most of a class is mislabelled. A class keeps its own unless
    several trusted rows say otherwise.
    """
    from scipy.optimize import linear_sum_assignment

    votes = 1.5 * np.eye(scores.shape[1])
    np.add.at(votes, (labels, scores.argmax(axis=1)), 1)
    columns: Integers = linear_sum_assignment(votes, maximize=True)[1]
    return columns


def _valley(scores: Floats, weights: Floats) -> float:
    """How few rows lie near a tie between their two best classes.

    The lead of the best class is fitted as the size of a normal variable. Its mean is near zero
    where classes run into each other, and several deviations where a valley parts them.
    """
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T.astype(np.float64)
    lead = best - second
    weights = weights / weights.sum()
    mean, square = weights @ lead, weights @ np.square(lead)
    for _ in range(50):
        variance = max(square - mean**2, 1e-9)
        mean = weights @ (lead * np.tanh(mean * lead / variance))
    return float(mean / variance**0.5)
