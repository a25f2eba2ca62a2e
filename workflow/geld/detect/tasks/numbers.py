"""Numbers: the chance of an error, the slip behind it, and the number to suggest."""

from functools import partial

import numpy as np
import pandas as pd

from geld.base.arrays import Floats
from geld.core.targets.regression.rounding import rounded_like, to_digits
from geld.core.targets.regression.target import RegressionTarget
from geld.detect.background import Background
from geld.detect.checks.numbers import NumberDoubts, settle_numbers
from geld.detect.checks.unlabelled import Guess, guess_numbers
from geld.detect.evidence import Judgement
from geld.detect.noise.densities import RIGHT, SLIPS, Residuals
from geld.detect.noise.proof import Proof
from geld.detect.noise.residuals import causes, far_off
from geld.detect.tasks.case import Case, judge, likeliest
from geld.detect.warnings import weak_skill

_WEAK_SKILL = 0.25


@judge.register
def _number(target: RegressionTarget, case: Case) -> Judgement:
    scale, labels, (known, means, count) = target.scale, case.evidence.labels, case.rows()
    rows = Residuals(known, *target.expected(means))
    errors = case.own(causes(rows, scale, count))[:, RIGHT + 1 :]
    wrong, expected = errors.sum(axis=1).clip(0, 1), rows.expected[-len(labels) :]
    by_slip = errors[:, -len(SLIPS) :]
    chances = np.maximum(wrong, far_off(rows)[-len(labels) :])
    chances = np.maximum(chances, case.evidence.least_error)
    unslipped, proof = to_digits(labels[:, None] / np.array(list(SLIPS))), Proof.of(wrong)
    start = NumberDoubts(
        np.column_stack([1 - chances, np.maximum(chances - by_slip.sum(axis=1), 0), by_slip]),
        unslipped,
        expected,
        (labels - expected) / rows.spreads[-len(labels) :],
        *proof,
    )
    rounded = partial(rounded_like, known[:count], target=target)
    found = settle_numbers(case.answers, case.evidence, start, rounded)
    fits = (unslipped == found.suggested[:, None]) & (unslipped != labels[:, None])
    names = np.array(list(SLIPS.values()), dtype=object)[fits.argmax(axis=1)]
    names[~(found.flagged & fits.any(axis=1))] = ""
    scaled, guesses = scale.apply(known[:count]), scale.apply(rows.expected[:count])
    model, guess = (np.minimum(np.abs(each), 2).mean() for each in (scaled - guesses, scaled))
    skill, warnings = float(1 - model / guess), []
    if found.interval is None:
        warnings = weak_skill(skill, _WEAK_SKILL, "Only values far beyond the usual are found")
    columns = {"expected": expected, "slip": pd.Series(names, dtype=str)}
    return Judgement(found, warnings, columns, case.facts(found, proof.certain, skill))


@likeliest.register
def _likeliest(target: RegressionTarget, background: Background, means: Floats) -> Guess:
    expected, spreads = target.expected(means)
    return guess_numbers(rounded_like(background.evidence.labels, expected, target), spreads)
