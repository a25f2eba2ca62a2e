"""The definitions, the examples and the classical weights, against values found by other means."""

import itertools
import pkgutil
import re
from fractions import Fraction
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest

from geld.base.errors import GeldError
from geld.base.seeds import Seeds
from geld.paper.theory import complexity, curves, findings, weights
from geld.paper.theory.assumptions import breaches
from geld.paper.theory.classifier import bumps, draw_wave, error_rates, true_labels
from geld.paper.theory.curves import Curves
from geld.paper.theory.examples import draw_example, on_paper_grid, target
from geld.paper.theory.ridge import fit_ridge
from geld.paper.theory.terms import classification_terms, regression_terms
from geld.pipeline.config import load_config

PAGE = Path(__file__).parents[2] / "docs/explanation/theory.md"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def example():
    return draw_example(2, "raw", Seeds(0))


def parabolas(best, floor=0.0):
    """Errors (c - best)^2 + floor. Their weighted sum is least at the weighted mean of `best`."""
    grid = np.arange(1.0, 11)
    error = (grid[:, None] - np.array(best)) ** 2 + floor
    return Curves(grid, grid, error / 4, 3 * error / 4)


def test_regression_terms_sum_to_the_mean_squared_error(rng):
    predictions, targets = rng.normal(size=(7, 3, 5)), rng.normal(size=5)
    error = ((predictions - targets) ** 2).mean(axis=0)
    np.testing.assert_allclose(regression_terms(predictions, targets).geld(1), error)
    terms = regression_terms(np.array([[1.0], [3.0]]), np.array([5.0]))
    assert (terms.bias[0], terms.variance[0]) == (9, 1)


def test_classification_terms_sum_to_the_mean_cross_entropy(rng):
    probabilities, labels = rng.dirichlet([2, 2, 2], (6, 5)), rng.integers(3, size=5)
    terms = classification_terms(np.log(probabilities), labels)
    error = -np.log(probabilities[:, range(5), labels]).mean(axis=0)
    np.testing.assert_allclose(terms.geld(1), error)
    alike = classification_terms(np.log(probabilities[[0, 0]]), labels)
    np.testing.assert_allclose(alike.variance, 0, atol=1e-12)


def test_description_length_is_minus_the_log_density():
    w, sigma = np.array([0.5, -2.0]), np.array([1.0, 3.0])
    density = NormalDist(0, 1).pdf(0.5) * NormalDist(0, 3).pdf(-2)
    assert complexity.description_length(w, sigma) == pytest.approx(-np.log(density))


def test_polynomial_complexity_is_the_description_length_without_its_constants(rng):
    w, sigma = rng.normal(size=(4, 10)), 10 / np.arange(1, 11)
    lengths = complexity.description_length(w, sigma) - complexity.description_length(0 * w, sigma)
    np.testing.assert_allclose(complexity.polynomial_complexity(w), 2 * lengths)


def test_ridge_agrees_with_exact_arithmetic_on_the_raw_powers(rng):
    x, y, penalty = rng.integers(0, 321, 60) / 64, rng.integers(-64, 256, 60) / 64, 2.0**-29
    design = np.array([[Fraction(value) ** n for n in range(11)] for value in x])
    system = design.T @ np.column_stack([design, list(map(Fraction, y))])
    system[range(1, 11), range(1, 11)] += Fraction(penalty)
    for pivot in range(11):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    fit = fit_ridge(x, y, 10, np.array([penalty]))
    exact = system[:, -1]
    np.testing.assert_allclose(fit.coefficients[0], exact[1:].astype(float), rtol=1e-5)
    np.testing.assert_allclose(fit.predict(x)[0], (design @ exact).astype(float), atol=1e-5)


def test_difficulty_is_where_each_samples_own_error_is_least():
    found = parabolas([2, 4, 9], floor=np.array([0.3, 0.1, 0.2]))
    assert curves.learning_difficulty(found).tolist() == [2, 4, 9]
    assert curves.optimal_complexity(found) == 5
    np.testing.assert_allclose(curves.least_error(found), [0.3, 0.1, 0.2])
    np.testing.assert_allclose(curves.difficulty_coefficient(found), [0.4, 0.8, 1.8])
    assert curves.optimal_complexity(found, np.array([1, 0, 6.0])) == 8
    assert curves.optimal_complexity(found.pooled(np.array([True, True, False]))) == 3
    assert curves.weighted_error(found, np.array([3.0, 0, 0]))[0] == pytest.approx(1.3)


@pytest.mark.parametrize("bad", [[0, 0], [1, -1], [1, np.nan], [1, np.inf]])
def test_weights_that_define_no_error_are_refused(bad):
    with pytest.raises(GeldError, match="weights must"):
        curves.weighted_error(parabolas([2, 4]), np.array(bad))


def test_a_coefficient_on_a_threshold_belongs_to_the_easier_side():
    ldc = np.array([0.5, 0.51, 1, 1.01, 2, 2.01, 4, 4.01])
    assert curves.dichotomy(ldc).tolist() == ["easy"] * 3 + ["hard"] * 5
    assert curves.dichotomy(ldc, tau=2).tolist() == ["easy"] * 5 + ["hard"] * 3
    assert curves.partition(ldc).tolist() == ["easy", *["medium"] * 4, "hard", "hard", "quite hard"]
    with pytest.raises(GeldError, match="thresholds"):
        curves.partition(ldc, hard_above=0.9)


@pytest.mark.parametrize(
    ("bias", "variance", "broken"),
    [
        ([9, 4, 1, 0, 0], [0, 0, 1, 4, 9], set()),
        ([9, 4, 0, 0.5, 1], [0, 0, 1, 4, 9], {"bias_rises"}),
        ([9, 4, 1, 0, 0], [2, 1.5, 1, 4, 9], {"variance_falls"}),
        ([9, 4, 4, 0, 0], [0, 0, 1, 1, 9], {"second_dip"}),
        ([9, 1, 1, 0, 0], [0, 0, 3, 3, 9], {"second_dip"}),
        ([9, 7, 5, 3, 1], [0, 1, 2, 3, 4], {"no_turn"}),
    ],
)
def test_each_clause_of_assumption_2_is_checked_by_itself(bias, variance, broken):
    grid = np.arange(1.0, 6)
    found = Curves(grid, grid, np.array([bias], float).T, np.array([variance], float).T)
    assert {clause for clause, mask in breaches(found, 0.9).items() if mask[0]} == broken
    assert {clause for clause, mask in breaches(found, 1.1).items() if mask[0]} <= {"no_turn"}


@pytest.mark.parametrize(("floor", "expected"), [([1, 2, 3, 50], 1), ([50, 3, 2, 1], -1)])
def test_the_correlation_is_one_of_ranks(floor, expected):
    table = findings.correlations({"": parabolas([2, 3, 5, 9], np.array(floor))})
    assert table["with_least_error"][0] == pytest.approx(expected)


def test_example_2_samples_as_the_paper_says(example):
    assert len(example.training_sets) == 40
    for x in (example.test_x, *(x for x, _ in example.training_sets)):
        assert np.histogram(x, [0, 1.5, 3.5, 5])[0].tolist() == [100, 50, 25]
    x, y = np.concatenate(example.training_sets, axis=1)
    assert not np.isin(example.test_x, x).any()
    assert np.var(y - (3 - np.sin(3 * x) / x)) == pytest.approx(1.2, abs=0.1)
    assert target(np.zeros(1)) == 0


def test_complexity_rises_as_the_penalty_falls(example):
    assert on_paper_grid(example.curves).setting.tolist() == list(range(1, -8, -1))
    assert (np.diff(example.curves.setting) < 0).all()


def test_without_a_penalty_the_scaling_changes_no_fit_but_with_one_it_does(example):
    raw, symmetric = (
        each.predict(example.test_x) for each in (example, draw_example(2, "symmetric", Seeds(0)))
    )
    np.testing.assert_allclose(raw[:, 0], symmetric[:, 0], atol=1e-3)
    assert np.abs(raw[:, 200] - symmetric[:, 200]).max() > 0.1


def test_example_1_shows_the_trade_off_over_the_papers_nine_penalties():
    pooled = on_paper_grid(draw_example(1, "raw", Seeds(0)).curves.pooled())
    assert not np.any(list(breaches(pooled, 0.002).values()))
    # Least squares with 11 parameters on 200 samples has a variance of about 1.2 x 11 / 200.
    assert 0.5 < pooled.variance[-1, 0] / 0.066 < 1.2


def test_the_classifiers_step_follows_the_gradient_of_the_weighted_cross_entropy():
    wave = draw_wave(Seeds(0))
    start, after = wave.train(gamma=2, steps=6)[-2:, 0]

    def probabilities(w):
        second = 1 / (1 + np.exp(-bumps(wave.points[0]) @ w))
        return np.where(wave.labels[0], second, 1 - second)

    def loss(w):
        return np.average(-np.log(probabilities(w)), weights=(1 - probabilities(start)) ** 2)

    slopes = [(loss(start + h) - loss(start - h)) / 2e-6 for h in 1e-6 * np.eye(len(start))]
    np.testing.assert_allclose(start - after, slopes, atol=1e-7)


def test_a_low_gamma_underfits_and_a_high_gamma_overfits():
    wave = draw_wave(Seeds(1))
    models = [wave.train(gamma)[-1] for gamma in (-4, 0, 4)]
    training = [error_rates(w, wave.points, wave.labels).mean() for w in models]
    test = [error_rates(w, wave.test_points, true_labels(wave.test_points)).mean() for w in models]
    assert training[0] > training[1] > training[2]
    assert test[0] > test[1] < test[2]


def test_adaboost_leaves_half_of_the_weight_on_the_last_mistakes(rng):
    previous, margins = rng.dirichlet(np.ones(20)), np.where(np.arange(20) < 5, -1.0, 1)
    error = previous[:5].sum()
    alpha = np.log((1 - error) / error) / 2
    new = weights.adaboost_weights(previous, margins, alpha)
    assert (new[:5].sum(), new.sum()) == pytest.approx((0.5, 1))
    ldc = np.where(margins < 0, 1.5, 1)
    np.testing.assert_allclose(weights.adaboost_weights_by_difficulty(previous, ldc, alpha), new)
    assert weights.adaboost_weights(np.array([0, 1.0]), margins[4:6], 1e4).tolist() == [0, 1]


def test_a_soft_margin_holds_back_the_samples_that_had_much_weight():
    previous, margins, zeta = np.full(3, 1 / 3), np.array([-1.0, -1, 1]), np.array([0.5, 0, 0])
    plain = weights.adaboost_weights(previous, margins, 1)
    np.testing.assert_allclose(weights.soft_margin_weights(previous, margins, 1, 0, zeta, 1), plain)
    soft = weights.soft_margin_weights(previous, margins, 1, c=3, zeta=zeta, b=-2)
    assert soft[0] / soft[1] == pytest.approx(np.exp(-3))


def test_self_paced_weights_minimise_their_objective(rng):
    losses = rng.exponential(size=7)
    options = map(np.array, itertools.product([0.0, 1], repeat=7))
    best = min(options, key=lambda v: weights.self_paced_objective(losses, v, 0.6))
    assert 0 < best.sum() < 7
    assert weights.self_paced_weights(losses, 0.6).tolist() == best.tolist()


def test_focal_and_difficulty_weights():
    p = np.array([0.5, 0.9])
    np.testing.assert_allclose(weights.focal_loss(p, 2), [0.173287, 0.0010536], rtol=1e-4)
    np.testing.assert_allclose(weights.focal_weights(p, -1), [2, 10])
    assert weights.difficulty_weights(np.array([1.0, 4]), 2).tolist() == [1 / 16, 1]
    with pytest.raises(GeldError, match="above zero"):
        weights.difficulty_weights(np.array([0.0, 4]), -1)


@pytest.mark.parametrize(
    "other",
    [
        {"again": {"kind": "theory"}},
        {"figure_03": {"datasets": "digits", "noises": "noise", "learners": "numpy_mlp"}},
    ],
)
def test_no_other_experiment_may_write_the_theorys_figures(other):
    noises = {"noise": {"kind": "symmetric", "rate": 0.2}}
    with pytest.raises(GeldError, match=r"experiments\.theory\.kind: writes figure_01"):
        load_config({"noises": noises, "experiments": {"theory": None, **other}})


def test_every_function_that_the_page_names_exists():
    names = re.findall(r"`(geld\.[\w.]+)`", PAGE.read_text(encoding="utf-8"))
    assert len(names) > 40
    for name in names:
        assert callable(pkgutil.resolve_name(name)), name


@pytest.mark.parametrize(
    ("word", "count"),
    [
        ("Eq.", 30),
        ("Definition", 5),
        ("Assumption", 2),
        ("Proposition", 6),
        ("Corollar", 4),
        ("Figure", 7),
        ("Algorithm", 1),
    ],
)
def test_the_page_maps_every_numbered_item_to_a_function(word, count):
    rows = re.findall(r"^\| ([^|]+) \|.*`geld\.", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    numbers = set()
    for first, last in re.findall(rf"{word.rstrip('.')}[\w.]* (\d+)(?:-(\d+))?", " ".join(rows)):
        numbers |= set(range(int(first), int(last or first) + 1))
    assert numbers == set(range(1, count + 1))
