"""Which labels are wrong, estimated from the fold models and from any rows that people checked."""

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, blocks, log_softmax
from geld.base.hardware.threads import in_parallel
from geld.detect.checks.audit import Audit
from geld.detect.checks.verdict import settled
from geld.detect.evidence import UNCHECKED, Checks, Contest, Estimate, Evidence
from geld.detect.noise.contests import find_contests, is_local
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


def estimate(evidence: Evidence, checks: Checks | None = None) -> Estimate:
    labels, means = evidence.labels, evidence.means
    checks = checks or Checks(np.full(len(labels), UNCHECKED), 1 + np.arange(len(labels)))
    audit, truth = Audit.among(checks), checks.truth
    audited = np.arange(0) if audit is None else audit.rows
    unlearnt, ambiguous = unlearnt_classes(means, labels), ambiguous_rows(means, labels)
    unjudged = unlearnt[labels] | ambiguous
    contests: list[Contest] = []
    if beats_chance(evidence):
        known = audited[truth[audited] >= 0]
        posterior, real, accuracy = _by_mixture(evidence, Scores.of(evidence, known, truth[known]))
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

    found = settled(posterior, evidence.held_out, labels, checks, float(slips.mean()))
    return Estimate(
        **vars(found), accuracy=accuracy, unlearnt=unlearnt, ambiguous=ambiguous, contests=contests
    )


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
