"""From the chances of the true classes to flags, and to the reasons to doubt them."""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels
from geld.detect.evidence import OTHER_CLASS, SET_ASIDE, UNCHECKED, Estimate, Evidence

_LEAST_FLAGGED_CHANCE = 0.25
_MOST_MODEL_ERROR = 0.3
"""As a share of the errors made by always naming the largest class."""
_LEAST_PRECISION = 0.6
_TOO_WEAK = "The models are too weak for the flags to be trusted"


@dataclass(frozen=True)
class Judgement:
    posterior: Floats
    """(N, C) chance of each true class, given a row's features and its label."""
    accuracy: float | None
    """How often the features alone should give the true class. None if no better than chance."""
    unlearnt: Mask
    """(C,) classes whose rows were not judged."""
    ambiguous: Mask
    """(N,) rows that were not judged, because their copies disagree."""


def flags(error_probability: Floats) -> Mask:
    """The flags of highest expected F1.

    On clean data that rule would still flag the least unlikely rows, hence the least chance.
    """
    ordered = np.sort(error_probability)[::-1]
    expected = 2 * ordered.cumsum() / (np.arange(1, len(ordered) + 1) + ordered.sum())
    flagged: Mask = error_probability >= max(ordered[expected.argmax()], _LEAST_FLAGGED_CHANCE)
    return flagged


def verdict(evidence: Evidence, judgement: Judgement, truth: Integers | None = None) -> Estimate:
    labels, posterior = evidence.labels, judgement.posterior
    truth = np.full(len(labels), UNCHECKED) if truth is None else truth
    known = np.flatnonzero(truth >= 0)
    posterior[known] = 0
    posterior[known, truth[known]] = 1
    wrong = np.clip(1 - at_labels(posterior, labels), 0, 1)
    wrong[truth == OTHER_CLASS] = 1
    flagged = (wrong == 1) & (truth != SET_ASIDE)
    if (open_rows := truth == UNCHECKED).any():
        flagged[open_rows] = flags(wrong[open_rows])
    suggested = posterior.argmax(axis=1)
    doubted = np.flatnonzero(flagged & (suggested == labels))
    others = posterior[doubted]
    others[np.arange(len(doubted)), labels[doubted]] = -1
    suggested[doubted] = others.argmax(axis=1)

    # The speck on the diagonal gives a class that no row belongs to a row that sums to one.
    joint = 1e-3 * np.eye(posterior.shape[1])
    np.add.at(joint, labels, posterior)
    transition = joint.T / joint.sum(axis=0)[:, None]
    doubts = _strength(evidence, judgement, wrong, flagged) + _unjudged(labels, judgement)
    return Estimate(wrong, flagged, suggested, float(wrong.mean()), transition, tuple(doubts))


def _strength(evidence: Evidence, judgement: Judgement, wrong: Floats, flagged: Mask) -> list[str]:
    if judgement.accuracy is None:
        return [
            f"{_TOO_WEAK}: they predict held-out labels no better than chance. Nothing is flagged, "
            "and a noise rate of zero means only that nothing could be found. Add rows or features."
        ]
    shares = judgement.posterior.mean(axis=0)
    if 1 - judgement.accuracy > _MOST_MODEL_ERROR * (1 - shares.max()) + 0.01:
        return [
            f"{_TOO_WEAK}: they find the true class of only about {judgement.accuracy:.0%} of the "
            f"rows, and {shares.max():.0%} are in the largest class. Many flagged rows may be hard "
            "and not wrong, and the noise rate may be far off. Add features or trusted samples."
        ]
    doubts = []
    if flagged.any() and (precision := wrong[flagged].mean()) < _LEAST_PRECISION:
        doubts.append(f"Only about {precision:.0%} of the flagged labels are likely to be wrong.")
    if len(shares) == 2 and wrong.mean() > 0.05 and not len(evidence.trusted_labels):
        doubts.append(
            "With two classes and no trusted samples, wrong labels cannot be told from classes "
            "that overlap. If these overlap, fewer labels are wrong than estimated."
        )
    return doubts


def _unjudged(labels: Integers, judgement: Judgement) -> list[str]:
    doubts = []
    if classes := int(judgement.unlearnt.sum()):
        doubts.append(
            f"The models could not learn {classes:,} of the classes, which have too few rows or "
            f"have them all in one fold. No row with such a label is flagged "
            f"({judgement.unlearnt[labels].sum():,} in all)."
        )
    if rows := int(judgement.ambiguous.sum()):
        doubts.append(
            f"{rows:,} rows have many identical copies under another label. They count as "
            "ambiguous, and are not flagged."
        )
    return doubts
