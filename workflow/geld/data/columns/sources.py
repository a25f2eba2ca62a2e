"""Columns that say where the labels came from, where one source is wrong.

If one annotator calls every ash a birch, a model that reads the annotator's name learns that as the
rule, and disputes none of it. A column that truly changes the rule for some rows looks the same, so
the choice rests on what is likelier: a source is one among several that agree, its rows look like
all the others, and it tells nothing about the other rows' labels.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.base.hardware.threads import in_parallel
from geld.data.columns.pilot import Pilot, PilotData, Ridge, standardised
from geld.data.columns.units import scaled_without_far_slice
from geld.data.slices.columns import Column
from geld.data.slices.disputes import Disputes
from geld.data.slices.facets import Facet, facet_of
from geld.data.slices.scan import Slice, find_slices

_MOST_ROUNDS = 3
_MOST_TRIALS = 4
"""In each round. A trial costs one more pilot."""
_MOST_MEASUREMENTS, _MOST_CODES = 3, 6
"""The pilot is asked to do without so many of the columns that it relies on most."""
_DONORS, _DONORS_FOR_AN_ORIGIN = 3, 5
_MOST_SHARE_OF_TWO = 0.15
"""Where a column only splits the rows in two, it is one side's word against the other's."""
_ONE_SIDED = 0.7
_HINTS_AT_SLICE, _MARKS_SLICE = 0.25, 0.8
_MOST_PREDICTABLE = 0.1
_DECISIVE = 0.5
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class _Limits:
    most_share: float
    """Of the rows that are in the slices."""
    least_skill: float
    """Of the other columns, on the other rows."""
    most_use_elsewhere: float
    """The error that the column saves on the other rows, for each unit that it saves inside."""


_FOR_WHO_OR_WHERE = _Limits(most_share=0.45, least_skill=0.05, most_use_elsewhere=0.3)
_FOR_WHEN = _Limits(most_share=0.35, least_skill=0.05, most_use_elsewhere=0.15)
"""Seasons and trends are real, so a time is given more credit than a person."""
_FOR_OTHERS = _Limits(most_share=0.3, least_skill=0.15, most_use_elsewhere=0.1)


def find_sources(
    columns: Mapping[str, Column], data: PilotData, gone: list[str]
) -> tuple[list[str], list[str]]:
    """The columns that vouch for a slice, and those that are kept although they name a source and
    decide the label. `columns` have the rows of the pilots' sample."""
    facets = {name: facet for name, column in columns.items() if (facet := facet_of(column))}
    kept = [facet for name, facet in facets.items() if name not in gone]
    data = scaled_without_far_slice(data, kept)
    found: list[str] = []
    for _ in range(_MOST_ROUNDS):
        facets = {name: facet for name, facet in facets.items() if name not in (*gone, *found)}
        if not facets or len(data.features) - len(gone) - len(found) < 2:
            return found, []
        search = _Search({name: columns[name] for name in facets}, facets, data, [*gone, *found])
        if not (vouching := search.vouching_columns()):
            return found, search.decisive_sources()
        found += vouching
    return found, []


class _Search:
    def __init__(
        self,
        columns: Mapping[str, Column],
        facets: Mapping[str, Facet],
        data: PilotData,
        gone: list[str],
    ) -> None:
        self._columns, self._facets, self._data, self._gone = columns, facets, data, gone
        self._pilot = data.fit(gone)
        self._rng = np.random.default_rng(0)

    def vouching_columns(self) -> list[str]:
        """Those that identify the best supported slice which passes its trial."""
        best: dict[str, list[Slice]] = {}
        for name, slices, disputes in self._candidates():
            is_better = name not in best or _evidence(slices) > _evidence(best[name])
            if is_better and self._could_be_a_source(name, slices, disputes):
                best[name] = slices
        trials = 0
        for name in sorted(best, key=lambda name: -_evidence(best[name])):
            inside = _rows(best[name])
            proxies = [
                each for each in self._facets if each == name or self._is_proxy(each, inside)
            ]
            # One proxy may cover for the column, and another may be useful in its own right.
            if any(
                self._is_idle_elsewhere(self._pilot, name, inside, names)
                for names in (proxies, [name])
            ):
                if vouching := self._trial(name, inside, proxies):
                    return vouching
                if (trials := trials + 1) == _MOST_TRIALS:
                    break
        return []

    def decisive_sources(self) -> list[str]:
        """The columns that name who or where, and without which the labels cannot be predicted."""
        skill = self._data.skill(self._pilot.held_out)
        return [
            name
            for name, column in self._columns.items()
            if column.tells_who_or_where
            and skill - self._data.skill(self._without([name])) > _DECISIVE
        ]

    def _candidates(self) -> Iterator[tuple[str, list[Slice], Disputes]]:
        """Slices that the pilot disputes. Where it may have learnt one, the column is withheld."""
        columns, importance = self._columns, self._pilot.importance()
        origins = [name for name, column in columns.items() if column.tells_origin]
        ranked = sorted(set(columns) - set(origins), key=lambda name: (-importance[name], name))
        codes = [name for name in ranked if not columns[name].is_measurement][:_MOST_CODES]
        singles = dict.fromkeys(
            [*self._unrelated_measurements(ranked)[:_MOST_MEASUREMENTS], *codes]
        )
        # Several columns often record one origin, as a date and a week do, so these go together.
        withheld = [
            [],
            origins,
            codes,
            *([name] for name in (*singles, *origins[:_MOST_CODES])),
        ]
        for names in dict.fromkeys(map(tuple, withheld)):
            disputes = self._data.disputes(self._without(names))
            for name in names or columns:
                if slices := find_slices([self._facets[name]], disputes):
                    yield name, slices, disputes

    def _unrelated_measurements(self, names: list[str]) -> list[str]:
        """Those of the measurements that no other one predicts, since only they can be sources."""
        names = [name for name in names if self._columns[name].is_measurement]
        if len(names) < 2:
            return names
        values = np.column_stack([self._data.features[name][:, 0] for name in names])
        explained = np.square(values.T @ values / len(values))
        np.fill_diagonal(explained, 0)
        most = explained.max(axis=1)
        return [name for name, share in zip(names, most, strict=True) if share < _MOST_PREDICTABLE]

    def _without(self, names: Sequence[str]) -> Floats:
        """The pilot's predictions if it cannot rely on those columns.

        All rows get the cells of one donor, and the median over a few donors is taken. These are
        spread evenly over the first column, so that most of them lie outside any one slice.
        """
        if not names:
            return self._pilot.held_out
        first = self._columns[names[0]]
        count = _DONORS_FOR_AN_ORIGIN if first.tells_origin else _DONORS
        order = np.argsort(first.keys, kind="stable")
        donors = order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]
        rows = (np.full(len(order), donor) for donor in donors)
        each = list(in_parallel(partial(self._pilot.with_cells_of, columns=names), rows))
        median: Floats = np.sort(each, axis=0)[count // 2]
        return median

    def _limits(self, name: str) -> _Limits:
        column = self._columns[name]
        if column.tells_who_or_where:
            return _FOR_WHO_OR_WHERE
        return _FOR_WHEN if column.tells_when else _FOR_OTHERS

    def _could_be_a_source(self, name: str, slices: list[Slice], disputes: Disputes) -> bool:
        column, inside = self._columns[name], _rows(slices)
        if inside.mean() > self._limits(name).most_share:
            return False
        if column.kind == "date" and _recur_yearly(column, slices):
            return False
        if column.tells_origin or not self._splits_in_two(column, inside):
            return True
        # A flag or a threshold that pushes towards one label is what an ordinary risk factor does.
        given = disputes.given[inside & disputes.disputed]
        mixes_up = self._data.target.exclusive and np.bincount(given).max() < _ONE_SIDED * len(
            given
        )
        return bool(mixes_up and inside.mean() <= _MOST_SHARE_OF_TWO)

    @staticmethod
    def _splits_in_two(column: Column, inside: Mask) -> bool:
        """Whether the slice is one of two values, the gaps, or one end of a scale."""
        outside, own = column.keys[~inside], column.keys[inside & column.present]
        if not len(own) or len(np.unique(outside)) < 2:
            return True
        if not column.is_ordered:
            return False
        counts = np.unique(outside, return_counts=True)[1]
        # Annotators who are numbered get like shares of the work, whereas counts thin out.
        is_one_code = np.ptp(own) == 0 and not column.is_measurement and len(counts) >= 3
        if is_one_code and 2 * len(own) >= np.median(counts) and counts.max() <= len(outside) / 2:
            return False
        between = (outside > own.min()) & (outside < own.max())
        sides = (outside < own.min()).mean(), (outside > own.max()).mean()
        return bool(min(sides) < 0.03 and between.mean() < 0.03) or bool(max(sides) < 0.03)

    def _is_idle_elsewhere(self, pilot: Pilot, name: str, inside: Mask, swapped: list[str]) -> bool:
        """Whether the other rows are predicted about as well once they swap those cells."""
        donors = self._rng.choice(np.flatnonzero(~inside), len(inside))
        losses = self._data.losses(pilot.with_cells_of(donors, swapped))
        # Shuffling a column costs twice what it would cost to do without it.
        use = (losses - self._data.losses(pilot.held_out))[~inside].sum() / 2
        excess = losses[inside].sum() - inside.sum() * losses[~inside].mean()
        return bool(
            use <= self._limits(name).most_use_elsewhere * max(excess, self._excess(pilot, inside))
        )

    def _excess(self, pilot: Pilot, inside: Mask) -> float:
        losses = self._data.losses(pilot.held_out)
        return float(losses[inside].sum() - inside.sum() * losses[~inside].mean())

    def _trial(self, name: str, inside: Mask, proxies: list[str]) -> list[str]:
        """Lets the other rows judge the slice. If they refute it, returns the columns to drop."""
        data, limits = self._data, self._limits(name)
        if not self._columns[name].tells_origin and self._is_content(name, inside, proxies):
            return []
        witness = data.fit(self._gone, ~inside)
        idle = [each for each in proxies if self._is_idle_elsewhere(witness, each, inside, [each])]
        if name not in idle or len(idle) + len(self._gone) == len(data.features):
            return []
        predicted = data.fit([*self._gone, *idle], ~inside).held_out
        if data.skill(predicted, ~inside) < limits.least_skill:
            return []
        whole = Facet(
            "value", name, inside.astype(np.int16), ["", ""], [], self._columns[name].tells_origin
        )
        if not any(each.first == 1 for each in find_slices([whole], data.disputes(predicted))):
            return []
        return idle

    def _is_proxy(self, name: str, inside: Mask) -> bool:
        """Whether the column would let the models recognise the slice too."""
        column = self._columns[name]
        if column.tells_origin:
            return _explained_share(self._facets[name], inside) >= _HINTS_AT_SLICE
        return (
            not column.is_measurement
            and _explained_share(self._facets[name], inside) >= _MARKS_SLICE
        )

    def _is_content(self, name: str, inside: Mask, proxies: list[str]) -> bool:
        """Whether the other columns predict this one or its slice, as they would not a source."""
        left_out, features = {*proxies, *self._gone}, self._data.features
        others = [each for other, each in features.items() if other not in left_out]
        if not others:
            return True
        wanted = np.column_stack([standardised(inside[:, None]), features[name][:, :1]])
        guesses = Ridge(np.hstack(others), wanted, np.ones(len(inside), bool)).held_out
        unexplained = np.square(wanted - guesses).mean(axis=0)
        return bool((unexplained < (1 - _MOST_PREDICTABLE) * wanted.var(axis=0)).any())


def _recur_yearly(dates: Column, slices: list[Slice]) -> bool:
    """Whether two of the periods lie whole years apart, which makes them a season."""
    years = [np.median(dates.keys[each.rows]) / _DAYS_A_YEAR for each in slices]
    apart = np.abs(np.subtract.outer(years, years))
    return bool(((apart > 0.5) & (np.abs(apart - apart.round()) < 0.04)).any())


def _rows(slices: list[Slice]) -> Mask:
    rows: Mask = np.any([each.rows for each in slices], axis=0)
    return rows


def _evidence(slices: list[Slice]) -> float:
    return sum(each.evidence for each in slices)


def _explained_share(facet: Facet, inside: Mask) -> float:
    """How much of the variance of being inside the facet's parts explain, beyond chance."""
    parts = facet.parts + 1
    sizes = np.bincount(parts)
    shares = np.bincount(parts, inside) / np.maximum(sizes, 1)
    within = (sizes * shares * (1 - shares)).sum() / max(len(parts) - np.count_nonzero(sizes), 1)
    return float(1 - within / inside.var())
