"""What the fold models cannot judge or prove, whatever a fitted mixture says."""

from typing import NamedTuple, Self

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, small_blocks, softmax
from geld.base.hardware.threads import in_parallel
from geld.core.ensemble import Means
from geld.detect.evidence import Evidence, error_chance
from geld.detect.noise.logits import class_shares

_NEARLY_CERTAIN = 0.95
"""The least probability of an error that counts as proved."""
_MOST_EXTRAPOLATION = 3
"""The rate counts at most this many errors for each one that is proved."""
_STANDARD_ERRORS = 2.5
_ROWS_FOR_A_GLANCE = 2000
_FEWEST_COPIES, _LEAST_SHARE_OF_COPIES = 5, 0.25
_RARE = 0.2
"""A label is rare beside a class if it has less than this share of that class's rows."""
_LEAST_EXPLAINED, _MOST_BINARY_RATE = 0.75, 0.2
"""Of two classes, an outcome that is partly chance looks just like a wrong label. So errors count
as proved only if they are few, and yet are most of the disputes, which leaves little overlap."""
_NEIGHBOURS = 3
"""Neighbours are confused, in both directions, this many times as often as distant classes."""


def beats_chance(evidence: Evidence) -> bool:
    """Whether held-out rows give their own label a higher probability than a random row's."""
    worth = float(evidence.weights.sum())
    if worth > 2 * _ROWS_FOR_A_GLANCE:  # Most models are so much better that a few rows show it.
        rows = evidence.random_rows(_ROWS_FOR_A_GLANCE)
        mean, deviation = _gain(evidence.held_out[rows], evidence.labels[rows])
        if mean > 3 * _STANDARD_ERRORS * deviation / len(rows) ** 0.5 + 1e-6:
            return True
    mean, deviation = _gain(evidence.held_out, evidence.labels)
    return bool(mean > _STANDARD_ERRORS * deviation / worth**0.5 + 1e-12)


def _gain(log_probs: Floats, labels: Integers) -> tuple[float, float]:
    """The mean and the deviation of what a row's own label gains over those of random rows."""
    shares = np.bincount(labels, minlength=log_probs.shape[1]) / len(labels)
    gains = np.empty(len(labels))

    def survey(block: slice) -> Floats:
        probs = softmax(log_probs[block].astype(np.float64))
        gains[block] = at_labels(probs, labels[block]) - probs @ shares
        part: Floats = probs.sum(axis=0) / len(labels)
        return part

    usual = np.asarray(sum(in_parallel(survey, small_blocks(log_probs.shape))))
    gains += usual @ shares - usual[labels]
    return float(gains.mean()), float(gains.std())


class Proof(NamedTuple):
    """What the labels show without any check."""

    certain: Mask
    """(N,) rows whose label is nearly certain to be wrong."""
    rate: float
    """A lower estimate of the share of wrong labels."""

    @classmethod
    def of(cls, error_probability: Floats, provable: Mask | bool = True) -> Self:
        """Errors that are merely likely may be a flaw of the model, so they count towards the rate
        only in proportion to the proved ones."""
        certain = (error_probability >= _NEARLY_CERTAIN) & provable
        rate = min(error_probability.mean(), _MOST_EXTRAPOLATION * certain.mean())
        return cls(certain, float(rate))

    @classmethod
    def of_classes(
        cls, posterior: Floats, labels: Integers, confusion: Floats, *, ordered: bool
    ) -> Self:
        """`confusion` counts rows by the class that they look like and by their label.

        A rare label is never proved wrong, since its class's members may just look ordinary. Nor
        is the neighbour of the true grade, if the classes are `ordered` along a line.
        """
        sizes, chance = confusion.sum(axis=0) + 1, error_chance(posterior, labels)
        rows = np.flatnonzero(chance >= _NEARLY_CERTAIN)
        likeliest, common = posterior[rows].argmax(axis=1), np.zeros(len(labels), dtype=bool)
        common[rows] = sizes[labels[rows]] >= _RARE * sizes[likeliest]
        certain, rate = cls.of(chance, common)
        if ordered:
            scale = np.sqrt(np.outer(sizes, sizes))
            both_ways = np.minimum(confusion, confusion.T)
            pairs = (both_ways / scale)[np.triu_indices(len(sizes), 1)]
            distant = scale * np.quantile(pairs, 1 / _NEIGHBOURS, method="lower")
            neighbours = both_ways > _NEIGHBOURS * (distant + 1)
            certain[rows] &= ~neighbours[likeliest, labels[rows]]
        return cls(certain, rate)


def may_be_chance(confusion: Floats, rate: float) -> bool:
    """Whether there are two classes, and this rate of errors could as well be their overlap."""
    disputed = 1 - confusion.trace() / confusion.sum()
    return len(confusion) == 2 and not _LEAST_EXPLAINED * disputed <= rate <= _MOST_BINARY_RATE


def unlearnt_classes(means: Means, labels: Integers) -> Mask:
    """The classes in use that have one or two rows, or of which no held-out row was recognised.

    The second is what a class looks like whose rows all stay in one fold.
    """
    n_classes = means.out_of_fold.shape[1]
    sizes = np.bincount(labels, minlength=n_classes)
    best = np.full(n_classes, -np.inf)
    np.maximum.at(best, labels, at_labels(means.out_of_fold, labels).astype(float, copy=False))
    unseen = best < np.log(class_shares(labels, n_classes) / 2)
    unlearnt: Mask = (sizes > 0) & ((sizes <= 2) | unseen)
    return unlearnt


def ambiguous_rows(means: Means, labels: Integers) -> Mask:
    """Rows whose identical copies are split between labels, each with many rows behind it.

    Their features do not decide their class. Copies that all share a label are judged as usual.
    """
    log_probs, ambiguous = means.all_models[: len(labels)], np.zeros(len(labels), dtype=bool)
    rows, copies = _frequent_copies(log_probs)
    labels = labels[rows]
    _, cells, counts = np.unique(
        copies * log_probs.shape[1] + labels, return_inverse=True, return_counts=True
    )
    share = counts[cells] / np.bincount(copies)[copies]
    # Different rows can also get the same prediction. If it rules their label out, they differ.
    expected = np.exp(log_probs[rows, labels]) >= share / 2
    common = (counts[cells] >= _FEWEST_COPIES) & (share >= _LEAST_SHARE_OF_COPIES) & expected
    n_common_labels = np.bincount(copies, common / counts[cells]).round()
    ambiguous[rows] = common & (n_common_labels[copies] > 1)
    return ambiguous


def _frequent_copies(log_probs: Floats) -> tuple[Integers, Integers]:
    """The rows that may have enough copies for two labels, and a number that copies share.

    Copies are the rows that every model scores alike, whichever folds they fell into.
    """
    angles = 1 + np.arange(log_probs.shape[1])

    def projected(values: Floats, direction: Floats) -> Floats:
        parts = [values[block] @ direction for block in small_blocks(values.shape)]
        return np.concatenate([np.zeros(0), *parts]).round(6)

    first = projected(log_probs, np.sin(angles))
    ordered, span = np.sort(first), 2 * _FEWEST_COPIES - 1
    frequent = np.unique(ordered[span:][ordered[span:] == ordered[:-span]])
    rows = np.flatnonzero(np.isin(first, frequent))
    second = projected(log_probs[rows], np.cos(angles))
    return rows, np.unique(first[rows] + 1j * second, return_inverse=True)[1]
