"""Chooses a table's columns by what they contain, before any fold model is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from geld.base.arrays import Array, Integers
from geld.base.text import listing
from geld.core.targets.base import Target
from geld.data.columns.agreement import Agreement, Pairs
from geld.data.columns.formulas import find_derived
from geld.data.columns.identifiers import find_group_column
from geld.data.columns.leaks import Suspect, find_copies, find_suspects, find_vouching
from geld.data.columns.pilot import PilotData, standardised
from geld.data.columns.sources import find_sources
from geld.data.duplicates.search import equal_rows
from geld.data.slices.columns import Column

LEAK = "left out: it gives the label away"
SOURCE = "left out: it vouches for a slice"
GROUP = "group, since it repeats like an id"
IMAGE = ""
"""The name under which an image's embedding stands among the columns. No column is so named."""

_SAMPLE_SIZES = (4000, 30_000)
"""The pilots see a tenth of the rows, within these limits."""
_MOST_LABEL_CELLS = 2**22
_FEWEST_ROWS = 30
_MOST_COLUMNS = 200
"""The pilots read no more columns than these. All are tested for being a copy of the label."""


@dataclass(frozen=True)
class Labelled:
    """What the choice must know of the input's usable rows, besides their columns."""

    target: Target
    labels: Array
    groups: Integers | None
    """The groups that the user has named."""
    folds: int


@dataclass
class Choice:
    uses: dict[str, str] = field(default_factory=dict)
    """What becomes of each column that is not to be a feature: `LEAK`, `SOURCE` or `GROUP`."""
    warnings: list[str] = field(default_factory=list)

    def having(self, use: str) -> list[str]:
        return [name for name, own in self.uses.items() if own == use]


def choose_columns(
    columns: Mapping[str, Column],
    features: Mapping[str, Array],
    rows: Labelled,
) -> Choice:
    """Decides which `columns` would hide wrong labels.

    `features` has the features of those columns, of prose and vectors, and of the `IMAGE`.
    """
    choice, groups = Choice(), rows.groups
    columns = dict(columns)
    if not columns or len(features) < 2:
        return choice
    if groups is None and (
        group := find_group_column(columns, features, rows.target, rows.labels, rows.folds)
    ):
        groups = group_numbers(columns.pop(group))
        features = {name: values for name, values in features.items() if name != group}
        choice.uses[group] = GROUP
        choice.warnings.append(
            f"Column '{group}' repeats like an id, so it is the group: its rows stay in one fold, "
            "and it is no feature. To make it one, give --use."
        )
    chosen = _sample(features, rows, groups)
    sample = {name: column.take(chosen) for name, column in columns.items()}
    suspects = find_suspects(sample, PilotData({}, rows.target, rows.labels[chosen]))
    read = _most_relevant(
        features, sample, suspects, rows.target.vectors(rows.labels[chosen]), chosen
    )
    data = PilotData(
        {name: standardised(features[name][chosen]) for name in read},
        rows.target,
        rows.labels[chosen],
    )
    leaks = find_copies(columns, rows.labels, suspects, sample, data, can_spare=IMAGE in features)
    sources: list[str] = []
    decisive: list[str] = []
    if len(chosen) >= _FEWEST_ROWS:
        sample = {name: column for name, column in sample.items() if name in read}
        leaks += find_vouching(suspects, data, leaks)
        leaks += find_derived(sample, data, leaks)
        sources, decisive = find_sources(sample, data, leaks)
    leaks.sort(key=list(columns).index)
    if len(leaks) == len(features):  # Nothing would be left to learn from.
        leaks = []
    choice.uses |= dict.fromkeys(leaks, LEAK) | dict.fromkeys(sources, SOURCE)
    telling = [n for n, each in suspects.items() if each.tells_label(rows.target)]
    choice.warnings += _warnings(
        leaks, sources, [n for n in telling if n not in choice.uses], decisive
    )
    return choice


def group_numbers(column: Column | None) -> Integers | None:
    """A number that the rows with one id share. A row without an id is alone."""
    if column is None:
        return None
    numbers = np.unique(column.keys, return_inverse=True)[1]
    return np.where(column.present, numbers, len(numbers) + np.arange(len(numbers)))


def _sample(features: Mapping[str, Array], rows: Labelled, groups: Integers | None) -> Integers:
    """The rows for the pilots, in the input's order, without those that repeat another row."""
    count = len(rows.labels)
    chosen = np.random.default_rng(0).permutation(count)
    if groups is not None:
        pairs = Pairs.with_equal_keys(groups.astype(np.float64))
        if Agreement.of(pairs, rows.target, rows.labels).overall >= 0.5:
            chosen = chosen[np.sort(np.unique(groups[chosen], return_index=True)[1])]
    size = min(np.clip(count // 10, *_SAMPLE_SIZES), _MOST_LABEL_CELLS // rows.target.width)
    chosen = np.sort(chosen[:size])
    cells = np.hstack([values[chosen] for values in features.values()])
    first = np.sort(np.unique(equal_rows(cells), return_index=True)[1])
    # In a table of a few coarse columns, unrelated rows are equal.
    is_coarse = all(len(np.unique(values[chosen])) <= _FEWEST_ROWS for values in features.values())
    return chosen if is_coarse or len(first) < _FEWEST_ROWS else chosen[first]


def _most_relevant(
    features: Mapping[str, Array],
    sample: Mapping[str, Column],
    suspects: Mapping[str, Suspect],
    vectors: Array,
    chosen: Integers,
) -> list[str]:
    """The columns for the pilots: of very many, the special ones and those nearest to the label."""
    if len(features) <= _MOST_COLUMNS:
        return list(features)
    centred = vectors - vectors.mean(axis=0)

    def relevance(name: str) -> float:
        column = sample.get(name)
        if column is None or name in suspects or column.tells_origin or not column.is_ordered:
            return np.inf
        return float(np.square(standardised(features[name][chosen]).T @ centred).sum())

    return sorted(features, key=relevance, reverse=True)[:_MOST_COLUMNS]


def _warnings(
    leaks: list[str], sources: list[str], telling: list[str], decisive: list[str]
) -> list[str]:
    warnings = []
    if leaks:
        warnings.append(
            "These columns repeat the label and would hide wrong ones, so they are left out: "
            f"{listing(leaks)}. To keep one, give --use."
        )
    if sources:
        warnings.append(
            "These columns mark a slice whose labels the other rows contradict. The models would "
            f"learn its mistakes as the rule, so they are left out: {listing(sources)}. If one "
            "truly changes the rule, give --use."
        )
    warnings += [
        f"Column '{name}' alone predicts the label almost perfectly. If it is derived from the "
        "label, it hides wrong labels: leave it out with --ignore."
        for name in telling
    ]
    warnings += [
        f"The labels depend strongly on column '{name}', and no majority shows which of its "
        "values to believe. If it says who labelled a row or where, some of them are wrong "
        "throughout: leave it out with --ignore, and audit the labels."
        for name in decisive
        if name not in telling
    ]
    return warnings
