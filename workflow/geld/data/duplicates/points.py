"""Chosen rows of some vectors, centred and scaled for a search by distance."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.hardware.threads import for_each, in_parallel, serial_blas
from geld.base.numeric.neighbour_graph import neighbour_graph
from geld.base.numeric.neighbours import NearestRows, NeighbourIndex
from geld.base.numeric.scaling import mean_and_scale
from geld.data.duplicates.numbering import first_rows

_BLOCK = 2048
_CELLS_A_BLOCK = 2**21
_MOST_QUERIES = 2000
"""For more rows than this, the graph of all costs less than an exact search."""


@dataclass(frozen=True)
class Points:
    """The vectors are not copied until all points are asked for."""

    vectors: Array
    rows: Integers
    mean: Floats
    scale: Floats

    @classmethod
    def of(cls, vectors: Array, numbers: Integers, *, standardise: bool) -> Self:
        """A point for the first row that has each of the `numbers`, which count from zero."""
        rows = first_rows(numbers)
        # One scale for all columns changes no result, and a rough centre is as good as the mean.
        step = 1 if standardise else max(len(rows) // _BLOCK, 1)
        mean, scale = mean_and_scale(vectors, rows[::step])
        return cls(vectors, rows, mean, scale if standardise else scale.max(keepdims=True))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | Integers) -> Floats:
        points: Floats = self.vectors[self.rows[which]].astype(np.float32, copy=False)
        points -= self.mean
        points /= self.scale
        return points

    @property
    def width(self) -> int:
        return int(self.vectors.shape[1])

    def blocks(self) -> Iterable[slice]:
        """Blocks of points for a search. Long ones are quicker, but must fit in the cache."""
        return blocks(len(self), max(_CELLS_A_BLOCK // max(self.width, 64), 256))

    def all(self) -> Floats:
        points = np.empty((len(self), self.width), dtype=np.float32)

        def fill(block: slice) -> None:
            points[block] = self[block]

        for_each(fill, blocks(len(self), _BLOCK))
        return points

    @property
    def n_neighbours(self) -> int:
        return min(64, len(self) // 2)

    @cached_property
    def graph(self) -> NearestRows:
        """The nearest other points of every point."""
        return neighbour_graph(self.all(), self.n_neighbours)

    def nearest_to(self, chosen: Integers) -> NearestRows:
        """The nearest other points of the `chosen` ones."""
        if len(chosen) > _MOST_QUERIES:
            return NearestRows(self.graph.rows[chosen], self.graph.squared_distances[chosen])
        queries, numbers = self[chosen], np.arange(len(self))

        def nearest_in(block: slice) -> NearestRows:
            index = NeighbourIndex(self[block], groups=numbers[block])
            found = index.nearest(queries, self.n_neighbours, groups=chosen)
            return NearestRows(found.rows + block.start, found.squared_distances)

        with serial_blas() as cores:
            parts = list(in_parallel(nearest_in, self.blocks(), cores))
        rows, squares = (np.hstack(each) for each in zip(*parts, strict=True))
        order = np.argsort(squares, axis=1, kind="stable")[:, : self.n_neighbours]
        return NearestRows(*(np.take_along_axis(each, order, axis=1) for each in (rows, squares)))
