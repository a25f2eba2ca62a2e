"""Nearest neighbours among a fixed number of rows, which makes the search linear in time.

What is known of all rows is pooled at their nearest landmarks, and read back from there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask, blocks
from geld.base.hardware.threads import in_parallel, serial_blas
from geld.base.numeric.neighbours import NeighbourIndex
from geld.base.numeric.scaling import flat
from geld.detect.outliers.space import Points, Space, flat_rows

_LANDMARKS = (1024, 4096)
_LANDMARKS_A_LABEL = 16
_SHARE_OF_SUSPECTS = 0.5
_NEAREST, _FOR_DISTANCE = 8, 3
_SAMPLE, _CELLS_A_SAMPLE = 4096, 2**24
_CELLS_A_BLOCK = 2**19
_LARGEST_GROUP = 0.005
"""A group with a larger share of the rows is a population, whose rows may be neighbours."""
_LEAST_MASS = 1e-9


@dataclass(frozen=True)
class Nearest:
    """The nearest landmarks of some rows."""

    weights: Any
    """A sparse (rows, landmarks) matrix. A row sums to one, and nearer landmarks weigh more."""
    distance: Floats
    """Each row's mean distance to its three nearest landmarks."""

    @cached_property
    def masses(self) -> Floats:
        """The total weight of the rows at each landmark. It is never quite zero."""
        masses: Floats = self.weights.T @ np.ones(len(self.distance)) + _LEAST_MASS
        return masses

    def pool(self, values: Floats) -> Floats:
        """The mean of the rows' values at each landmark. One without rows gets the overall mean."""
        parts = blocks(len(values), max(8 * _CELLS_A_BLOCK // values[0].size, len(self.masses)))
        total: Any = sum(self.weights[part].T @ values[part].astype(np.float64) for part in parts)
        means: Floats = ((total + _LEAST_MASS * values.mean(axis=0)).T / self.masses).T
        return means

    def read(self, values: Floats) -> Floats:
        """The mean of the landmarks' values at each row."""
        means: Floats = self.weights @ values
        return means


@dataclass(frozen=True)
class Landmarks:
    space: Space
    sample: Integers
    """The rows that the space was fitted on."""
    rows: Integers
    points: Points

    @classmethod
    def choose(cls, features: Array, width: int, suspects: Mask) -> Self:
        """Draws landmarks at random, more densely among the `suspects`.

        Labels of a greater `width`, such as many classes, get more landmarks.
        """
        count = int(np.clip(_LANDMARKS_A_LABEL * width, *_LANDMARKS))
        size = max(min(_SAMPLE, _CELLS_A_SAMPLE // flat(features[:1]).size), _LANDMARKS[0])
        order = np.random.default_rng(0).permutation(len(features))
        first = np.flatnonzero(suspects[order])[: int(_SHARE_OF_SUSPECTS * count)]
        rows = np.concatenate([order[first], np.delete(order, first)[: count - len(first)]])
        sample = np.sort(order[:size])
        with serial_blas():
            space = Space.fit(flat_rows(features, sample), reduce=len(features) >= 2 * size)
            return cls(space, sample, rows, space.points(flat_rows(features, rows)))

    def search(self, features: Array) -> Nearest:
        """The nearest landmarks of rows from another data set."""
        return _joined([nearest for nearest, _ in self._searched(features, None)])

    def search_own(self, features: Array, groups: Integers | None) -> tuple[Nearest, Points]:
        """The nearest landmarks of the rows that they were drawn from, and the mean row at each."""
        parts, totals, squares = [], np.zeros(self.points.along.shape), np.zeros(len(self.rows))
        for part, points in self._searched(features, _small_groups(groups, len(features))):
            parts.append(part)
            totals += part.weights.T @ points.along
            squares += part.weights.T @ points.squares
        nearest = _joined(parts)
        return nearest, Points(totals / nearest.masses[:, None], squares / nearest.masses)

    def _searched(
        self, features: Array, groups: Integers | None
    ) -> Iterator[tuple[Nearest, Points]]:
        of_landmarks = None if groups is None else groups[self.rows]
        index = NeighbourIndex(self.points.along, self.points.squares, of_landmarks)

        def search(block: slice) -> tuple[Nearest, Points]:
            points = self.space.points(features[block])
            own = None if groups is None else groups[block]
            found, squares = index.nearest(points.along, _NEAREST, points.squares, own)
            distances = self.space.distances(squares[:, :_FOR_DISTANCE])
            return Nearest(_weights(found, len(self.rows)), distances.mean(axis=1)), points

        size = int(np.clip(_CELLS_A_BLOCK // features[:1].size, 16, 8192))
        with serial_blas() as cores:
            yield from in_parallel(search, blocks(len(features), size), cores)


def _small_groups(groups: Integers | None, count: int) -> Integers:
    if groups is None:
        return np.arange(count)
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    small = sizes[numbers] <= max(_LARGEST_GROUP * count, min(5, count // 10))
    return np.where(small, numbers, count + np.arange(count))


def _weights(found: Integers, n_landmarks: int) -> Any:
    from scipy.sparse import csr_array

    size, count = found.shape
    shares = 1 / np.arange(1, count + 1, dtype=np.float32)
    parts = np.tile(shares / shares.sum(), size), found.ravel()
    starts = count * np.arange(size + 1, dtype=np.int32)
    return csr_array((*parts, starts), shape=(size, n_landmarks))


def _joined(parts: list[Nearest]) -> Nearest:
    from scipy.sparse import vstack

    distance = np.concatenate([part.distance for part in parts])
    return Nearest(vstack([part.weights for part in parts], format="csr"), distance)
