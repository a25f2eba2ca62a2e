"""The rows nearest to a row by their features. Their labels are the plainest reason for a flag."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask, blocks
from geld.base.files import map_array
from geld.base.numeric.axes import leading_axes

NEAREST = 6
_CANDIDATES = 100
_SKETCH_CELLS = 2**24
_SKETCH_WIDTHS = (16, 128)
_SURVEYED_CELLS = 2**23
_CELLS_A_BLOCK = 2**22


class Neighbours:
    """Candidates come from the leading principal components, and the full features order them."""

    def __init__(self, features: Array, scored: Mask) -> None:
        self._rows, self._places = np.flatnonzero(scored), np.cumsum(scored) - 1
        self._scored, count = scored, len(self._rows)
        self._features = features[:count].reshape(count, -1)
        width = self._features.shape[1]
        sample = self._features[:: max(count * width // _SURVEYED_CELLS, 1)].astype(np.float32)
        centre = sample.mean(axis=0)
        axes = leading_axes(sample - centre, int(np.clip(_SKETCH_CELLS // count, *_SKETCH_WIDTHS)))
        self._sketch = np.empty((axes.shape[1] + 1, count), dtype=np.float32)
        for block in blocks(count, max(_CELLS_A_BLOCK // width, 1)):
            points = (self._features[block] - centre) @ axes
            self._sketch[:-1, block] = points.T
            self._sketch[-1, block] = np.square(points).sum(axis=1) / 2

    @classmethod
    def among(cls, path: Path | None, scored: Mask) -> Self | None:
        """None without features, or without two rows to compare."""
        features = None if path is None or scored.sum() < 2 else map_array(path)
        return cls(features, scored) if features is not None and features.size else None

    def of(self, rows: Sequence[int]) -> dict[int, list[int]]:
        """The nearest first. A row without a score has none."""
        asked, found = [row for row in rows if self._scored[row]], {}
        for block in blocks(len(asked), max(_CELLS_A_BLOCK // len(self._rows), 8)):
            places = self._places[asked[block]]
            points = -self._sketch[:, places].T
            points[:, -1] = 1
            for row, place, far in zip(asked[block], places, points @ self._sketch, strict=True):
                found[row] = self._rows[self._nearest(place, far)].tolist()
        return found

    def _nearest(self, place: int, far: Floats) -> Integers:
        # Partitioning a part of the rows gives a bound that leaves few for the real partition.
        part = far[:: max(len(far) // (200 * _CANDIDATES), 1)]
        last = min(_CANDIDATES, len(part) - 1)
        near = np.flatnonzero(far <= np.partition(part, last)[last])
        near = np.sort(near[np.argpartition(far[near], last)[: last + 1]])
        near = near[near != place]
        gaps = self._features[near].astype(np.float32) - self._features[place]
        nearest: Integers = near[np.argsort(np.square(gaps).sum(axis=1), kind="stable")[:NEAREST]]
        return nearest
