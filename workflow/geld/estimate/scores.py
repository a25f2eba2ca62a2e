"""Any learner's out-of-fold probabilities, on the one scale that the mixture's priors assume."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.arrays import Floats, Integers, blocks, log_softmax
from geld.estimate.evidence import Evidence

_SURVEYED_CELLS = 2**21
_MANY_COPIES = 10
EPS = 1e-3
GATE = (1.0, 1.4)


@dataclass(frozen=True)
class Scores:
    values: Floats
    """(N + T, C). Each row has a mean of zero, and the mean of the rows' best scores is one."""
    unit: float
    """What one is in log-probability."""
    clarity: float
    """From 0 to 1: how plainly the rows fall into clusters, one for each class."""

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        means, n_rows = evidence.rounds[-1], len(evidence.labels)
        log_probs = means.out_of_fold_log_probs
        n_classes = log_probs.shape[1]
        shares = class_shares(evidence.labels, n_classes)
        values = np.empty(log_probs.shape, dtype=np.float32)
        for block in blocks(len(values), _SURVEYED_CELLS // n_classes):
            # Dividing by the shares keeps sharpening from erasing small classes. The sum keeps
            # a tree's exact zero from counting as certainty.
            lift = np.log(np.exp(log_softmax(log_probs[block])) / shares + EPS)
            values[block] = lift - lift.mean(axis=1, keepdims=True)
        unit = max(float(values[:n_rows].max(axis=1).mean(dtype=np.float64)), 1e-3)
        values /= unit
        if len(evidence.trusted_labels):
            values = values[:, _alignment(values[n_rows:], evidence.trusted_labels)]
        surveyed = np.random.default_rng(0).permutation(n_rows)[:20_000]
        clarity = _valley(values[surveyed]) * _variety(means.mean_log_probs[surveyed, :8])
        return cls(values, unit, clarity)


def class_shares(labels: Integers, n_classes: int) -> Floats:
    """Half a row is added to each class, so that none is zero."""
    sizes = np.bincount(labels, minlength=n_classes) + 0.5
    shares: Floats = sizes / sizes.sum()
    return shares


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


def _valley(scores: Floats) -> float:
    """Whether few rows lie near a tie between their two best classes.

    The lead of the best class is fitted as the size of a normal variable. Its mean is near zero
    where classes run into each other, and several deviations where a valley parts them.
    """
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T.astype(np.float64)
    lead = best - second
    mean, square = lead.mean(), np.square(lead).mean()
    for _ in range(50):
        variance = max(square - mean**2, 1e-9)
        mean = (lead * np.tanh(mean * lead / variance)).mean()
    global LAST
    LAST = mean / variance**0.5
    return float(np.interp(mean / variance**0.5, GATE, (0, 1)))


def _variety(mean_log_probs: Floats) -> float:
    """The share of rows without many copies. The few values of a coarse table are no clusters.

    The mean over all models is the same for identical rows, whichever folds they fell into.
    """
    counts = np.unique(mean_log_probs.round(5), axis=0, return_counts=True)[1]
    return float(counts[counts < _MANY_COPIES].sum() / counts.sum())
