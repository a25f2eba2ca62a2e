import numpy as np
import pytest
from sklearn.linear_model import Ridge

from geld.base.numeric.ridge import LEVELS, RidgeSolver, Scatter, best_level, gcv_level


def problem(n_rows, width, signal=1.0):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(n_rows, width)) * np.geomspace(1, 0.05, width) + 0.5
    targets = signal * features @ rng.normal(size=(width, 2)) + rng.normal(size=(n_rows, 2))
    return np.column_stack([np.ones(n_rows), features]), targets


@pytest.mark.parametrize(("n_rows", "width"), [(50, 3), (40, 100), (600, 300)])
def test_the_fit_the_leverage_and_the_freedom_are_those_of_the_hat_matrix(n_rows, width):
    design, targets = problem(n_rows, width)
    solver = RidgeSolver(Scatter(design.T @ design), 2.0)
    hat = Ridge(2.0).fit(design[:, 1:], np.eye(n_rows)).predict(design[:, 1:])
    fitted = design @ solver.coefficients(design.T @ targets)
    np.testing.assert_allclose(fitted, hat @ targets, atol=1e-3)
    np.testing.assert_allclose(solver.leverage(design), hat.diagonal(), atol=1e-4)
    assert solver.freedom() == pytest.approx(hat.trace() - 1, rel=0.02)


@pytest.mark.parametrize(("lowest", "found"), [(-2.3, -2.25), (0, 0), (1.5, 1.5), (9, 4), (-9, -3)])
def test_the_search_finds_the_lowest_point_within_its_range(lowest, found):
    assert best_level(lambda level: (level - lowest) ** 2) == found


@pytest.mark.parametrize("width", [10, 200])
def test_noise_gets_a_high_penalty_and_a_clear_signal_a_low_one(width):
    levels = []
    for signal in (0, 30):
        design, targets = problem(400, width, signal)
        variation = 400 * targets.var(axis=0).sum()
        levels.append(gcv_level(Scatter(design.T @ design), design.T @ targets, variation, 400))
    assert levels[0] >= 1
    assert levels[1] <= -2


def test_a_matrix_that_rounding_has_made_indefinite_is_still_solved():
    moments = np.diag([10.0, 1.0, -0.01])
    solver = Scatter(moments).solver(LEVELS[0])
    assert solver.penalty > 0.01
    assert np.isfinite(solver.coefficients(np.ones((3, 1)))).all()
