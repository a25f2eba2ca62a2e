"""Numbers: the chance of an error, the slip behind it, and the number to suggest."""

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats
from geld.core.targets.regression.target import RegressionTarget
from geld.detect.background import Background
from geld.detect.evidence import Judgement
from geld.detect.noise.densities import RIGHT, SLIPS, Residuals
from geld.detect.noise.limits import Proof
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
    slips = errors[:, -len(SLIPS) :]
    slip, slipped = slips.argmax(axis=1), 2 * slips.max(axis=1) > errors.sum(axis=1)
    mended = _to_digits(labels / np.array(list(SLIPS))[slip])
    alternatives = np.where(slipped, mended, _rounded_like(known[:count], expected, target))
    chances = np.maximum(wrong, far_off(rows)[-len(labels) :])
    proof = Proof.of(wrong)
    found = case.answers.settle(chances, alternatives, proof.rate)
    named = slipped & found.flagged & (found.suggested == mended)
    names = np.where(named, np.array(list(SLIPS.values()), dtype=object)[slip], "")
    scaled, guesses = scale.apply(known[:count]), scale.apply(rows.expected[:count])
    model, guess = (np.minimum(np.abs(each), 2).mean() for each in (scaled - guesses, scaled))
    skill, warnings = float(1 - model / guess), []
    if found.interval is None:
        warnings = weak_skill(skill, _WEAK_SKILL, "Only values far beyond the usual are found")
    columns = {"expected": expected, "slip": pd.Series(names, dtype=str)}
    return Judgement(found, warnings, columns, case.facts(found, proof.certain, skill))


@likeliest.register
def _likeliest(target: RegressionTarget, background: Background, means: Floats) -> Array:
    return _rounded_like(background.evidence.labels, target.expected(means)[0], target)


def _rounded_like(labels: Floats, values: Floats, target: RegressionTarget) -> Floats:
    """To the labels' own decimals, or to about a thousandth of their range if that is coarser."""
    sample = labels[:: max(len(labels) // 1000, 1)]
    fitting = (d for d in range(12) if np.mean(sample.round(d) == sample) >= 0.9)
    useful = np.maximum(2 + np.ceil(np.log10(target.scale.slope(values))), 0)
    return _rounded(values, np.minimum(next(fitting, 99), useful))


def _to_digits(values: Floats) -> Floats:
    """Without the error of a division, which turns 0.7 into 0.7000000000000001."""
    return _rounded(values, 13 - np.floor(np.log10(np.abs(values) + 1e-100)))


def _rounded(values: Floats, decimals: Floats) -> Floats:
    return np.round(values * 10.0**decimals) / 10.0**decimals + 0.0
