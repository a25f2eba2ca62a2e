"""How the lists are cut into pages, before any preview is made."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Integers
from geld.review.report.lists import RowList


@dataclass(frozen=True)
class Part:
    """A run of one list's rows."""

    source: RowList
    start: int
    stop: int

    @property
    def rows(self) -> Integers:
        return self.source.rows[self.start : self.stop]


Page = list[Part]


def paginate(lists: Sequence[RowList], weights: Integers, capacity: int) -> list[Page]:
    """A first page with the start of every list, then pages of one list each.

    `weights` has an entry for each input row, and those of a page add up to `capacity` at most.
    """
    ends = [np.concatenate([[0], np.cumsum(weights[each.rows])]) for each in lists]
    stops = [
        _reach(end, 0, int(each.opening_share * capacity))
        for each, end in zip(lists, ends, strict=True)
    ]
    spare = capacity - sum(int(end[stop]) for end, stop in zip(ends, stops, strict=True))
    for place, end in enumerate(ends):
        stop = _reach(end, stops[place], spare)
        spare -= int(end[stop] - end[stops[place]])
        stops[place] = stop
    pages = [[Part(each, 0, stop) for each, stop in zip(lists, stops, strict=True) if stop]]
    for each, end, start in zip(lists, ends, stops, strict=True):
        while each.continues and start < len(each.rows):
            stop = max(_reach(end, start, capacity), start + 1)
            pages.append([Part(each, start, stop)])
            start = stop
    return pages


def _reach(ends: Integers, start: int, room: int) -> int:
    """Where the longest run from `start` that fits in `room` stops."""
    return int(np.searchsorted(ends, ends[start] + room, side="right")) - 1
