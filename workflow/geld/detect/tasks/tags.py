"""Tags: the chance of an error, and the tag that is missing or extra."""

import numpy as np

from geld.base.arrays import Array, Floats
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.detect.background import Background
from geld.detect.evidence import Judgement
from geld.detect.noise.flips import flips
from geld.detect.tasks.case import Case, judge, likeliest, weakness


@judge.register
def _tags(target: MultilabelTarget, case: Case) -> Judgement:
    marks, (known, means, count) = case.evidence.labels, case.rows()
    shares = case.own(flips(known, logits := target.logits(means), count))[:, 1:]
    wrong = shares.sum(axis=1).clip(0, 1)
    mended = marks ^ np.equal.outer(shares.argmax(axis=1), np.arange(target.width))
    # The chances add up to the most that the data allows, and the rate is to be a lower estimate.
    found = case.answers.settle(wrong, mended, float(np.mean(wrong * (wrong > 0.5))))
    columns = {
        "missing_tags": case.written(found.suggested & ~marks),
        "extra_tags": case.written(marks & ~found.suggested),
    }
    known, logits = known[:count], logits[:count]
    errors = [np.abs(known - each).mean() for each in ((logits > 0) * 1.0, known.mean(axis=0))]
    return Judgement(
        found, weakness(errors, found.interval, "Tags are judged mostly by the others"), columns
    )


@likeliest.register
def _likeliest(target: MultilabelTarget, background: Background, means: Floats) -> Array:
    return target.logits(means) > 0
