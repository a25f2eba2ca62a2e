"""Tags: the chance of an error, and the tag that is missing or extra."""

import numpy as np

from geld.base.arrays import Floats
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.detect.background import Background
from geld.detect.checks.tags import settle_tags
from geld.detect.checks.unlabelled import Guess, guess_from_logits
from geld.detect.evidence import Judgement
from geld.detect.noise.flips import flips
from geld.detect.noise.proof import Proof
from geld.detect.slice_doubts import flips_with_least_error
from geld.detect.tasks.case import Case, brier_skill, judge, likeliest
from geld.detect.warnings import LEAST_SKILL, weak_skill


@judge.register
def _tags(target: MultilabelTarget, case: Case) -> Judgement:
    marks, (known, means, count) = case.evidence.labels, case.rows()
    shares = case.own(flips(known, logits := target.logits(means), count))[:, 1:]
    wrong = shares.sum(axis=1).clip(0, 1)
    # The probabilities add up to the most that the data allows, and the rate is a lower estimate.
    proof = Proof.of(wrong * (wrong > 1 / 2))
    shares = flips_with_least_error(shares, case.evidence, logits[-len(marks) :])
    found = settle_tags(case.answers, case.evidence, shares, logits[-len(marks) :], *proof)
    columns = {
        "missing_tags": case.written(found.suggested & ~marks),
        "extra_tags": case.written(marks & ~found.suggested),
    }
    skill = brier_skill((1 + np.tanh(logits[:count] / 2)) / 2, known[:count])
    warnings = []
    if found.interval is None:
        warnings = weak_skill(skill, LEAST_SKILL, "Tags are judged mostly by the others")
    return Judgement(found, warnings, columns, case.facts(found, proof.certain, skill))


@likeliest.register
def _likeliest(target: MultilabelTarget, background: Background, means: Floats) -> Guess:
    return guess_from_logits(target, target.logits(means))
