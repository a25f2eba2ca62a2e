"""Propositions 1-6 and Corollaries 1-4, each as a change of weights and a predicted move of c*."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from geld.base.arrays import Floats
from geld.core.measure import EASY_UP_TO, HARD_ABOVE, trichotomy
from geld.paper.theory.classifier import GAMMAS
from geld.paper.theory.curves import (
    Curves,
    difficulty_coefficient,
    learning_difficulty,
    optimal_complexity,
    optimum,
    weighted_error,
)
from geld.paper.theory.weights import difficulty_weights

_BOOST = 4.0


@dataclass(frozen=True)
class Proposition:
    name: str
    change: str
    """The weights, in words."""
    before: Floats
    after: Floats
    direction: int
    """1 if c* should grow, -1 if it should shrink, and 0 if it should stay."""

    def ratio(self, curves: Curves) -> float:
        """The new c* over the old."""
        return optimal_complexity(curves, self.after) / optimal_complexity(curves, self.before)

    def outcome(self, curves: Curves) -> str:
        """Whether c* moved `as_predicted`, stayed `unmoved`, or did the `contrary`."""
        moved = np.sign(self.ratio(curves) - 1)
        if moved == self.direction:
            return "as_predicted"
        return "contrary" if moved else "unmoved"


def slope_direction(curves: Curves, weights: Floats) -> int:
    """Proposition 1: c* moves down the slope that the weighted error has at the old c*."""
    error, place = weighted_error(curves, weights), optimum(curves)
    return int(np.sign(error[max(place - 1, 0)] - error[min(place + 1, len(error) - 1)]))


def claims(curves: Curves, rng: np.random.Generator) -> Iterator[Proposition]:
    """An instance of each statement, and one of Corollary 4 for each step of gamma."""
    difficulty, coefficients = learning_difficulty(curves), difficulty_coefficient(curves)
    ones = np.ones(len(difficulty))
    scattered = rng.lognormal(size=len(ones))
    yield Proposition(
        "Proposition 1", "Random weights", ones, scattered, slope_direction(curves, scattered)
    )
    yield Proposition("Proposition 2", f"{_BOOST:g} everywhere", ones, _BOOST * ones, 0)
    hard, easy = (np.where(side, _BOOST, 1.0) for side in (coefficients > 1, coefficients < 1))
    yield Proposition("Proposition 3", f"{_BOOST:g} where LDC is above 1", ones, hard, 1)
    yield Proposition("Proposition 4", f"{_BOOST:g} where LDC is below 1", ones, easy, -1)

    original = rng.uniform(0.5, 1.5, len(ones))
    # The share of the samples that are no harder: a function of LD that no outlier dominates.
    rising = (difficulty[:, None] >= difficulty).mean(axis=1)
    falling = (difficulty[:, None] <= difficulty).mean(axis=1)
    for name, u, trend, direction in (
        ("Proposition 5", rising, "rising", 1),
        ("Proposition 6", falling, "falling", -1),
    ):
        yield Proposition(
            name, f"Random weights times a {trend} u", original, original * u, direction
        )
        # The proof multiplies the original weights by u. The statement has u replace them.
        yield Proposition(
            f"{name} as worded", f"A {trend} u replaces its square", u**2, u, direction
        )

    raised = np.where(difficulty_coefficient(curves, original) > 1, rng.uniform(1, 3, len(ones)), 0)
    yield Proposition(
        "Corollary 1", "Random weights, raised where LDC is above 1", original, original + raised, 1
    )
    bands = trichotomy(coefficients, EASY_UP_TO, HARD_ABOVE)
    steps = np.select([bands == "easy", bands == "medium"], [1.0, 2.0], 4.0)
    yield Proposition("Corollary 2", "1, 2, 4 on easy, medium, hard", ones, steps, 1)
    yield Proposition("Corollary 3", "4, 2, 1 on easy, medium, hard", ones, 4 / steps, -1)
    for before, after in pairwise(difficulty_weights(difficulty, gamma) for gamma in GAMMAS):
        yield Proposition(
            "Corollary 4", "Eq. 29, each step of gamma from -4 to 4", before, after, 1
        )
