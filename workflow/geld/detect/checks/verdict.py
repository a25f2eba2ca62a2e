"""From the chances of the true classes to flags and suggestions."""

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels
from geld.detect.checks.audit import Audit
from geld.detect.checks.refinement import refined
from geld.detect.evidence import OTHER_CLASS, SET_ASIDE, UNCHECKED, Checks, Verdict

LEAST_FLAGGED_CHANCE = 0.25


def flags(error_probability: Floats) -> Mask:
    """The flags of highest expected F1.

    On clean data that rule would still flag the least unlikely rows, hence the least chance.
    """
    ordered = np.sort(error_probability)[::-1]
    expected = 2 * ordered.cumsum() / (np.arange(1, len(ordered) + 1) + ordered.sum())
    flagged: Mask = error_probability >= max(ordered[expected.argmax()], LEAST_FLAGGED_CHANCE)
    return flagged


def settled(
    posterior: Floats, log_probs: Floats, labels: Integers, checks: Checks, least_rate: float
) -> Verdict:
    """The verdict once the checked rows have had their say. `least_rate` holds without an audit."""
    audit, truth, answered = Audit.among(checks), checks.truth, checks.answered
    audited = np.arange(0) if audit is None else audit.rows
    if answered.any():
        posterior = refined(posterior, log_probs, labels, truth, answered, audited)
    rate, interval = max(least_rate, float(np.mean(answered & (truth != labels)))), None
    if audit is not None:
        rate, interval = audit.rate(1 - at_labels(posterior, labels), truth != labels, answered)
    wrong, flagged, suggested, transition = verdict(posterior, labels, truth)
    return Verdict(wrong, flagged, suggested, rate, transition, interval, len(audited))


def verdict(
    posterior: Floats, labels: Integers, truth: Integers
) -> tuple[Floats, Mask, Integers, Floats]:
    """The error probabilities, flags, suggestions and transition matrix.

    It writes what people have settled into `posterior`. Their word stands.
    """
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
    return wrong, flagged, suggested, joint.T / joint.sum(axis=0)[:, None]
