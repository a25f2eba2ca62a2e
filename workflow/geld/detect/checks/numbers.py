"""The verdict on numbers, once the checked rows have had their say.

The cause of a number plays the part of its class: it is right, it has one of the known slips such
as a factor of 1,000, or it is wrong in some other way.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Mask, at_labels
from geld.detect.checks.answers import Answers
from geld.detect.checks.learning import Teachers, learn
from geld.detect.checks.verdict import Doubts, Outcomes, conclude
from geld.detect.evidence import Evidence, Verdict


@dataclass(frozen=True)
class NumberDoubts:
    """What is believed of N numbers without checks."""

    causes: Floats
    """(N, 2 + S) chances that each is right, is wrong without a slip, or has each of S slips."""
    unslipped: Floats
    """(N, S) the true number under each slip."""
    expected: Floats
    """(N,) what the held-out models predict."""
    deviations: Floats
    """(N,) how many of their standard deviations the label lies above that."""
    certain: Mask
    least_rate: float


def settle_numbers(
    answers: Answers,
    evidence: Evidence,
    start: NumberDoubts,
    rounded: Callable[[Floats], Floats],
) -> Verdict:
    """`rounded` gives estimates as many digits as the labels have."""
    labels, true, wrong, causes = answers.given, answers.true, answers.wrong, start.causes
    teachers = Teachers.among(answers.checks, wrong, 1 - causes[:, 0])
    fits_slip = np.isclose(start.unslipped, true[:, None], rtol=1e-3, atol=0) & wrong[:, None]
    unexplained = wrong & ~fits_slip.any(axis=1)
    if len(teachers.rows):
        seen = np.column_stack([~wrong, unexplained, fits_slip])[teachers.rows]
        causes = _learnt(evidence, start, seen / seen.sum(axis=1, keepdims=True), teachers)
    chance = (1 - causes[:, 0]).clip(0, 1)
    slip = causes[:, 2:].argmax(axis=1)
    slip_chance = at_labels(causes[:, 2:], slip)
    slipped = 2 * slip_chance > chance
    estimates = rounded(_estimates(labels, start.expected, true, unexplained))
    alternative = np.where(slipped, at_labels(start.unslipped, slip), estimates)
    # An estimate never hits the true number, so a change counts as right if it comes nearer.
    mended = wrong & (np.abs(alternative - true) < np.abs(labels - true))
    other_chance = np.where(slipped, slip_chance, chance) * (alternative != labels)
    doubts = Doubts(chance, alternative, other_chance, start.certain & slipped, start.least_rate)
    return conclude(doubts, Outcomes(answers.checks, labels, true, wrong, mended), teachers)


def _learnt(evidence: Evidence, start: NumberDoubts, answers: Floats, teachers: Teachers) -> Floats:
    right = np.zeros(start.causes.shape, dtype=np.float32)
    right[:, 0] = 1
    deviations = np.arcsinh(start.deviations).clip(-5, 5)
    inputs = [right * np.abs(deviations)[:, None]]
    # The direction matters too: a stuck or drifting instrument errs to one side.
    return learn(
        start.causes, right, answers, teachers, evidence, inputs=inputs, context=[deviations]
    )


def _estimates(labels: Floats, expected: Floats, true: Floats, corrected: Mask) -> Floats:
    """The true numbers of wrong labels, by a line through the rows that were `corrected`.

    The line says how much of a wrong label's distance from the prediction is real: nothing if it is
    a wild value, and all but a constant if an instrument is offset. It is Theil and Sen's, which a
    few wild values cannot tilt.
    """
    if corrected.sum() < 5:
        return expected
    from scipy.stats import theilslopes

    rows, distances = np.flatnonzero(corrected)[:1000], labels - expected
    misses = (true - expected)[rows]
    slope = theilslopes(misses, distances[rows]).slope if np.ptp(distances[rows]) else 0
    slope = np.clip(slope, 0, 1)
    # The line is not extended beyond the labels that it has seen.
    within = distances.clip(distances[rows].min(), distances[rows].max())
    return np.asarray(expected + slope * within + np.median(misses - slope * distances[rows]))
