"""The verdict on class labels, once the checked rows have had their say."""

from dataclasses import replace

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, blocks, log_softmax, small_blocks
from geld.base.hardware.threads import for_each
from geld.detect.checks.learning import Teachers, learn
from geld.detect.checks.verdict import Doubts, Outcomes, conclude
from geld.detect.evidence import Checks, Evidence, Verdict, error_chance
from geld.detect.slice_doubts import with_least_error


def settle_classes(
    evidence: Evidence,
    checks: Checks,
    posterior: Floats,
    certain: Mask,
    least_rate: float,
    *,
    log_probs: Floats | None = None,
    takes_likeliest: bool = False,
) -> Verdict:
    """`posterior` has the (N, C) probabilities of the true classes without checks.

    `log_probs` is what the features alone say, if that is not the held-out predictions. The other
    arguments are as in `Doubts` and `conclude`.
    """
    labels, truth = evidence.labels, checks.truth
    posterior = with_least_error(posterior, evidence)
    wrong, known = checks.answered & (truth != labels), truth >= 0
    chance = error_chance(posterior, labels)
    teachers = Teachers.among(checks, wrong, chance)
    if len(teachers.rows):
        predicted = evidence.held_out if log_probs is None else log_probs
        posterior = _learnt(evidence, truth, posterior, predicted, teachers)
        chance = error_chance(posterior, labels)
    alternative, other_chance = _alternatives(posterior, labels)
    doubts = Doubts(chance, alternative, other_chance, certain, least_rate)
    outcomes = Outcomes(checks, labels, np.where(known, truth, labels), wrong, truth == alternative)
    verdict = conclude(doubts, outcomes, teachers, takes_likeliest=takes_likeliest)
    return replace(verdict, transition=_transition(posterior, labels, truth))


def _alternatives(posterior: Floats, labels: Integers) -> tuple[Integers, Floats]:
    """Each row's likeliest class other than its label, and that class's probability."""
    classes, chances = np.empty(len(labels), dtype=np.intp), np.empty(len(labels))

    def fill(block: slice) -> None:
        others = np.array(posterior[block], order="C")
        starts = np.arange(0, others.size, others.shape[1])
        others.put(starts + labels[block], -1)
        classes[block] = others.argmax(axis=1)
        chances[block] = others.take(starts + classes[block])

    for_each(fill, small_blocks(posterior.shape))
    return classes, chances


def _learnt(
    evidence: Evidence, truth: Integers, start: Floats, log_probs: Floats, teachers: Teachers
) -> Floats:
    classes = np.arange(start.shape[1])
    given = np.equal.outer(evidence.labels, classes).astype(np.float32)
    log_probs = np.maximum(log_softmax(log_probs.astype(np.float32)), -10)
    # An answer that names a new class says only that the given one is wrong.
    rows = teachers.rows
    any_other = (1 - given[rows]) * (start[rows] + 1e-9)
    answers = np.where(truth[rows, None] >= 0, truth[rows, None] == classes, any_other)
    answers /= answers.sum(axis=1, keepdims=True)
    margin = given * (log_probs - log_probs.max(axis=1, keepdims=True))
    # A true class may hide under one label, or under the models' belief in another class.
    context = [0.7 * given, np.exp(log_probs)]
    inputs = [log_probs, 0.3 * margin]
    return learn(start, given, answers, teachers, evidence, inputs=inputs, context=context)


def _transition(posterior: Floats, labels: Integers, truth: Integers) -> Floats:
    """The share of each true class that has each label. A checked row counts by its answer."""
    from scipy.sparse import csc_array

    width, known = posterior.shape[1], truth >= 0
    # The speck on the diagonal gives a class that no row belongs to a row that sums to one.
    joint = 1e-3 * np.eye(width)
    np.add.at(joint, (labels[known], truth[known]), 1)
    for block in blocks(len(labels), max(2**14, 8 * width)):  # Single precision needs short sums.
        weights = (~known[block]).astype(posterior.dtype)
        parts = weights, labels[block], np.arange(len(weights) + 1)
        joint += csc_array(parts, shape=(width, len(weights))) @ posterior[block]
    return np.asarray(joint.T / joint.sum(axis=0)[:, None])
