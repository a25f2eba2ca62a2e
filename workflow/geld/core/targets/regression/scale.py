"""The scale on which the numbers of a regression are learnt and judged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Floats

_TAIL = 0.15
"""The scale rests on the quantiles this far from the ends, which wild values hardly move."""
_SKEWED = 1.4


@dataclass(frozen=True)
class Scale:
    """Makes numbers about symmetric around zero, with a deviation of about one.

    On a skewed side it is a logarithm, since errors there grow with the value.
    """

    centre: float = 0.0
    unit: float = 1.0
    origin: float = 0.0
    """The value at which that logarithm would start. It is an arcsinh, so any value is allowed."""
    knee: float = 0.0
    """The distance from the origin up to which the scale is linear. Zero means no skew."""

    @classmethod
    def of(cls, values: Floats) -> Self:
        low, middle, high = np.quantile(values, (_TAIL, 0.5, 1 - _TAIL)).tolist()
        if low == high:  # Nearly all are one value, and the rest say what a difference is.
            others = np.abs(values[values != middle] - middle)
            low, high = middle - float(np.median(others)), middle + float(np.median(others))
        short, long = sorted((middle - low, high - middle))
        if long < _SKEWED * short:
            return cls(middle, (high - low) / 2)
        short = max(short, long / 20)
        reach = long * short / (long - short)
        origin = middle - np.copysign(reach, low + high - 2 * middle)
        knee = reach * short / long / 2
        ends = np.arcsinh((np.array([low, high]) - origin) / knee)
        return cls(middle, float(ends[1] - ends[0]) / 2, float(origin), knee)

    def apply(self, values: Floats) -> Floats:
        return (self._bent(values) - self._bent(np.array(self.centre))) / self.unit

    def undo(self, scaled: Floats) -> Floats:
        bent = scaled.astype(np.float64) * self.unit + self._bent(np.array(self.centre))
        if not self.knee:
            return bent
        values: Floats = self.origin + self.knee * np.sinh(np.clip(bent, -60, 60))
        return values

    def slope(self, values: Floats) -> Floats:
        if not self.knee:
            return np.full(values.shape, 1 / self.unit)
        slopes: Floats = 1 / np.hypot(values - self.origin, self.knee) / self.unit
        return slopes

    def _bent(self, values: Floats) -> Floats:
        return values if not self.knee else np.arcsinh((values - self.origin) / self.knee)
