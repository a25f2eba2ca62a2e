"""Which labels are wrong, estimated from the fold models and from any rows that people checked."""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, blocks, log_softmax
from geld.base.hardware.threads import in_parallel
from geld.detect.checks.audit import Audit
from geld.detect.checks.verdict import settled
from geld.detect.evidence import UNCHECKED, Checks, Evidence, Verdict
from geld.detect.noise.contests import Contest, find_contests, is_local
from geld.detect.noise.fitting import fit_mixture
from geld.detect.noise.limits import ambiguous_rows, beats_chance, unlearnt_classes
from geld.detect.noise.logits import Scores
from geld.detect.noise.mixture import by_class
from geld.detect.noise.patterns import MOST_CHANCE, pattern_chances

_MOST_UNJUDGED_CHANCE = 0.2
"""Below any cut for a flag."""
_LEAST_MAJORITY = 0.8
"""Models that are no better than chance dispute a label only if one class has this share of the
rows. Slips from so large a class can outnumber a rare one's members, and drown what marks them."""
_NEARLY_CERTAIN = 0.95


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
    contests: list[Contest]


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
    return noise, settled(noise.posterior.copy(), evidence.held_out, labels, checks, noise.rate)


def estimate_noise(
    evidence: Evidence, audited_rows: Integers | None = None, audited_truth: Integers | None = None
) -> NoiseEstimate:
    """Audited rows, with their true classes, settle only which cluster is which class."""
    labels, means = evidence.labels, evidence.means
    if audited_rows is None or audited_truth is None:
        audited_rows = audited_truth = np.arange(0)
    unlearnt, ambiguous = unlearnt_classes(means, labels), ambiguous_rows(means, labels)
    unjudged = unlearnt[labels] | ambiguous
    contests: list[Contest] = []
    if beats_chance(evidence):
        scores = Scores.of(evidence, audited_rows, audited_truth)
        posterior, real, accuracy = _by_mixture(evidence, scores)
        contests = [each for each in find_contests(evidence) if is_local(each, posterior, labels)]
    else:
        posterior, real, accuracy = np.exp(log_softmax(evidence.held_out)), 0.0, None
        unjudged |= evidence.class_sizes.max() < _LEAST_MAJORITY * evidence.class_sizes.sum()

    right = at_labels(posterior, labels)
    slips = _without_label(posterior, labels)
    log_odds = None if accuracy is None else np.log(slips) - np.log(right + 1e-300)
    slips = real * _withheld(np.minimum(slips, 1), unjudged)
    chances = np.maximum(slips, pattern_chances(evidence, slips, log_odds, ~unjudged))
    for contest in contests:
        rows = contest.rows
        chances[rows], posterior[rows] = MOST_CHANCE, 0
        posterior[rows, sum(contest.classes) - labels[rows]] = 1
    posterior *= chances[:, None]
    posterior[np.arange(len(labels)), labels] = 1 - chances
    certain, rate = chances >= _NEARLY_CERTAIN, float(slips.mean())
    return NoiseEstimate(posterior, chances, certain, rate, accuracy, unlearnt, ambiguous, contests)


def _by_mixture(evidence: Evidence, scores: Scores) -> tuple[Floats, float, float | None]:
    """Each row's chances of the true classes, the chance that such noise is real, and how often
    the features alone should give the true class."""
    labels, (mixture, real) = evidence.labels, fit_mixture(evidence, scores)
    posterior = np.zeros(evidence.held_out.shape)

    def judge_block(block: slice) -> float:
        columns = by_class(scores.values[: len(labels)][block])
        posterior[block] = mixture.posterior(columns, labels[block]).T
        likeliest = mixture.true_classes(columns).argmax(axis=0)
        return float(at_labels(posterior[block], likeliest).sum())

    size = min(max(2**18 // len(mixture.bias), 256), 4096)
    return posterior, real, sum(in_parallel(judge_block, blocks(len(labels), size))) / len(labels)


def _without_label(posterior: Floats, labels: Integers) -> Floats:
    """Leaves the chances of the other classes if the label is wrong, and returns that it is."""
    posterior += 1e-300
    posterior[np.arange(len(labels)), labels] = 0
    wrong: Floats = posterior.sum(axis=1)
    posterior /= wrong[:, None]
    return wrong


def _withheld(wrong: Floats, unjudged: Mask) -> Floats:
    """Leaves these rows no more suspect than the average of the others."""
    usual = 0.0 if unjudged.all() else min(wrong[~unjudged].mean(), _MOST_UNJUDGED_CHANCE)
    return np.where(unjudged, np.minimum(wrong, usual), wrong)
