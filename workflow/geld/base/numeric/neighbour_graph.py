"""The nearest rows of every row, in a time that grows as N log N."""

from collections.abc import Iterator

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.hardware.threads import in_parallel, serial_blas
from geld.base.numeric.clusters import find_centres, nearest_centres
from geld.base.numeric.neighbours import NearestRows, NeighbourIndex

MOST_EXACT = 6000
"""Up to this many rows, comparing all pairs is no slower than the approximate search."""
_PARTITIONS = 4
_SMALLEST_CELL, _LARGEST_CELL = 256, 1024
_MOST_BRANCHES, _SAMPLE_A_BRANCH = 32, 32


def neighbour_graph(points: Floats, count: int) -> NearestRows:
    """The `count` nearest other rows of each of the centred `points`, which must outnumber them.

    Many rows are cut into cells by hierarchical k-means, several times over, and a row is compared
    only with those that shared a cell with it. So a neighbour can be missed, though seldom one that
    is much nearer than the others.
    """
    everything = np.arange(len(points))
    rows = np.full((len(points), count), -1, dtype=np.int32)
    squares = np.full(rows.shape, np.inf, dtype=np.float32)

    def search(cell: Integers) -> tuple[Integers, NearestRows]:
        members = points[cell]
        found = NeighbourIndex(members, groups=cell).nearest(members, count, groups=cell)
        known = NearestRows(rows[cell], squares[cell])
        return cell, _merged(known, NearestRows(cell[found.rows], found.squared_distances))

    rng = np.random.default_rng(0)
    exact = len(points) <= MOST_EXACT
    with serial_blas() as cores:
        for _ in range(1 if exact else _PARTITIONS):
            cells = [everything] if exact else _filled(_cells(points, everything, rng))
            for cell, nearest in in_parallel(search, cells, cores):
                rows[cell], squares[cell] = nearest
    return NearestRows(rows, squares)


def _cells(points: Floats, rows: Integers, rng: np.random.Generator) -> Iterator[Integers]:
    """Splits the rows into cells of similar ones, none of them larger than `_LARGEST_CELL`."""
    if len(rows) <= _LARGEST_CELL:
        yield rows
        return
    count = min(2 * len(rows) // _LARGEST_CELL, _MOST_BRANCHES)
    sample = points[rng.choice(rows, _SAMPLE_A_BRANCH * count, replace=False)]
    members = points if len(rows) == len(points) else points[rows]
    branches = nearest_centres(members, find_centres(sample, count, steps=2))
    if np.bincount(branches).max() > 0.9 * len(rows):
        # A few far rows took the other centres. Halving along a random direction always advances.
        along = members @ rng.standard_normal(points.shape[1], dtype=np.float32)
        branches = 2 * np.argsort(np.argsort(along, kind="stable")) // len(rows)
    del members
    for branch in np.unique(branches):
        yield from _cells(points, rows[branches == branch], rng)


def _filled(cells: Iterator[Integers]) -> list[Integers]:
    """Joins each cell that is too small to supply a row's neighbours to the one before it."""
    filled = [next(cells)]
    for cell in cells:
        if min(len(cell), len(filled[-1])) < _SMALLEST_CELL and len(filled[-1]) < 2 * _LARGEST_CELL:
            filled[-1] = np.concatenate([filled[-1], cell])
        else:
            filled.append(cell)
    if len(filled[-1]) < _SMALLEST_CELL:
        filled[-2:] = [np.concatenate(filled[-2:])]
    return filled


def _merged(first: NearestRows, second: NearestRows) -> NearestRows:
    """The nearest of both lists, each of them once."""
    rows, squares = (np.hstack(pair) for pair in zip(first, second, strict=True))
    order = np.argsort(rows, axis=1, kind="stable")
    rows, squares = (np.take_along_axis(each, order, axis=1) for each in (rows, squares))
    squares[:, 1:][rows[:, 1:] == rows[:, :-1]] = np.inf
    order = np.argsort(squares, axis=1, kind="stable")[:, : first.rows.shape[1]]
    return NearestRows(*(np.take_along_axis(each, order, axis=1) for each in (rows, squares)))
