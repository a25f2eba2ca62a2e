"""The search for the nearest rows by Euclidean distance."""

from typing import NamedTuple

import numpy as np

from geld.base.arrays import Floats, Integers, blocks

_FEW = 16
"""Up to this many neighbours, taking the minimum again and again is quicker than a partition."""
_FEW_POINTS = 2048
_CACHED_CELLS, _MOST_CELLS = 2**17, 2**21
"""How many distances are held at once. Those that are scanned repeatedly must stay in the cache."""
_SAME_GROUP = np.float32(1e30)
"""Added to the squared distance between two rows of one group, which puts them last."""


class NearestRows(NamedTuple):
    """The neighbours of each query, the nearest first. Both arrays are (queries, count)."""

    rows: Integers
    squared_distances: Floats


class NeighbourIndex:
    """An exact search among some points. It runs on the caller's thread.

    Args:
        points: (N, D). Centre them first if they lie far from the origin, since distances are
            computed from products in the points' own precision.
        squared_lengths: The points' squared lengths, if they are projections of longer vectors
            whose other part is to count as distance.
        groups: A number for each point. See `nearest`.
    """

    def __init__(
        self, points: Floats, squared_lengths: Floats | None = None, groups: Integers | None = None
    ) -> None:
        # A product with few points is quicker once they are transposed. Of many, that takes longer.
        self._across = np.multiply(points.T, -2, order="C" if len(points) <= _FEW_POINTS else "K")
        self._lengths = squared_norms(points) if squared_lengths is None else squared_lengths
        self._groups = groups

    def nearest(
        self,
        queries: Floats,
        count: int,
        squared_lengths: Floats | None = None,
        groups: Integers | None = None,
    ) -> NearestRows:
        """The `count` nearest points of each query, or all if there are fewer.

        With `groups`, the points of a query's own group come after all others. Give each row a
        group of its own to keep it from being its own neighbour.
        """
        count = min(count, len(self._lengths))
        rows = np.empty((len(queries), count), dtype=np.int32)
        squares = np.empty(rows.shape, dtype=self._across.dtype)
        related = np.zeros(len(queries), dtype=bool)
        if groups is not None and self._groups is not None:
            related = np.isin(groups, self._groups)
        cells = _CACHED_CELLS if 1 < count <= _FEW else _MOST_CELLS
        for block in blocks(len(queries), max(cells // len(self._lengths), 8)):
            apart = queries[block] @ self._across
            apart += self._lengths
            if groups is not None and len(some := np.flatnonzero(related[block])):
                apart[some] += _SAME_GROUP * (groups[block][some, None] == self._groups)
            rows[block], squares[block] = _smallest(apart, count)
        squares += (squared_norms(queries) if squared_lengths is None else squared_lengths)[:, None]
        return NearestRows(rows, np.maximum(squares, 0, out=squares))


def squared_norms(rows: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", rows, rows)
    return squares


def _smallest(values: Floats, count: int) -> tuple[Integers, Floats]:
    """The columns and values of the smallest in each row, in order. It overwrites `values`."""
    rows = np.arange(len(values))
    if count > _FEW:
        columns = np.sort(_partitioned(values, count), axis=1)
        order = np.argsort(values[rows[:, None], columns], axis=1, kind="stable")
        columns = columns[rows[:, None], order]
        return columns, values[rows[:, None], columns]
    columns = np.empty((len(values), count), dtype=np.intp)
    least = np.empty(columns.shape, dtype=values.dtype)
    for rank in range(count):
        columns[:, rank] = found = values.argmin(axis=1)
        least[:, rank] = values[rows, found]
        values[rows, found] = np.inf
    return columns, least


def _partitioned(values: Floats, count: int) -> Integers:
    """The columns of the smallest values in each row, in any order."""
    stride = values.shape[1] // (200 * count)
    if stride < 2:
        return np.argpartition(values, count - 1, axis=1)[:, :count]
    # In a very long row, a sample gives a bound that leaves few values to partition.
    bounds = np.partition(values[:, ::stride], count - 1, axis=1)[:, count - 1]
    columns = np.empty((len(values), count), dtype=np.intp)
    for row, bound in enumerate(bounds):
        below = np.flatnonzero(values[row] <= bound)
        columns[row] = below[np.argpartition(values[row, below], count - 1)[:count]]
    return columns
