"""From each row's doubts and the answers to flags, best labels and the rate of wrong labels."""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.detect.checks.learning import Teachers
from geld.detect.checks.outlook import NO_OUTLOOK, outlook
from geld.detect.evidence import OTHER_CLASS, Checks, Verdict

LEAST_FLAGGED_CHANCE = 0.25
_HALF_CAUTION = 40
"""With this many telling checks, another label must lead the given one by a half to replace it."""


@dataclass(frozen=True)
class Doubts:
    """What is believed of each row's label. No row's own answer is in it."""

    error_probability: Floats
    alternative: Array
    """The likeliest other label."""
    alternative_probability: Floats
    certain: Mask
    """The rows whose label the labels alone prove wrong."""
    least_rate: float
    """The share of wrong labels to state if there is no audit."""


@dataclass(frozen=True)
class Outcomes:
    """What the checks have shown of each row. The masks are false where there is no answer."""

    checks: Checks
    given: Array
    true: Array
    """The given label, where no other is known."""
    wrong: Mask
    mended: Mask
    """The rows that their alternative would have put right."""


def flags(error_probability: Floats) -> Mask:
    """The flags of highest expected F1.

    On clean data that rule would still flag the least unlikely rows, hence the least chance.
    """
    ordered = np.sort(error_probability[error_probability >= LEAST_FLAGGED_CHANCE])[::-1]
    if not len(ordered):
        return np.zeros(len(error_probability), dtype=bool)
    expected = 2 * ordered.cumsum() / (np.arange(1, len(ordered) + 1) + error_probability.sum())
    flagged: Mask = error_probability >= ordered[expected.argmax()]
    return flagged


def no_verdict(no_labels: Array) -> Verdict:
    """The verdict on a batch in which no row has a label."""
    none = np.zeros(0)
    return Verdict(none, none > 0, no_labels, no_labels, none, none, NO_OUTLOOK, 0, None, 0)


def conclude(
    doubts: Doubts, outcomes: Outcomes, teachers: Teachers, *, takes_likeliest: bool = False
) -> Verdict:
    """A person's answer stands, and the doubts decide the other rows.

    With `takes_likeliest` the given labels have no benefit of the doubt, as suits a mere plurality.
    """
    checks, audit, wrong = outcomes.checks, teachers.audit, outcomes.wrong
    answered, unchecked = checks.answered, checks.unchecked
    chance, other_chance = doubts.error_probability, doubts.alternative_probability
    lead = other_chance - (1 - chance)
    margin = 0 if takes_likeliest else _least_lead(chance, lead, outcomes, teachers.fair)
    changes = (lead > margin) | (doubts.certain & (other_chance > 1 / 2))
    expected_right = np.where(changes, other_chance, 1 - chance)

    flagged = wrong.copy()
    if unchecked.any():
        flagged[unchecked] = flags(chance[unchecked])
    suggested, best = outcomes.true.copy(), outcomes.true.copy()
    disputed = (~answered & (flagged | (lead > 0))) | (checks.truth == OTHER_CLASS)
    suggested[disputed] = doubts.alternative[disputed]
    best[unchecked & changes] = doubts.alternative[unchecked & changes]
    best_probability = np.where(unchecked, expected_right, np.where(answered, 1.0, 1 - chance))

    rate, interval = max(doubts.least_rate, float(wrong.mean())), None
    if audit is not None:
        # The learnt chances would give a narrower interval, but one that misses too often: a row's
        # fit has not seen its answer, yet it rests on the other rows of the same audit.
        rate, interval = audit.rate(teachers.error_probability, wrong, answered)
    uncertainty = np.minimum(chance, 1 - other_chance)
    was_right = np.where(changes, outcomes.mended, ~wrong)
    return Verdict(
        error_probability=np.where(answered, wrong, chance),
        flagged=flagged,
        suggested=suggested,
        best=best,
        best_probability=best_probability,
        uncertainty=uncertainty,
        outlook=outlook(audit, unchecked, changes, expected_right, was_right, chance, uncertainty),
        noise_rate=rate,
        interval=interval,
        audited=0 if audit is None else len(audit.rows),
    )


def _least_lead(chance: Floats, lead: Floats, outcomes: Outcomes, checked: Integers) -> float:
    """By how much another label's probability must exceed the given one's for an unchecked change.

    Changes within the error of the fitted probabilities do as much harm as good. That error shrinks
    with the checks of rows that were in doubt, and far more slowly with those of plain rows. Most
    telling is that changes would have put more checked rows right than chance explains.
    """
    telling = float((4 * chance * (1 - chance) + 0.1)[checked].sum())
    tried = checked[lead[checked] > 0]
    gain = outcomes.mended[tried].sum() - (~outcomes.wrong[tried]).sum()
    telling += _HALF_CAUTION * max(float(gain - np.sqrt(2 * len(tried))), 0)
    return _HALF_CAUTION / (_HALF_CAUTION + telling)
