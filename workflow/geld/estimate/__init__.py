"""Which labels are wrong, estimated from the fold models without a known noise rate."""

import numpy as np

from geld.arrays import Floats, at_labels, blocks
from geld.estimate.evidence import Estimate, Evidence
from geld.estimate.fitting import fit_mixture
from geld.estimate.scores import Scores
from geld.estimate.verdict import flags

FURTHER_ROUNDS = 0
"""How often the fold models are fitted again, on `soft_targets`."""


def soft_targets(evidence: Evidence) -> Floats:
    """(N, C) chances of each row's true class, for the next round to learn."""
    scores = Scores.of(evidence)
    mixture = fit_mixture(evidence, scores)
    values = scores.values[: len(evidence.labels)]
    posterior = np.empty(values.shape)
    for block in blocks(len(values), 4096):
        columns = np.array(values[block].T, np.float64, order="C")
        posterior[block] = mixture.posterior(columns, evidence.labels[block]).T
    return posterior


def estimate(evidence: Evidence) -> Estimate:
    """The verdict, from however many rounds there are."""
    labels, posterior = evidence.labels, soft_targets(evidence)
    wrong = np.clip(1 - at_labels(posterior, labels), 0, 1)
    flagged, _ = flags(wrong)
    joint = np.zeros((posterior.shape[1],) * 2)
    np.add.at(joint, labels, posterior)
    transition = joint.T / joint.sum(axis=0)[:, None]
    posterior[flagged, labels[flagged]] = -1
    return Estimate(wrong, flagged, posterior.argmax(axis=1), float(wrong.mean()), transition)
