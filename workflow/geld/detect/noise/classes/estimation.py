"""Which class labels are wrong, as far as the labels and the fold models can tell."""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, small_blocks
from geld.base.hardware.threads import for_each
from geld.detect.checks.audit import Audit
from geld.detect.checks.classes import settle_classes
from geld.detect.evidence import UNCHECKED, Checks, Evidence, Verdict, error_chance
from geld.detect.noise.classes.fitting import Fit, fit_mixture, precision_for
from geld.detect.noise.classes.limits import ambiguous_rows, beats_chance, unlearnt_classes
from geld.detect.noise.classes.logits import Logits, LogitScaler
from geld.detect.noise.classes.patterns import add_patterned_errors
from geld.detect.noise.classes.priors import DEFAULT_PRIORS, Priors
from geld.detect.noise.classes.split_clusters import SplitCluster, find_split_clusters
from geld.detect.noise.proof import Proof, may_be_chance

_LEAST_MAJORITY = 0.8
"""Models that are no better than chance dispute a label only if one class has this share of the
rows. Errors from so large a class can outnumber a rare one's members, and drown what marks them."""
_MOST_UNJUDGED = 0.2
"""The weight that a row which cannot be judged leaves to the models. It gives no flag."""
_ROWS_FOR_ACCURACY = 10_000


@dataclass(frozen=True)
class NoiseEstimate:
    """What the given labels and the fold models say of the true classes, before any check."""

    posterior: Floats
    """(N, C) probability of each true class, given a row's features and its label."""
    error_probability: Floats
    """(N,) probability that the label is wrong."""
    certain: Mask
    """(N,) rows whose label the labels alone prove wrong."""
    rate: float
    """The share of labels that the labels alone show to be wrong. More may be."""
    accuracy: float | None
    """How often the features alone should give the true class. None if no better than chance."""
    unlearnt: Mask
    """(C,) classes whose rows were not judged."""
    ambiguous: Mask
    """(N,) rows that were not judged, because their copies disagree."""
    split_clusters: list[SplitCluster]


def estimate(evidence: Evidence, checks: Checks | None = None) -> Verdict:
    """The flags and suggestions for classes."""
    return estimate_with_checks(evidence, checks)[1]


def estimate_with_checks(
    evidence: Evidence, checks: Checks | None = None
) -> tuple[NoiseEstimate, Verdict]:
    labels = evidence.labels
    checks = checks or Checks(np.full(len(labels), UNCHECKED), 1 + np.arange(len(labels)))
    audit = Audit.among(checks)
    audited = np.arange(0) if audit is None else audit.rows[checks.truth[audit.rows] >= 0]
    noise = estimate_noise(evidence, audited, checks.truth[audited])
    return noise, settle_classes(evidence, checks, noise.posterior, noise.certain, noise.rate)


def estimate_noise(
    evidence: Evidence,
    audited_rows: Integers | None = None,
    audited_truth: Integers | None = None,
    priors: Priors = DEFAULT_PRIORS,
) -> NoiseEstimate:
    """Audited rows, with their true classes, settle only which cluster is which class."""
    labels, sizes = evidence.labels, evidence.class_sizes
    unlearnt = unlearnt_classes(evidence.means, labels)
    ambiguous = ambiguous_rows(evidence.means, labels)
    unjudged = unlearnt[labels] | ambiguous
    posterior = np.zeros(evidence.held_out.shape, precision_for(evidence.held_out.size))
    certain = np.zeros(len(labels), dtype=bool)
    accuracy, rate, splits = None, 0.0, list[SplitCluster]()
    if beats_chance(evidence):
        logits = Logits.of(evidence, audited_rows, audited_truth, priors)
        fit = fit_mixture(evidence, logits, priors)
        _fill_posterior(posterior, fit, logits.scaler, evidence)
        accuracy = _accuracy(fit, logits.scaler, evidence)
        if priors.split_clusters:
            splits = find_split_clusters(evidence, posterior)
        posterior[unjudged] = 0
        posterior[unjudged, labels[unjudged]] = 1
        if not may_be_chance(fit.confusion, float(error_chance(posterior, labels).mean())):
            certain, rate = Proof.of_classes(
                posterior, labels, fit.confusion, ordered=logits.ordered
            )
    else:
        posterior[np.arange(len(labels)), labels] = 1
        unjudged |= sizes.max() < _LEAST_MAJORITY * sizes.sum()

    add_patterned_errors(posterior, evidence, priors)
    posterior[unjudged] *= _MOST_UNJUDGED
    posterior[unjudged, labels[unjudged]] += 1 - _MOST_UNJUDGED
    for split in splits:
        posterior[split.rows], certain[split.rows] = 0, False
        posterior[split.rows[:, None], list(split.classes)] = 1 / 2
    wrong = error_chance(posterior, labels)
    return NoiseEstimate(posterior, wrong, certain, rate, accuracy, unlearnt, ambiguous, splits)


def _fill_posterior(posterior: Floats, fit: Fit, scaler: LogitScaler, evidence: Evidence) -> None:
    """Fills in the mixture's posterior, averaged with the fit that has no noise."""

    def fill(block: slice) -> None:
        logits = scaler.transform(evidence.held_out[block]).astype(posterior.dtype, copy=False)
        labels = evidence.labels[block]
        posterior[block] = fit.mixture.posterior(logits.T, labels).T
        if fit.noise_probability < 1:
            posterior[block] *= fit.noise_probability
            posterior[block][np.arange(len(labels)), labels] += 1 - fit.noise_probability

    for_each(fill, small_blocks(posterior.shape))


def _accuracy(fit: Fit, scaler: LogitScaler, evidence: Evidence) -> float:
    """How often the features alone should give the true class."""
    rows = evidence.random_rows(_ROWS_FOR_ACCURACY)
    logits = scaler.transform(evidence.held_out[rows]).T
    posterior = fit.mixture.posterior(logits, evidence.labels[rows]).T
    return float(at_labels(posterior, fit.mixture.true_classes(logits).argmax(axis=0)).mean())
