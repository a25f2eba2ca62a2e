"""Section 5.1 on generated convex curves. Each statement has a control that breaks its premise."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geld.paper.theory.assumptions import breaches
from geld.paper.theory.curves import Curves, learning_difficulty, optimal_complexity
from geld.paper.theory.propositions import Proposition, claims, slope_direction

GRID = np.geomspace(0.45, 4.5, 8001)
seeded = settings(derandomize=True, deadline=None, max_examples=15)


@st.composite
def convex_curves(draw):
    """Bias a / c^p and variance b c^q, with b such that the error is least at a chosen c."""
    inner = draw(st.lists(st.integers(1, 8), min_size=2, max_size=4, unique=True))
    best = 0.5 * 2 ** (np.array([0, *inner, 9]) / 3)
    factors = st.lists(st.floats(1, 2), min_size=len(best), max_size=len(best))
    a, p, q = (np.array(draw(factors)) for _ in range(3))
    relative = GRID[:, None] / best
    return Curves(GRID, GRID, a / relative**p, a * p / q * relative**q), best


def premises(curves, best, rng, strength):
    """By statement: old weights, new weights that meet its premise, and the predicted move."""
    ones, old = np.ones(len(best)), rng.uniform(0.5, 2, len(best))
    ldc = best / optimal_complexity(curves)
    place = best.argsort().argsort()
    rising = np.cumsum(rng.uniform(0.5, 1, len(best)))[place]
    bands = np.digitize(ldc, [0.5, 2], right=True)
    raised = np.where(best > optimal_complexity(curves, old), strength, 0)
    gamma = rng.uniform(-3, 2)
    return {
        "Proposition 3": (ones, np.where(ldc > 1, strength, 1), 1),
        "Proposition 4": (ones, np.where(ldc < 1, strength, 1), -1),
        "Proposition 5": (old, old * rising, 1),
        "Proposition 6": (old, old / rising, -1),
        "Corollary 1": (old, old + raised, 1),
        "Corollary 2": (ones, strength**bands, 1),
        "Corollary 3": (ones, strength**-bands, -1),
        "Corollary 4": (best**gamma, best ** (gamma + 1), 1),
    }


@pytest.mark.parametrize(
    "name", [*(f"Proposition {n}" for n in (3, 4, 5, 6)), *(f"Corollary {n}" for n in (1, 2, 3, 4))]
)
@seeded
@given(convex_curves(), st.integers(0, 99), st.floats(2, 10))
def test_c_star_moves_as_stated_and_not_under_the_inverse_change(name, drawn, seed, strength):
    curves, best = drawn
    old, new, direction = premises(curves, best, np.random.default_rng(seed), strength)[name]
    proposition = Proposition(name, "", old, new, direction)
    assert proposition.outcome(curves) == "as_predicted"
    assert replace(proposition, after=old * old / new).outcome(curves) == "contrary"


@seeded
@given(convex_curves(), st.floats(2, 10), st.booleans())
def test_proposition_1_c_star_moves_down_the_slope_and_not_up(drawn, strength, hardest):
    curves, best = drawn
    ones = np.ones(len(best))
    weights = np.where(best == best[-1 if hardest else 0], strength, 1)
    direction = slope_direction(curves, weights)
    assert direction == (1 if hardest else -1)
    assert Proposition("", "", ones, weights, direction).outcome(curves) == "as_predicted"
    assert Proposition("", "", ones, weights, -direction).outcome(curves) == "contrary"


@seeded
@given(convex_curves(), st.floats(0.01, 100))
def test_proposition_2_only_a_constant_weight_leaves_c_star(drawn, constant):
    curves, best = drawn
    ones = np.ones(len(best))
    assert Proposition("", "", ones, constant * ones, 0).outcome(curves) == "as_predicted"
    assert Proposition("", "", ones, constant * best, 0).outcome(curves) == "contrary"
    assert Proposition("", "", ones, constant * ones, 1).outcome(curves) == "unmoved"


@seeded
@given(convex_curves())
def test_generated_curves_meet_assumption_2_and_have_their_chosen_difficulty(drawn):
    curves, best = drawn
    assert not np.any(list(breaches(curves).values()))
    np.testing.assert_allclose(learning_difficulty(curves), best, rtol=1e-3)


@seeded
@given(convex_curves(), st.integers(0, 99))
def test_the_tables_claims_hold_on_convex_curves_except_5_and_6_as_worded(drawn, seed):
    curves, _ = drawn
    found = list(claims(curves, np.random.default_rng(seed)))
    assert len({proposition.name for proposition in found}) == 6 + 4 + 2
    for proposition in found:
        expected = "contrary" if proposition.name.endswith("as worded") else "as_predicted"
        assert proposition.outcome(curves) == expected, proposition.name


def test_assumption_2_gives_neither_assumption_1_nor_proposition_1():
    error = np.array([[0.5, 0, 3, 3.1, 3.2, 3.3], [4, 3.9, 3.8, 3.7, 1, 2]]).T
    bias, grid = np.minimum.accumulate(error), np.arange(1.0, 7)
    curves = Curves(grid, grid, bias, error - bias)
    assert not np.any(list(breaches(curves).values()))
    assert breaches(curves.pooled())["second_dip"].all()
    weights = np.array([1.0, 2])
    proposition = Proposition("", "", np.ones(2), weights, slope_direction(curves, weights))
    assert proposition.outcome(curves) == "contrary"
