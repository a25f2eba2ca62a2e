"""The verdict on sets of tags, once the checked rows have had their say."""

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.detect.checks.answers import Answers
from geld.detect.checks.learning import Teachers, learn
from geld.detect.checks.verdict import Doubts, Outcomes, conclude
from geld.detect.evidence import Evidence, Verdict


def settle_tags(
    answers: Answers,
    evidence: Evidence,
    flips: Floats,
    logits: Floats,
    certain: Mask,
    least_rate: float,
) -> Verdict:
    """`flips` has, without checks, the (N, T) chance that each tag is a row's one mistake.

    `logits` are the held-out predictions of the tags. The other arguments are as in `Doubts`.
    """
    marks, checks, wrong = answers.given, answers.checks, answers.wrong
    chance = flips.sum(axis=1).clip(0, 1)
    teachers = Teachers.among(checks, wrong, chance)
    toggled = np.equal.outer(flips.argmax(axis=1), np.arange(marks.shape[1]))
    other_chance = flips.max(axis=1)
    if len(teachers.rows):
        flips = _learnt_flips(answers, evidence, flips, logits, teachers)
        none_flipped = np.exp(np.log1p(-flips).sum(axis=1))
        chance = _learnt_chance(wrong, evidence, chance, none_flipped, teachers)
        likeliest = np.equal.outer(flips.argmax(axis=1), np.arange(marks.shape[1]))
        toggled = (flips > 0.5) | likeliest
        if_wrong = np.where(toggled, flips, 1 - flips).prod(axis=1) / (1 - none_flipped)
        other_chance = chance * if_wrong.clip(0, 1)
    alternative = marks ^ toggled
    mended = wrong & (alternative == answers.true).all(axis=1)
    doubts = Doubts(chance, alternative, other_chance, certain, least_rate)
    return conclude(doubts, Outcomes(checks, marks, answers.true, wrong, mended), teachers)


def _learnt_flips(
    answers: Answers,
    evidence: Evidence,
    flips: Floats,
    logits: Floats,
    teachers: Teachers,
) -> Floats:
    """Each tag's own chance of being wrong. Mistakes on one row are taken to be independent."""
    marks = answers.given
    start = np.where(marks, 1 - flips, flips).clip(0, 1)
    inputs = [logits.clip(-10, 10) / 2, np.where(marks, 1.0, -1.0)]
    # The row's other tags are the context, since one tag is often given in place of another.
    present = learn(
        start,
        marks.astype(np.float32),
        answers.true[teachers.rows],
        teachers,
        evidence,
        inputs=inputs,
        context=[marks],
        exclusive=False,
    )
    return np.where(marks, 1 - present, present).clip(1e-9, 1 - 1e-9)


def _learnt_chance(
    wrong: Mask, evidence: Evidence, start: Floats, by_tags: Floats, teachers: Teachers
) -> Floats:
    """The chance that a row has any mistake. Mistakes come together, so it has its own fit."""
    right = np.tile([1.0, 0.0], (len(start), 1))
    answers = np.column_stack([~wrong, wrong])[teachers.rows]
    # The geometric mean of the two opinions is the start, and the checks weigh them from there.
    first, second = (np.column_stack([each, 1 - each]) + 1e-3 for each in (1 - start, by_tags))
    both = np.sqrt(first * second)
    both /= both.sum(axis=1, keepdims=True)
    inputs = [np.log(second / first) / 2]
    return learn(both, right, answers, teachers, evidence, inputs=inputs)[:, 1]
