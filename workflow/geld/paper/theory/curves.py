"""Error against model complexity, and the difficulty that follows from it (Definitions 2-5)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.core.measure import EASY_UP_TO, HARD_ABOVE, trichotomy

QUITE_HARD_ABOVE = 4.0


@dataclass(frozen=True)
class Curves:
    """The bias and variance of N samples at G values of a hyper-parameter."""

    setting: Floats
    """(G,) The hyper-parameter."""
    complexity: Floats
    """(G,) Eq. 8, in rising order."""
    bias: Floats
    """(G, N) Each sample's bias at each setting."""
    variance: Floats
    """(G, N) Each sample's variance at each setting."""

    @classmethod
    def by_complexity(
        cls, setting: Floats, complexity: Floats, bias: Floats, variance: Floats
    ) -> Self:
        """The curves, from settings in any order."""
        order = np.argsort(complexity, kind="stable")
        return cls(setting[order], complexity[order], bias[order], variance[order])

    @cached_property
    def error(self) -> Floats:
        """(G, N) Each sample's error at each setting (Definition 1)."""
        return self.bias + self.variance

    def at(self, settings: Mask) -> Self:
        """The curves on a part of the grid."""
        parts = (self.setting, self.complexity, self.bias, self.variance)
        return type(self)(*(values[settings] for values in parts))

    def pooled(self, samples: Mask | slice = slice(None)) -> Self:
        """The one curve of the whole space (Eqs. 1-5), or that of a region.

        It is the mean within the region: Eq. 6 divided by the region's probability.
        """
        bias, variance = (
            term[:, samples].mean(axis=1, keepdims=True) for term in (self.bias, self.variance)
        )
        return type(self)(self.setting, self.complexity, bias, variance)


def weighted_error(curves: Curves, weights: Floats | None = None) -> Floats:
    """Eq. 21 at each complexity. Without weights it is Eq. 1, and with a region's mask Eq. 6."""
    n_samples = curves.error.shape[1]
    if weights is None:
        weights = np.ones(n_samples)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise GeldError("weights must be finite, zero or more, and not all zero.")
    error: Floats = curves.error @ weights / n_samples
    return error


def optimum(curves: Curves, weights: Floats | None = None) -> int:
    """Eq. 10: the place on the grid with the least error. A tie goes to the simpler model."""
    return int(weighted_error(curves, weights).argmin())


def optimal_complexity(curves: Curves, weights: Floats | None = None) -> float:
    """Eq. 11: c*, the complexity at which the weighted error is least."""
    return float(curves.complexity[optimum(curves, weights)])


def least_error(curves: Curves) -> Floats:
    """Each sample's error at its own optimal complexity."""
    least: Floats = curves.error.min(axis=0)
    return least


def learning_difficulty(curves: Curves) -> Floats:
    """Definition 2: LD, the complexity at which each sample's own error is least."""
    places: Integers = curves.error.argmin(axis=0)
    return curves.complexity[places]


def difficulty_coefficient(curves: Curves, weights: Floats | None = None) -> Floats:
    """Definition 3: LDC = LD / c*."""
    return learning_difficulty(curves) / optimal_complexity(curves, weights)


def dichotomy(coefficients: Floats, tau: float = 1.0) -> Array:
    """Definition 4: `easy` up to `tau`, and `hard` above it."""
    return trichotomy(coefficients, tau, tau)


def partition(
    coefficients: Floats,
    easy_up_to: float = EASY_UP_TO,
    hard_above: float = HARD_ABOVE,
    quite_hard_above: float = QUITE_HARD_ABOVE,
) -> Array:
    """Definition 5, with the `quite hard` samples set apart from the other hard ones."""
    if not 0 < easy_up_to < 1 < hard_above < quite_hard_above:
        raise GeldError("thresholds need 0 < easy_up_to < 1 < hard_above < quite_hard_above.")
    bands = trichotomy(coefficients, easy_up_to, hard_above)
    return np.where(coefficients > quite_hard_above, "quite hard", bands)
