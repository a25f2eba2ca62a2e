"""Examples 1 and 2: ridge regression with a polynomial of degree ten."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.base.seeds import Seeds
from geld.paper.theory.complexity import expected_complexity, polynomial_complexity
from geld.paper.theory.curves import Curves
from geld.paper.theory.ridge import Polynomials, fit_ridge
from geld.paper.theory.terms import regression_terms

Scaling = Literal["raw", "standard", "symmetric", "unit"]

X_MAX = 5.0
REALISATIONS = 4000
TRAINING_SETS = 40
DEGREE = 10
NOISE_VARIANCE = 1.2

LOG_PENALTIES: Floats = np.arange(-200, 201) / 10
"""The natural logarithms of the penalties. The paper's nine lie among them."""
PAPER_LOG_PENALTIES = range(-7, 2)

SCALINGS: dict[Scaling, tuple[float, float]] = {
    "raw": (0, 1),
    "standard": (X_MAX / 2, X_MAX / 12**0.5),
    "symmetric": (X_MAX / 2, X_MAX / 2),
    "unit": (0, X_MAX),
}
"""What is subtracted from x, and what it is then divided by, before its powers are taken."""


@dataclass(frozen=True)
class Region:
    name: str
    low: float
    high: float
    size: int
    """The number of the region's samples in each training set, and in the test set."""

    def holds(self, x: Floats) -> Mask:
        return (self.low <= x) & (x < self.high)

    @property
    def title(self) -> str:
        return f"{self.name} [{self.low:g}, {self.high:g}{']' if self.high == X_MAX else ')'}"


WHOLE = Region("All", 0, X_MAX, 200)
REGIONS = {
    1: (WHOLE,),
    2: (
        Region("Easy", 0, 1.5, 100),
        Region("Medium", 1.5, 3.5, 50),
        Region("Hard", 3.5, X_MAX, 25),
    ),
}
"""How each example samples x. The regions have the names that the paper gives them."""


def target(x: Floats) -> Floats:
    """The function to learn: 3 - sin(3x) / x, with its limit at zero."""
    y: Floats = 3 - 3 * np.sinc(3 * x / np.pi)
    return y


@dataclass(frozen=True)
class Example:
    scaling: Scaling
    training_sets: list[tuple[Floats, Floats]]
    """The x and the noisy y of each training set."""
    test_x: Floats

    @cached_property
    def fits(self) -> list[Polynomials]:
        penalties = np.exp(LOG_PENALTIES)
        return [fit_ridge(self._scaled(x), y, DEGREE, penalties) for x, y in self.training_sets]

    def predict(self, x: Floats) -> Floats:
        """The predictions of all fits, of shape (training sets, penalties, samples)."""
        return np.stack([fit.predict(self._scaled(x)) for fit in self.fits])

    @cached_property
    def curves(self) -> Curves:
        """The test samples' curves against the noise-free target. A setting is ln(lambda)."""
        terms = regression_terms(self.predict(self.test_x), target(self.test_x))
        complexities = polynomial_complexity(np.stack([fit.coefficients for fit in self.fits]))
        return Curves.by_complexity(
            LOG_PENALTIES, expected_complexity(complexities), terms.bias, terms.variance
        )

    def _scaled(self, x: Floats) -> Floats:
        origin, unit = SCALINGS[self.scaling]
        return (x - origin) / unit


def draw_example(number: int, scaling: Scaling, seeds: Seeds) -> Example:
    """Example 1 or 2. The same seeds give the same samples under every scaling."""
    rng = seeds.generator("example", number)
    x = rng.uniform(0, X_MAX, REALISATIONS)
    y = target(x) + rng.normal(0, NOISE_VARIANCE**0.5, REALISATIONS)
    test, pools = [], []
    for region in REGIONS[number]:
        # No model trains on a test sample.
        rows = rng.permutation(np.flatnonzero(region.holds(x)))
        test.append(rows[: region.size])
        pools.append((rows[region.size :], region.size))
    draws = (
        np.concatenate([rng.choice(pool, size, replace=False) for pool, size in pools])
        for _ in range(TRAINING_SETS)
    )
    return Example(
        scaling, [(x[rows], y[rows]) for rows in draws], np.sort(x[np.concatenate(test)])
    )


def in_paper_range(curves: Curves) -> Curves:
    """The curves from the paper's least penalty to its greatest, on the fine grid."""
    low, high = PAPER_LOG_PENALTIES[0], PAPER_LOG_PENALTIES[-1]
    return curves.at((low <= curves.setting) & (curves.setting <= high))


def on_paper_grid(curves: Curves) -> Curves:
    """The curves at the paper's nine penalties."""
    return curves.at(np.isin(curves.setting, PAPER_LOG_PENALTIES))
