"""The verdict on class labels, once the checked rows have had their say."""

from dataclasses import replace

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, log_softmax
from geld.detect.checks.learning import Teachers, learn
from geld.detect.checks.verdict import Doubts, Outcomes, conclude
from geld.detect.evidence import Checks, Evidence, Verdict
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
    teachers = Teachers.among(checks, wrong, 1 - at_labels(posterior, labels))
    if len(teachers.rows):
        predicted = evidence.held_out if log_probs is None else log_probs
        posterior = _learnt(evidence, truth, posterior, predicted, teachers)
    others = posterior.copy()
    others[np.arange(len(labels)), labels] = -1
    alternative = others.argmax(axis=1)
    chance = np.clip(1 - at_labels(posterior, labels), 0, 1)
    doubts = Doubts(chance, alternative, at_labels(posterior, alternative), certain, least_rate)
    outcomes = Outcomes(checks, labels, np.where(known, truth, labels), wrong, truth == alternative)
    verdict = conclude(doubts, outcomes, teachers, takes_likeliest=takes_likeliest)

    np.copyto(others, posterior)
    others[known] = np.equal.outer(truth[known], np.arange(posterior.shape[1]))
    return replace(verdict, transition=_transition(others, labels))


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


def _transition(posterior: Floats, labels: Integers) -> Floats:
    # The speck on the diagonal gives a class that no row belongs to a row that sums to one.
    joint = 1e-3 * np.eye(posterior.shape[1])
    np.add.at(joint, labels, posterior)
    return np.asarray(joint.T / joint.sum(axis=0)[:, None])
