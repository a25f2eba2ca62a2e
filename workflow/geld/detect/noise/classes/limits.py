"""What the fold models cannot judge, whatever a fitted mixture says."""

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, small_blocks, softmax
from geld.base.hardware.threads import in_parallel
from geld.core.ensemble import Means
from geld.detect.evidence import Evidence
from geld.detect.noise.classes.logits import class_shares

_STANDARD_ERRORS = 2.5
_ROWS_FOR_A_GLANCE = 2000
_FEWEST_COPIES, _LEAST_SHARE_OF_COPIES = 5, 0.25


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
