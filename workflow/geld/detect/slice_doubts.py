"""How a row's slice enters the probability that its label is wrong."""

import numpy as np

from geld.base.arrays import Floats, at_labels
from geld.detect.evidence import Evidence


def with_least_error(posterior: Floats, evidence: Evidence) -> Floats:
    """The (N, C) probabilities of the true classes, moved towards the predicted class until the
    label is wrong with at least the chance that its slice establishes."""
    if not np.any(evidence.least_error):
        return posterior
    right = at_labels(posterior, evidence.labels)
    rows = np.flatnonzero(np.asarray(evidence.least_error) > np.maximum(1 - right, 0))
    if not len(rows):
        return posterior
    kept = (1 - np.asarray(evidence.least_error)[rows]) / right[rows]
    moved = posterior.copy()
    moved[rows] *= kept[:, None]
    moved[rows, evidence.predicted[rows]] += 1 - kept
    return moved


def flips_with_least_error(flips: Floats, evidence: Evidence, logits: Floats) -> Floats:
    """The same for the (N, T) chances that each tag is a row's mistake. What they lack goes to the
    tag that the predicted `logits` dispute most."""
    lacking = np.maximum(evidence.least_error - flips.sum(axis=1), 0)
    worst = np.where(evidence.labels, logits, -logits).argmin(axis=1)
    raised = flips.copy()
    raised[np.arange(len(flips)), worst] += lacking
    return raised
