"""Any learner's out-of-fold probabilities, as logits on the scale that the priors assume."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, best_and_lead, softmax
from geld.detect.evidence import Evidence
from geld.detect.noise.classes.priors import DEFAULT_PRIORS, Priors

_MOST_SURVEYED = 20_000
_LEAST_RATIO = 1e-3
"""Of a probability to its class's share. It keeps a tree's exact zero from being a certainty."""
_MOST_LOGIT = 16
_VALLEY_DEPTHS = (0.9, 1.3)
"""In standard deviations: where clusters begin to show, and where they are plain. Well-learnt
photographs and texts reach about two."""
_GAP_DEPTHS = (2.5, 4.5)
"""The same for a gap between the clusters that has no rows in it."""


@dataclass(frozen=True)
class LogitScaler:
    """Turns the log-probabilities of any rows into logits that are centred in each row."""

    shares: Floats
    """Of the labels. Dividing by them keeps a sharper verdict from erasing the small classes."""
    floor: Floats
    """The probability that each class keeps on rows that are plainly of another."""
    unit: float = 1.0
    """The mean of the rows' largest logits before scaling."""
    columns: Integers | None = None
    """The models' column for each true class, if known rows have shown which that is."""

    def transform(self, log_probs: Floats) -> Floats:
        """(N, C) logits in single precision. It is quickest on a small block of rows."""
        floor, shares = self.floor.astype(np.float32), self.shares.astype(np.float32)
        logits = softmax(log_probs.astype(np.float32))
        logits -= floor
        logits.clip(0, 1, out=logits)
        logits /= shares
        logits += floor / 30 / shares + _LEAST_RATIO
        np.log(logits, out=logits)
        logits -= logits.mean(axis=1, keepdims=True)
        logits /= self.unit
        logits.clip(-_MOST_LOGIT, _MOST_LOGIT, out=logits)
        return logits if self.columns is None else logits[:, self.columns]


@dataclass(frozen=True)
class Logits:
    """How the held-out predictions are turned into logits, and how those are distributed."""

    scaler: LogitScaler
    separation: float
    """From 0 to 1: how plainly the rows fall into clusters, one for each class."""
    gap: float
    """From 0 to 1: whether the clusters lie so far apart that no row is between them."""
    ordered: bool
    """Whether the classes lie along a line, as grades do."""

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        audited: Integers | None = None,
        truth: Integers | None = None,
        priors: Priors = DEFAULT_PRIORS,
    ) -> Self:
        """`truth` has the true classes of the `audited` rows, which are a random sample."""
        log_probs, n_rows = evidence.means.out_of_fold, len(evidence.labels)
        n_classes = log_probs.shape[1]
        surveyed = evidence.random_rows(_MOST_SURVEYED)
        sample = log_probs.take(surveyed, axis=0)
        shares = class_shares(evidence.labels, n_classes)
        if (unused := evidence.class_sizes == 0).any():
            # Models that were trained elsewhere can know a class that no label names.
            shares = np.maximum(shares, softmax(sample).mean(axis=0) * unused)
        floor = _floor(sample) if priors.removes_floor else np.zeros(n_classes)
        values = LogitScaler(shares, floor).transform(sample)
        unit = max(float(values.max(axis=1).mean(dtype=np.float64)), _LEAST_RATIO)
        scaler, values = LogitScaler(shares, floor, unit), values / unit

        known, classes = np.arange(n_rows, len(log_probs)), evidence.trusted_labels
        if audited is not None and truth is not None:
            known, classes = np.r_[audited, known], np.r_[truth, classes]
        if len(classes):
            columns = _alignment(scaler.transform(log_probs[known]), classes.astype(np.int64))
            scaler = replace(scaler, columns=columns)
        depth = _valley_depth(values, evidence.weights[surveyed])
        separation, gap = (np.interp(depth, each, (0, 1)) for each in (_VALLEY_DEPTHS, _GAP_DEPTHS))
        return cls(scaler, float(separation), float(gap), _is_ordered(values))


def class_shares(labels: Integers, n_classes: int) -> Floats:
    """Each class's share of the labels. Half a row is added to each, so that none is zero."""
    sizes = np.bincount(labels, minlength=n_classes) + 0.5
    shares: Floats = sizes / sizes.sum()
    return shares


def _floor(log_probs: Floats) -> Floats:
    """A flexible model learns random errors as a floor under each class's probability, which would
    flatten the logits of unlikely classes. It counts only as far as rows pile up on it."""
    ordered = np.sort(np.ascontiguousarray(softmax(log_probs).T))  # Quicker than a partition.
    places = np.multiply((0.005, 0.2), len(log_probs) - 1)
    below, above = (ordered[:, end(places).astype(int)] for end in (np.floor, np.ceil))
    lowest, low = (below + (above - below) * (places % 1)).T
    floor: Floats = np.maximum(2 * lowest - low, 0)
    return floor


def _alignment(logits: Floats, classes: Integers) -> Integers:
    """For each true class, the label that the models learnt for it.

    That is another label where most of a class is mislabelled. A class keeps its own unless
    at least two known rows say otherwise.
    """
    from scipy.optimize import linear_sum_assignment

    votes = 1.5 * np.eye(logits.shape[1])
    np.add.at(votes, (classes, logits.argmax(axis=1)), 1)
    columns: Integers = linear_sum_assignment(votes, maximize=True)[1]
    return columns


def _is_ordered(logits: Floats) -> bool:
    """Whether one direction has half of the logits' variance. A few rows are enough to tell."""
    sample = logits[: 1000 if logits.shape[1] <= 256 else 200].astype(np.float64)
    variances = np.linalg.svd(sample - sample.mean(axis=0), compute_uv=False) ** 2
    return bool(2 * variances[0] >= variances.sum())


def _valley_depth(logits: Floats, weights: Floats) -> float:
    """How few rows lie near a tie between their two best classes.

    A folded normal distribution is fitted to the best class's lead. Its mean is near zero where
    classes run into each other, and several deviations where a valley parts them.
    """
    lead, weights = best_and_lead(logits)[1], weights / weights.sum()
    mean, square = weights @ lead, weights @ np.square(lead)
    for _ in range(50):
        variance = max(square - mean**2, 1e-9)
        last, mean = mean, weights @ (lead * np.tanh(mean / variance * lead))
        if last - mean < 1e-7 * mean:
            break
    return float(mean / variance**0.5)
