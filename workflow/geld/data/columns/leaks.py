"""Columns that give the label away. A model that reads one repeats the wrong labels too.

A column that measures the truth can predict the label just as well as one that was copied from it.
They differ on the wrong labels, where only the copy sides with the label against the other columns.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Mask
from geld.base.text import as_text
from geld.core.targets.base import Target
from geld.core.targets.regression.target import RegressionTarget
from geld.data.columns.agreement import Agreement, Pairs
from geld.data.columns.pilot import PilotData
from geld.data.duplicates.numbering import first_rows
from geld.data.slices.columns import Column
from geld.data.slices.disputes import Disputes, far_off, robust_deviation

_TIERS = (0.99, 0.95, 0.8)
"""Columns that agree this well with the label are tested together, the best first. Otherwise a
copy would be covered for by a second one, or a good measurement be tested along with a copy."""
_CODE_THAT_TELLS = 0.85
"""A pair disagrees if either row has slipped, so this is about a copy with 5% to 8% of slips."""
_MOST_CODES = 25
_CODES_A_CLASS = 4
_LEAST_COVERED = 0.1
_FEWEST_BY_CHANCE = 10
_FEWEST_FOR_A_PART = 200
_LEAST_SKILL = 0.15
_FEWEST_ERRORS = 5
_LEAST_BACKED = 0.75
ROUNDING = 0.1
"""A column gives a number exactly if it misses by less than this share of the others' error."""
_WILD = 4.0
"""A number that is this many robust standard deviations from its prediction is taken for wrong."""
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True)
class Suspect:
    """A column that alone predicts the label, or one of its classes or tags, almost perfectly."""

    column: Column
    keys: Floats
    """What predicts the label: the column's cells, whether they are filled, or a part of each."""
    pairs: Pairs
    agreement: Agreement
    is_code: bool
    """Whether the keys have few values."""

    @property
    def strength(self) -> float:
        return max(self.agreement.overall, float(self.agreement.by_output.max()))

    def tells_label(self, target: Target) -> bool:
        """Whether it tells the whole label, or any one tag, well enough to be worth a warning."""
        if not target.classes:  # Measurements of one thing often agree closely.
            return self.strength >= 0.998
        least = _CODE_THAT_TELLS if self.is_code else _TIERS[1]
        return (self.agreement.overall if target.exclusive else self.strength) >= least


def find_suspects(columns: Mapping[str, Column], data: PilotData) -> dict[str, Suspect]:
    """`columns` have the rows of the pilots' sample."""
    suspects = {}
    for name, column in columns.items():
        readings = [_tested(column, keys, data) for keys in _readings(column, data)]
        best = max(readings, key=lambda each: each.strength + each.agreement.overall, default=None)
        if best is not None and best.strength >= _least_strength(best, data.target):
            suspects[name] = best
    return suspects


def _least_strength(suspect: Suspect, target: Target) -> float:
    """A measurement often predicts a class well, so it must do better than a code."""
    return _TIERS[1] if target.classes and not suspect.is_code else _TIERS[2]


def _most_codes(target: Target) -> int:
    return max(_MOST_CODES, _CODES_A_CLASS * target.width)


def _readings(column: Column, data: PilotData) -> Iterator[Floats]:
    """The ways in which a column may hold the label. A key of NaN leaves its row out."""
    few = column.n_values <= _most_codes(data.target)
    if not column.present.all():  # That a cell is filled at all may tell the class.
        yield column.present.astype(np.float64)
    if few or column.is_ordered or not data.target.exclusive:
        yield column.keys
    if few and column.n_values > 2 and (gap := _value_for_gaps(column.keys, data)) is not None:
        yield np.where(column.keys == gap, np.nan, column.keys)
    if not few and not column.is_ordered and data.target.classes:
        yield _telling_tokens(column, data)


def _value_for_gaps(keys: Floats, data: PilotData) -> float | None:
    """A value that may stand for a gap, as `unknown` or -1 do, because it goes with any label."""
    pairs, strata = Pairs.with_equal_keys(keys), data.target.strata(data.labels)
    values, places = np.unique(keys[pairs.left], return_inverse=True)
    unequal = np.bincount(places, strata[pairs.left] != strata[pairs.right], minlength=1)
    by_chance = 1 - np.square(np.bincount(strata) / len(strata)).sum()
    worst = int(unequal.argmax())
    return (
        float(values[worst]) if unequal[worst] > 0.6 * by_chance * (places == worst).sum() else None
    )


def _telling_tokens(column: Column, data: PilotData) -> Floats:
    """For each path or code, the one of its words, numbers or folders that best tells the label."""
    codes, cells = pd.factorize(as_text(column.cells).str.lower())
    tokens = [_tokens(cell[:300]) for cell in cells.tolist()]
    seen: dict[str, Counter[int]] = defaultdict(Counter)
    strata = data.target.strata(data.labels)
    for (code, stratum), count in Counter(
        zip(codes.tolist(), strata.tolist(), strict=True)
    ).items():
        for token in tokens[code]:
            seen[token][stratum] += count
    purity = {token: max(counts.values()) / (counts.total() + 3) for token, counts in seen.items()}
    chosen = [max(own, key=lambda token: (purity[token], token), default="") for own in tokens]
    common = Counter(chosen[code] for code in codes.tolist()).most_common(_most_codes(data.target))
    numbers = {token: number for number, (token, count) in enumerate(common) if token and count > 2}
    keys = np.array([numbers.get(token, np.nan) for token in chosen], dtype=np.float64)[codes]
    # Any long list of names has a few that happen to go with one label.
    return keys if np.isfinite(keys).sum() >= 0.8 * column.present.sum() else keys * np.nan


def _tokens(cell: str) -> set[str]:
    folders = re.split(r"[/\\]", cell)
    return {*_TOKEN.findall(cell), *folders[:-1], re.sub(r"\d+", "", folders[-1])}


def _tested(column: Column, keys: Floats, data: PilotData) -> Suspect:
    covered = np.isfinite(keys)
    if covered.mean() < _LEAST_COVERED:
        keys = keys * np.nan
    is_code = len(np.unique(keys[covered])) <= _most_codes(data.target)
    if is_code or not column.is_ordered:
        pairs, forgiven = Pairs.with_equal_keys(keys), 0
    else:  # Rows of one patient share a measurement, so equal values would prove nothing.
        pairs, forgiven = Pairs.with_next_keys(keys), 2 if data.target.exclusive else 0
    agreement = Agreement.of(pairs, data.target, data.labels, forgiven)
    if column.is_ordered and not data.target.classes and not is_code and agreement.overall >= 0.5:
        pairs = Pairs.in_order_of(keys)  # Equal values are safe to compare now, and agree best.
        agreement = Agreement.of(pairs, data.target, data.labels)
    return Suspect(column, keys, pairs, agreement, is_code)


def follows_from_label(keys: Floats, target: Target, labels: Array) -> bool:
    """Whether the filled cells are a function of the label without exception, and not by chance.

    `labels` are as `_single_values` gives them.
    """
    rows = np.flatnonzero(np.isfinite(keys))
    if len(rows) < _LEAST_COVERED * len(keys):
        return False
    keys = keys[rows]
    if not target.classes:
        return len(rows) >= 3 * _FEWEST_BY_CHANCE and _rises_or_falls(keys, labels[rows])
    classes = labels[rows]
    first = first_rows(classes)
    if (keys != keys[first[classes]]).any():
        return False
    shuffled = np.random.default_rng(0).permutation(keys)
    return bool((shuffled != shuffled[first[classes]]).sum() >= _FEWEST_BY_CHANCE)


def _single_values(target: Target, labels: Array) -> Array:
    """Each label as one value: the number itself, or a code for its class or its set of tags."""
    return target.coded(labels)[0] if target.classes else labels


def _rises_or_falls(keys: Floats, numbers: Floats) -> bool:
    """Few numbers repeat, so a function of them is recognised by being monotonic."""
    order = np.argsort(numbers, kind="stable")
    steps, gaps = np.diff(keys[order]), np.diff(numbers[order])
    if not (steps.any() and gaps.any()) or not ((steps >= 0).all() or (steps <= 0).all()):
        return False
    # Bands cut through the numbers. A flag with a large effect parts them where there are none.
    return bool(0 < gaps[steps != 0].min() <= 20 * np.median(gaps[gaps > 0]))


def find_copies(
    columns: Mapping[str, Column],
    labels: Array,
    suspects: Mapping[str, Suspect],
    sample: Mapping[str, Column],
    data: PilotData,
    *,
    can_spare: bool,
) -> list[str]:
    """The columns that follow from the label exactly, and so could never expose a wrong one.

    `columns` and `labels` have all rows, because one exception would show such a column's worth.
    With `can_spare`, as beside images, nothing is lost by leaving out a true measurement.
    """
    target, exact = data.target, {}
    sampled = _single_values(target, data.labels)
    for name, column in sample.items():
        if follows_from_label(column.keys, target, sampled):
            if follows_from_label(columns[name].keys, target, _single_values(target, labels)):
                exact[name] = column.keys
        elif name in suspects and _is_exact_in_part(suspects[name], data, can_spare=can_spare):
            exact[name] = suspects[name].keys
    if not exact or can_spare or _restate_label(exact, data):
        return list(exact)
    # They tell only a part of the label, as `has feathers` does of an animal's class.
    enough = len(labels) >= _FEWEST_FOR_A_PART
    return list(exact) if enough and data.skill(data.fit(exact).held_out) >= _LEAST_SKILL else []


def _is_exact_in_part(suspect: Suspect, data: PilotData, *, can_spare: bool) -> bool:
    """Whether it is a path that holds the label, or a copy with a value of its own for a gap."""
    if can_spare and suspect.agreement.overall >= _TIERS[0]:
        return True
    if suspect.keys is suspect.column.keys or suspect.agreement.overall < 1:
        return False
    return suspect.column.kind == "path" or follows_from_label(
        suspect.keys, data.target, _single_values(data.target, data.labels)
    )


def _restate_label(exact: Mapping[str, Floats], data: PilotData) -> bool:
    """Whether one of these columns tells the whole label, or all of them together do."""
    target, labels = data.target, data.labels
    together = np.unique(
        np.nan_to_num(list(exact.values()), nan=np.inf), axis=1, return_inverse=True
    )
    for keys in (*exact.values(), together[1].ravel().astype(np.float64)):
        filled = np.isfinite(keys)
        n_labels = len(np.unique(target.coded(labels[filled])[0]))
        if len(np.unique(keys[filled])) >= (n_labels if target.classes else min(n_labels, 50)):
            return True
    return False


def find_vouching(suspects: Mapping[str, Suspect], data: PilotData, gone: list[str]) -> list[str]:
    """The suspects that side with labels which the other columns, less those `gone`, refute."""
    found: list[str] = []
    tested: list[str] = []
    for tier in _TIERS:
        names = [n for n, each in suspects.items() if each.strength >= tier and n not in gone]
        if len(names) == len(tested):
            continue
        tested = names
        predicted = data.fit([*gone, *names]).held_out
        errors = clear_errors(data, predicted)
        found += [
            name
            for name in names
            if name not in found and _vouches(suspects[name], data, predicted, errors)
        ]
    return found


def clear_errors(data: PilotData, predicted: Floats) -> Mask:
    """The rows whose labels these predictions refute, if the labels show signs of noise at all.

    Hard rows are disputed where the model is unsure. Wrong labels are also where it is sure.
    """
    if isinstance(data.target, RegressionTarget):
        return far_off(data.target, data.labels, predicted, _WILD)
    if data.target.exclusive:
        disputes = Disputes.of_vectors(data.target, data.labels, predicted)
        disputed, confidence = disputes.disputed[:, None], disputes.confidence[:, None]
    else:
        disputed, confidence = np.abs(data.vectors - predicted) > 0.5, np.abs(predicted - 0.5)
    surest = confidence >= np.quantile(confidence, 0.7)
    # Classes that merely overlap leave about the square of the overall rate among the surest rows.
    overall = disputed.mean()
    is_noisy = disputed[surest].mean() >= max(0.25, 1.5 * overall) * overall
    clear: Mask = (disputed & (confidence >= np.median(confidence))).any(axis=1) & is_noisy
    return clear


def _vouches(suspect: Suspect, data: PilotData, predicted: Floats, errors: Mask) -> bool:
    """Whether, on those errors, rows with the same cell have the given label too."""
    agreement, vectors = suspect.agreement, data.vectors
    told = agreement.by_output >= min(suspect.strength, _TIERS[2])
    outputs = np.flatnonzero(told | (agreement.overall >= _TIERS[2]))
    # If the other columns know nothing of a class, this one is what it rests on.
    missed = np.square(vectors - predicted)[:, outputs].mean(axis=0).sum()
    if missed > (1 - _LEAST_SKILL) * vectors[:, outputs].var(axis=0).sum():
        return False
    if not data.target.classes:  # Any good measurement explains some numbers that seem wild.
        steps = vectors[suspect.pairs.left] - vectors[suspect.pairs.right]
        if robust_deviation(steps) > ROUNDING * robust_deviation(vectors - predicted):
            return False
    chosen = errors[suspect.pairs.left]
    rows, partners = suspect.pairs.left[chosen], suspect.pairs.right[chosen]
    given, guess = vectors[rows][:, outputs], predicted[rows][:, outputs]
    theirs = vectors[partners][:, outputs]
    concerned = np.abs(given - guess).max(axis=1, initial=0) > (0.5 if data.target.classes else 0)
    backed = np.square(theirs - given).sum(axis=1) < np.square(theirs - guess).sum(axis=1)
    return bool(concerned.sum() >= _FEWEST_ERRORS and backed[concerned].mean() >= _LEAST_BACKED)
