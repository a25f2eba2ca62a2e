"""Which labels are wrong, estimated from the fold models without a known noise rate."""

from dataclasses import replace

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, blocks
from geld.base.parallel import in_parallel
from geld.detect.audit import Audit
from geld.detect.evidence import UNCHECKED, Checks, Estimate, Evidence
from geld.detect.fitting import fit_mixture
from geld.detect.limits import ambiguous_rows, beats_chance, unlearnt_classes
from geld.detect.mixture import by_class
from geld.detect.refinement import refined
from geld.detect.scores import Scores
from geld.detect.verdict import Judgement, verdict

_MOST_UNJUDGED_CHANCE = 0.2
"""Below any cut for a flag."""


def estimate(evidence: Evidence, checks: Checks | None = None) -> Estimate:
    labels = evidence.labels
    audit = None if checks is None else Audit.among(checks)
    judgement = _judge(evidence, checks, audit)
    if checks is None or (checks.truth == UNCHECKED).all():
        return verdict(evidence, judgement)
    posterior, answered, truth = judgement.posterior, checks.answered, checks.truth
    if answered.any():
        log_probs = evidence.means.out_of_fold_log_probs[: len(labels)]
        posterior = refined(posterior, log_probs, labels, np.flatnonzero(answered), truth[answered])
    chance = 1 - at_labels(posterior, labels)
    found = verdict(evidence, replace(judgement, posterior=posterior), truth)
    if audit is None:
        return found
    rate, interval = audit.rate(chance, truth != labels, answered)
    return replace(found, noise_rate=rate, interval=interval, audited=len(audit.rows))


def _judge(evidence: Evidence, checks: Checks | None, audit: Audit | None) -> Judgement:
    labels, first = evidence.labels, evidence.means
    posterior = np.zeros((len(labels), first.mean_log_probs.shape[1]))
    unlearnt, ambiguous = unlearnt_classes(first, labels), ambiguous_rows(first, labels)
    if not beats_chance(first, labels):
        posterior[np.arange(len(labels)), labels] = 1
        return Judgement(posterior, None, unlearnt, ambiguous)
    scores = Scores.of(evidence)
    mixture = fit_mixture(evidence, scores)

    def judge_block(block: slice) -> float:
        columns = by_class(scores.values[: len(labels)][block])
        posterior[block] = mixture.posterior(columns, labels[block]).T
        likeliest = mixture.true_classes(columns).argmax(axis=0)
        return float(at_labels(posterior[block], likeliest).sum())

    size = min(max(2**18 // posterior.shape[1], 256), 4096)
    hits = sum(in_parallel(judge_block, blocks(len(labels), size)))
    _withhold(posterior, labels, unlearnt[labels] | ambiguous)
    return Judgement(posterior, hits / len(labels), unlearnt, ambiguous)


def _withhold(posterior: Floats, labels: Integers, unjudged: Mask) -> None:
    """Leaves these rows no more suspect than the average of the others."""
    wrong = 1 - at_labels(posterior, labels)
    usual = 0.0 if unjudged.all() else np.clip(wrong[~unjudged].mean(), 0, _MOST_UNJUDGED_CHANCE)
    rows = np.flatnonzero(unjudged & (wrong > usual))
    posterior[rows] *= (usual / wrong[rows])[:, None]
    posterior[rows, labels[rows]] = 1 - usual
