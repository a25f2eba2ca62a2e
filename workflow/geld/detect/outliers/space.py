"""The space in which rows are near or far, whatever the units and the tails of their features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.numeric.axes import leading_axes
from geld.base.numeric.scaling import flat, mean_and_scale

_AXES = 128
_TRIMMED = 0.002
_LINEAR_UP_TO = 4
"""Beyond this many deviations a feature counts by its logarithm, which tames long tails."""
_WIDE = 32
"""With this many features a row's direction says more than its length."""


def flat_rows(features: Array, rows: Integers) -> Floats:
    """Flattens these rows a few at a time, since images are far larger than their vectors."""
    return np.concatenate([flat(features[rows[block]]) for block in blocks(len(rows), 256)])


@dataclass(frozen=True)
class Points:
    along: Floats
    """The rows' coordinates, of shape (N, axes)."""
    squares: Floats
    """Each row's squared length, with the part that the axes leave out."""


@dataclass(frozen=True)
class Space:
    """A transformation of the features after which a typical row has a length of about one."""

    centre: Floats
    scale: Floats
    lengths: tuple[float, float] = (1, 1)
    """A row is divided by its length, which is first clipped to this range."""
    axes: Floats | None = None

    @classmethod
    def fit(cls, values: Floats, *, reduce: bool) -> Self:
        space = cls(*_centre_and_scale(values))
        lengths = np.sqrt(space.points(values).squares)
        usual = float(np.sqrt(np.square(lengths).mean())) or 1
        if values.shape[1] < _WIDE:
            return replace(space, lengths=(usual, usual))
        # A row with a wild value keeps some of its length, which is all that gives it away.
        longest = max(1.25 * float(np.quantile(lengths, 0.95)), usual)
        space = replace(space, lengths=(usual / 10, longest))
        if reduce and values.shape[1] > _AXES:
            return replace(space, axes=leading_axes(space.points(values).along, _AXES))
        return space

    def points(self, rows: Array) -> Points:
        values = flat(rows)
        with np.errstate(over="ignore"):
            values -= self.centre
            values /= self.scale
        sizes = np.abs(values)
        np.minimum(sizes, 1e9, out=sizes)
        sizes += 1
        np.copysign(np.log(sizes, out=sizes), values, out=values)
        squares = np.einsum("ij,ij->i", values, values)
        divisors = np.clip(np.sqrt(squares), *self.lengths)
        along = values if self.axes is None else values @ self.axes
        along /= divisors[:, None]
        return Points(along, squares / np.square(divisors))

    def distances(self, squares: Floats) -> Floats:
        """From their squares. Unrelated directions are barely further apart than related ones, so
        directions are compared by about the tangent of their angle."""
        squares = np.maximum(squares, 0)
        if len(self.centre) >= _WIDE:
            squares /= np.maximum(1 - squares / 2, 0.05)
        return np.sqrt(squares)


def _centre_and_scale(values: Floats) -> tuple[Floats, Floats]:
    ordered = np.sort(values.T, axis=1).T
    cut = min(int(_TRIMMED * len(values)) + 1, (len(values) - 1) // 2)
    low, high = ordered[cut], ordered[-1 - cut]
    centre, deviation = mean_and_scale(np.clip(values, low, high), np.arange(len(values)))
    # By its deviation, a rare category would lie further out than any measurement.
    marks = ((values == low) | (values == high)).all(axis=0) | (low == high)
    least = np.where(marks, ordered[-1] / 4 - ordered[0] / 4, 0)
    deviation = np.where((low == high) & (least > 0), least, np.maximum(deviation, least))
    with np.errstate(over="ignore"):
        return centre, np.minimum(_LINEAR_UP_TO * deviation, np.finfo(np.float32).max)
