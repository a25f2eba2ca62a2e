"""What the fold models cannot judge, whatever a fitted mixture says."""

from typing import Any

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, blocks, log_softmax
from geld.base.hardware.threads import in_parallel
from geld.core.ensemble import Means
from geld.detect.evidence import Evidence
from geld.detect.noise.logits import class_shares

FEWEST_MEMBERS = 3
_FEWEST_COPIES = 5
_LEAST_SHARE_OF_COPIES = 0.25
_STANDARD_ERRORS = 2.5


def beats_chance(evidence: Evidence) -> bool:
    """Whether held-out rows score higher on their own label than on a random row's."""
    log_probs, labels = evidence.held_out, evidence.labels
    shares = np.bincount(labels, minlength=log_probs.shape[1]) / len(labels)
    own, on_others = np.zeros((2, len(labels)))

    def survey(block: slice) -> Floats:
        probs = np.exp(log_softmax(log_probs[block]))
        own[block], on_others[block] = at_labels(probs, labels[block]), probs @ shares
        part: Floats = probs.sum(axis=0) / len(labels)
        return part

    usual: Any = sum(in_parallel(survey, blocks(len(labels), max(2**17 // len(shares), 1))))
    gains = own - usual[labels] - on_others + usual @ shares
    return bool(
        gains.mean() > _STANDARD_ERRORS * gains.std() / evidence.weights.sum() ** 0.5 + 1e-12
    )


def unlearnt_classes(means: Means, labels: Integers) -> Mask:
    """The classes in use that are tiny, or of which no held-out member was ever recognised.

    The second is what a class looks like whose rows all stay in one fold.
    """
    n_classes = means.out_of_fold.shape[1]
    sizes = np.bincount(labels, minlength=n_classes)
    best = np.full(n_classes, -np.inf)
    np.maximum.at(best, labels, at_labels(means.out_of_fold, labels))
    unseen = best < np.log(class_shares(labels, n_classes) / 2)
    unlearnt: Mask = (sizes > 0) & ((sizes < FEWEST_MEMBERS) | unseen)
    return unlearnt


def ambiguous_rows(means: Means, labels: Integers) -> Mask:
    """Rows whose identical copies are split between labels, each with many rows behind it.

    Their features do not decide their class. Copies that all share a label are judged as usual.
    """
    log_probs = means.all_models[: len(labels)]
    copies = _copies(log_probs)
    _, cells, counts = np.unique(
        copies * log_probs.shape[1] + labels, return_inverse=True, return_counts=True
    )
    share = counts[cells] / np.bincount(copies)[copies]
    # Different rows can also get the same prediction. If it rules their label out, they differ.
    expected = np.exp(at_labels(log_probs, labels)) >= share / 2
    common = (counts[cells] >= _FEWEST_COPIES) & (share >= _LEAST_SHARE_OF_COPIES) & expected
    contested = np.bincount(copies, common / counts[cells]) > 1.5
    ambiguous: Mask = common & contested[copies]
    return ambiguous


def _copies(mean_log_probs: Floats) -> Integers:
    """A number shared by the rows that every model scores alike, whichever folds they fell into."""
    angles = np.arange(mean_log_probs.shape[1])
    first, second = ((mean_log_probs @ wave(angles)).round(6) for wave in (np.sin, np.cos))
    numbers: Integers = np.unique(first + 1j * second, return_inverse=True)[1]
    return numbers
