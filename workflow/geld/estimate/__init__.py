"""Which labels are wrong, estimated from the fold models without a known noise rate."""

import numpy as np

from geld.arrays import Floats, at_labels, log_softmax
from geld.estimate.evidence import Estimate, Evidence

FURTHER_ROUNDS = 0
"""How often the fold models are fitted again, on `soft_targets`."""


def soft_targets(evidence: Evidence) -> Floats:
    """(N, C) distributions for the next round to learn."""
    return np.exp(log_softmax(evidence.rounds[-1].out_of_fold_log_probs[: len(evidence.labels)]))


def estimate(evidence: Evidence) -> Estimate:
    """The verdict, from however many rounds there are."""
    posterior = soft_targets(evidence)
    wrong = 1 - at_labels(posterior, evidence.labels)
    suggested = posterior.argmax(axis=1)
    joint = posterior.T @ np.eye(posterior.shape[1])[evidence.labels]
    transition = joint / joint.sum(axis=1, keepdims=True)
    return Estimate(wrong, suggested != evidence.labels, suggested, float(wrong.mean()), transition)
