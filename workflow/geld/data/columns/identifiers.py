"""Finds a column of ids that repeat, such as a patient's, whose rows belong in one fold.

A model that has seen other rows of a patient repeats that patient's label, right or wrong.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.text import as_text
from geld.core.targets.base import Target
from geld.data.columns.agreement import Agreement, Pairs
from geld.data.columns.pilot import PilotData, standardised
from geld.data.duplicates.search import equal_rows
from geld.data.slices.columns import Column

_NAME = re.compile(
    r"(id|uuid|guid|key|mrn|ref|no|nr|number|patient|subject|participant|person|customer|client|"
    r"user|account|speaker|video|household|case)"
)
_SAMPLE = 4000
_RUN = 5
_ENOUGH_TO_DIFFER = 40
_FEWEST_GROUPS = 20
_GROUPS_A_CLASS = 3
_GROUPS_A_FOLD = 3
_LEAST_REPEATED = 0.2
"""The share of the rows whose id must have occurred before."""
_FEWEST_PAIRS_OF_NUMBERS = 150
"""With fewer repeats, a measurement's equal values may look alike by chance."""
_SAME_LABEL, _ONE_LABEL = 0.5, 0.95
_ALIKE = 0.6
"""Rows of one id count as alike if their squared distance is below this share of other rows'."""
_LEAST_SKILL = 0.1


def find_group_column(
    columns: Mapping[str, Column],
    features: Mapping[str, Array],
    target: Target,
    labels: Array,
    folds: int,
) -> str | None:
    """The column that best serves as the group. Of several, it is that with the fewest values."""
    fewest = max(_FEWEST_GROUPS, _GROUPS_A_FOLD * folds)
    if target.exclusive:
        fewest = max(fewest, _GROUPS_A_CLASS * target.width)
    found = []
    for column in columns.values():
        if column.kind == "date" or column.is_measurement:
            continue
        if not _is_named(column) and _labels_clearly_differ(column, target, labels):
            continue
        rows, ranks = _whole_groups(column.keys)
        if not _repeats_like_ids(ranks, folds) or column.n_values < fewest:
            continue
        # Copies of a row repeat every one of its cells, and stay in one fold anyway.
        cells = np.column_stack(
            [ranks, *(each[rows, :_ENOUGH_TO_DIFFER] for each in features.values())]
        )
        first = np.unique(equal_rows(cells), return_index=True)[1]
        rows, ranks = rows[first], ranks[first]
        if _repeats_like_ids(ranks, folds):
            others = {name: each for name, each in features.items() if name != column.name}
            sample = replace(column.take(rows), keys=ranks)
            if _is_identifier(sample, others, rows, target, labels[rows]):
                found.append(column)
    return min(found, key=lambda each: (each.n_values, each.name)).name if found else None


def _labels_clearly_differ(column: Column, target: Target, labels: Array) -> bool:
    """A quick look at some rows, which spares most columns of a large table the full test."""
    step = len(labels) // _SAMPLE + 1
    pairs = Pairs.with_equal_keys(column.keys[::step])
    if len(pairs) < _SAMPLE / 10:
        return False
    return Agreement.of(pairs, target, labels[::step]).overall < _SAME_LABEL / 2


def _whole_groups(keys: Floats) -> tuple[Integers, Floats]:
    """A sample that has all rows of some short runs of values, and the rank of each row's value."""
    rows = np.flatnonzero(np.isfinite(keys))
    ranks = np.unique(keys[rows], return_inverse=True)[1]
    if len(rows) > _SAMPLE:
        runs = np.random.default_rng(0).permutation(ranks.max() // _RUN + 1)
        count = max(len(runs) * _SAMPLE // len(rows), 2 * _FEWEST_GROUPS)
        chosen = np.flatnonzero(runs[ranks // _RUN] < count)
        chosen = chosen[:: max(len(chosen) // (2 * _SAMPLE), 1)]
        rows, ranks = rows[chosen], ranks[chosen]
    return rows, ranks.astype(np.float64)


def _repeats_like_ids(ranks: Floats, folds: int) -> bool:
    counts = np.unique(ranks, return_counts=True)[1]
    if len(counts) < _FEWEST_GROUPS or len(counts) > (1 - _LEAST_REPEATED) * len(ranks):
        return False
    return bool(counts.max() <= len(ranks) / max(folds, 5))


def _with_next_value(ranks: Floats, rows: Integers) -> Pairs:
    """Each of those rows with a row of the next higher value, if the sample has one."""
    order = np.random.default_rng(0).permutation(len(ranks))
    order = order[np.argsort(ranks[order], kind="stable")]
    partners = order[np.searchsorted(ranks[order], ranks[rows] + 1).clip(max=len(order) - 1)]
    found = ranks[partners] == ranks[rows] + 1
    return Pairs(rows[found], partners[found])


def _is_identifier(
    column: Column, others: Mapping[str, Array], rows: Integers, target: Target, labels: Array
) -> bool:
    """An id has rows that are alike in their other cells, or that share their label.

    So has a measurement such as age, but then the rows of neighbouring values are alike too. The
    column's keys are the ranks of its values.
    """
    same = Pairs.with_equal_keys(column.keys)
    neighbours = _with_next_value(column.keys, same.left)
    agreement = Agreement.of(same, target, labels).overall
    named = _is_named(column)
    if not others or not (named or agreement >= _SAME_LABEL):
        return False
    is_doubtful = len(same) < _FEWEST_PAIRS_OF_NUMBERS and agreement < _ONE_LABEL
    if column.kind == "number" and not named and is_doubtful:
        return False
    features = {name: standardised(each[rows]) for name, each in others.items()}
    strata = Pairs.with_equal_keys(target.strata(labels).astype(np.float64))
    usual = min(_distance(features, neighbours), _distance(features, strata))
    if _distance(features, same) < _ALIKE * usual:
        return True
    if agreement < _SAME_LABEL:
        return False
    beyond_neighbours = agreement - Agreement.of(neighbours, target, labels).overall
    is_code = as_text(column.cells.head(200)).str.fullmatch(r"\S*\d\S*").mean() > 0.9
    # Ids may have been given out class by class, so one that is named as such needs less.
    if not (named or is_code) or beyond_neighbours < (0.1 if named else agreement / 2):
        return False
    # A product's code may be all that tells its class. Then it has to stay a feature.
    first = np.unique(column.keys, return_index=True)[1]
    data = PilotData({name: each[first] for name, each in features.items()}, target, labels[first])
    return data.skill(data.fit().held_out) >= _LEAST_SKILL


def _is_named(column: Column) -> bool:
    """`patient id` and `userid` name an id, but `acid` and `volcano` do not."""
    last = column.words.rpartition(" ")[2]
    return bool(_NAME.fullmatch(last) or _NAME.fullmatch(last.removesuffix("id")))


def _distance(features: Mapping[str, Floats], pairs: Pairs) -> float:
    """The mean squared distance within the pairs, in which each column counts the same."""
    apart = (np.square(each[pairs.left] - each[pairs.right]).mean() for each in features.values())
    return float(sum(apart)) if len(pairs) else 0.0
