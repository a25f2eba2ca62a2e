"""A graph whose products with weights are of 8-bit numbers, which doubles their speed."""

from pathlib import Path

import numpy as np

from geld.base.arrays import Array, Floats
from geld.data.backbones.graphs.layers import RUNTIME, Graph

_LARGEST_PAIR = 127
"""x86 processors without VNNI add the products of two neighbouring weights in 16 bits."""
_LEAST_GELU, _ZERO_AFTER_GELU = -0.17, 32
_TINY = 1e-12


class EightBitGraph(Graph):
    """Each token has a scale of its own. The runtime's own rounding gives a whole batch one, which
    doubles the error, and makes a vector depend on the samples beside it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._rounded: dict[str, tuple[str, str, Array, Array]] = {}

    def product(self, values: str, weights: Floats) -> str:
        if values not in self._rounded:
            self._round(values, self.add("Neg", self._reduced("ReduceMin", values)), 128)
        sizes, whole, step, zero = self._rounded[values]
        pairs = np.abs(weights[::2]) + np.abs(weights[1::2])
        steps = np.maximum(pairs.max(axis=0), _TINY) / _LARGEST_PAIR
        inputs = whole, np.rint(weights / steps).astype(np.int8), step, steps, zero
        return self.add("Mul", self.add("MatMulIntegerToFloat", *inputs, domain=RUNTIME), sizes)

    def gelu(self, values: str) -> str:
        """GELU's output is hardly ever negative, so most of its 8-bit levels lie above zero."""
        least_size = _LEAST_GELU * (1 - 255 / _ZERO_AFTER_GELU)
        self._round(values := super().gelu(values), np.array(least_size, "f4"), _ZERO_AFTER_GELU)
        return values

    def _round(self, values: str, least_size: str | Array, zero: int) -> None:
        largest = self._reduced("ReduceMax", values)
        sizes = self.add("Max", largest, least_size, np.array(_TINY, "f4"))
        levels = np.array(1 / (255 - zero), "f4"), np.array(zero, np.uint8)
        whole = self.add("QuantizeLinear", self.add("Div", values, sizes), *levels)
        self._rounded[values] = (sizes, whole, *levels)

    def _reduced(self, operator: str, values: str) -> str:
        return self.add(operator, values, np.array([-1]))
