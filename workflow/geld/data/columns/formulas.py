"""Columns computed from a numeric label and other columns, such as a price per square metre.

If a formula of the columns gives the label exactly, even where the label is wild, then one of its
columns was computed from the label. If the wild labels break the formula, it is what exposes them.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.core.targets.regression.target import RegressionTarget
from geld.data.columns.leaks import ROUNDING, clear_errors
from geld.data.columns.pilot import PilotData
from geld.data.slices.columns import Column
from geld.data.slices.disputes import robust_deviation

_MOST_FORMULAS = 4
_MOST_WITH_GAPS = 10
_ROWS_A_COLUMN = 10
_FEWEST_ERRORS = 3
_FEWEST_VALUES = 10
_LEAST_SKILL = 0.1


@dataclass(frozen=True)
class _Formula:
    derived: str
    """The column that was most likely computed from the label."""
    values: Floats
    """The label that the formula gives each row, or NaN where it does not apply."""
    within_rounding: bool
    """Whether it misses by no more than the rounding of the derived column explains."""


def find_derived(
    columns: Mapping[str, Column], data: PilotData, gone: Collection[str]
) -> list[str]:
    """`columns` have the rows of the pilots' sample. Those in `gone` are left out already."""
    target = data.target
    if not isinstance(target, RegressionTarget):
        return []
    numbers = {n: c for n, c in columns.items() if c.kind == "number" and n not in gone}
    formulas: list[_Formula] = []
    while len(formulas) < _MOST_FORMULAS and (formula := _exact_formula(numbers, data.labels)):
        formulas.append(formula)
        del numbers[formula.derived]
    if not formulas:
        return []
    predicted = data.fit([*gone, *(each.derived for each in formulas)]).held_out
    wild = clear_errors(data, predicted)
    misses = np.abs(target.scale.apply(data.labels) - predicted[:, 0])
    if data.skill(predicted, ~wild) < _LEAST_SKILL:
        return []
    derived = []
    for formula in formulas:
        off = np.abs(target.scale.apply(formula.values) - target.scale.apply(data.labels))
        applies = np.isfinite(off)
        is_close = robust_deviation(off[applies]) < ROUNDING * robust_deviation(misses)
        exact = is_close or formula.within_rounding
        backed = (off < 2 * ROUNDING * misses)[wild & applies]
        if exact and backed.sum() >= _FEWEST_ERRORS and backed.mean() >= 0.75:
            derived.append(formula.derived)
    return derived


def _exact_formula(columns: Mapping[str, Column], labels: Floats) -> _Formula | None:
    """A weighted sum of columns, or a product of their powers, that gives the label."""
    for logarithmic in (True, False):
        wanted = _in_space(labels, logarithmic)
        terms = {name: _in_space(column.keys, logarithmic) for name, column in columns.items()}
        for names in _sets_of_terms(terms):
            matrix = np.column_stack([terms[name] for name in names])
            rows = np.isfinite(matrix).all(axis=1) & np.isfinite(wanted)
            if rows.sum() < _ROWS_A_COLUMN * (len(names) + 1):
                continue
            fitted, slopes = _least_squares(matrix, wanted, rows)
            misses = np.abs(wanted - fitted)[rows]
            spread = robust_deviation(wanted[rows] - np.median(wanted[rows]))
            members = np.abs(slopes) * matrix[rows].std(axis=0) > ROUNDING * spread
            candidates = members & [columns[name].n_values > _FEWEST_VALUES for name in names]
            if not candidates.any() or np.median(misses) > spread / 2:
                continue
            steps = np.zeros(len(names))
            for at in np.flatnonzero(candidates).tolist():
                steps[at] = np.quantile(_rounding(columns[names[at]].keys[rows], logarithmic), 0.75)
            within_rounding = np.quantile(misses, 0.9) <= 1.3 * np.abs(slopes) * steps
            is_close = np.quantile(misses, 0.98) <= 2 * ROUNDING * spread
            if not (is_close or within_rounding.any()):  # The usual case, and the rest is slow.
                continue
            at = int((_kurtosis(matrix[rows], members) * candidates).argmax())
            if is_close or within_rounding[at]:
                values = np.exp(fitted.clip(-700, 700)) if logarithmic else fitted
                return _Formula(names[at], values, bool(within_rounding[at]))
    return None


def _rounding(values: Floats, logarithmic: bool) -> Floats:
    """The most by which rounding to the column's smallest step can have changed each value."""
    half_step = np.diff(np.unique(values)).min(initial=np.ptp(values)) / 2
    errors: Floats = half_step / values if logarithmic else np.full(len(values), half_step)
    return errors


def _in_space(values: Floats, logarithmic: bool) -> Floats:
    return np.log(np.where(values > 0, values, np.nan)) if logarithmic else values


def _sets_of_terms(terms: Mapping[str, Floats]) -> Iterator[list[str]]:
    """The columns with hardly a gap, and then those with each other column in turn."""
    filled = {name: float(np.isfinite(values).mean()) for name, values in terms.items()}
    whole = [name for name, share in filled.items() if share >= 0.98]
    if whole:
        yield whole
    gappy = [name for name, share in filled.items() if 0.1 <= share < 0.98]
    for name in sorted(gappy, key=lambda name: -filled[name])[:_MOST_WITH_GAPS]:
        yield [*whole, name]


def _least_squares(matrix: Floats, wanted: Floats, rows: Mask) -> tuple[Floats, Floats]:
    """The fitted values, and each column's slope.

    The second fit leaves out the worst rows of the first, so that a few slips do not tilt it.
    """
    centred = matrix - matrix[rows].mean(axis=0)
    deviations = centred[rows].std(axis=0)
    deviations[deviations == 0] = 1
    scaled = centred / deviations
    design, used = np.column_stack([scaled, np.ones(len(scaled))]), rows
    for _ in range(2):
        weights = np.linalg.lstsq(design[used], wanted[used], rcond=1e-9)[0]
        misses = np.abs(wanted - design @ weights)
        used = rows & (misses <= np.quantile(misses[rows], 0.98))
    return design @ weights, weights[:-1] / deviations


def _kurtosis(matrix: Floats, members: Mask) -> Floats:
    """Of each column, less what the columns outside the formula explain.

    A column that was computed from the label has inherited its wild values.
    """
    others = np.column_stack([matrix[:, ~members], np.ones(len(matrix))])
    residuals = matrix - others @ np.linalg.lstsq(others, matrix, rcond=1e-9)[0]
    squares = np.square(residuals / (np.abs(residuals).max(axis=0) + 1e-300))
    kurtosis: Floats = np.square(squares).mean(axis=0) / (np.square(squares.mean(axis=0)) + 1e-300)
    return kurtosis
