"""The rows nearest to a row by their features. Their labels are the plainest reason for a flag."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from geld.base.arrays import Array, Integers, Mask, blocks
from geld.base.files import map_array
from geld.base.numeric.axes import leading_axes
from geld.base.numeric.neighbours import NeighbourIndex, squared_norms

NEAREST = 6
_CANDIDATES = 100
_SKETCH_CELLS = 2**24
_SKETCH_WIDTHS = (16, 128)
_SAMPLE_CELLS = 2**23
_CELLS_A_BLOCK = 2**22


class Neighbours:
    """Candidates come from the leading principal components, and the full features order them."""

    def __init__(self, features: Array, scored: Mask) -> None:
        self._rows, self._places = np.flatnonzero(scored), np.cumsum(scored) - 1
        self._scored, count = scored, len(self._rows)
        self._features = features[:count].reshape(count, -1)
        width = self._features.shape[1]
        sample = self._features[:: max(count * width // _SAMPLE_CELLS, 1)].astype(np.float32)
        self._centre = sample.mean(axis=0)
        n_axes = int(np.clip(_SKETCH_CELLS // count, *_SKETCH_WIDTHS))
        self._axes = leading_axes(sample - self._centre, n_axes)
        parts = blocks(count, max(_CELLS_A_BLOCK // width, 1))
        self._index = NeighbourIndex(np.concatenate([self._sketch(block) for block in parts]))

    @classmethod
    def among(cls, path: Path | None, scored: Mask) -> Self | None:
        """The index of the features at this path, or None if no two rows can be compared."""
        features = None if path is None or scored.sum() < 2 else map_array(path)
        return cls(features, scored) if features is not None and features.size else None

    def of(self, rows: Sequence[int]) -> dict[int, list[int]]:
        """The neighbours of each of these rows, the nearest first. An unscored row has none."""
        asked = [row for row in rows if self._scored[row]]
        places = self._places[asked]
        candidates = self._index.nearest(self._sketch(places), _CANDIDATES + 1).rows
        return {
            row: self._rows[self._nearest(place, np.sort(near))].tolist()
            for row, place, near in zip(asked, places, candidates, strict=True)
        }

    def _sketch(self, places: Integers | slice) -> Array:
        points: Array = (self._features[places] - self._centre) @ self._axes
        return points.astype(np.float32, copy=False)

    def _nearest(self, place: int, candidates: Integers) -> Integers:
        candidates = candidates[candidates != place]
        gaps = self._features[candidates].astype(np.float32) - self._features[place]
        nearest: Integers = candidates[np.argsort(squared_norms(gaps), kind="stable")[:NEAREST]]
        return nearest
