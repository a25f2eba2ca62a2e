from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from geld.base.numeric.ridge import RidgeSolver, Scatter, gcv_level
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners.base import TrainingSet
from geld.learners.ridge.conjugate_gradients import IterativeFit, can_iterate
from geld.learners.ridge.linear import Linear
from geld.learners.training import with_shared
from samples import blobs


@pytest.fixture(scope="module", params=[3, 40], ids="{} classes".format)
def train_set(request):
    features, labels = blobs(4500, request.param, width=200, spread=3)
    features[:, 100:] += 3 * features[:, :100]
    features[:, -2:] = 0
    features[1, -1] = features[0, -2] = 1  # Rare marks, of a training row and of a held-out one.
    rows = np.flatnonzero(np.arange(4500) % 7)
    train_set = TrainingSet(
        Examples(features, labels), rows, ClassificationTarget.numbered(request.param)
    )
    return with_shared(train_set, Linear(), Linear().precompute(features, np.random.default_rng(0)))


def test_the_steps_reach_the_solution(train_set):
    assert can_iterate(train_set)
    fit, design = IterativeFit(train_set), train_set.data.features
    solved = Ridge(fit.penalty).fit(design[train_set.rows, 1:], train_set.targets(train_set.rows))
    np.testing.assert_allclose(
        design @ fit.coefficients(), solved.predict(design[:, 1:]), atol=2e-3
    )
    own, targets = design[train_set.rows].astype(float), train_set.targets(train_set.rows)
    scatter, variation = Scatter(own.T @ own), len(own) * targets.var(axis=0).sum()
    exact = scatter.solver(gcv_level(scatter, own.T @ targets, variation, len(own)))
    assert 0.5 < fit.penalty / exact.penalty < 2
    probes = design[train_set.rows[:200]]
    np.testing.assert_allclose(
        fit.leverage(probes), RidgeSolver(scatter, fit.penalty).leverage(probes), atol=0.025
    )


def test_no_held_out_label_changes_a_digit(train_set):
    labels = np.where(np.arange(4500) % 7, train_set.data.labels, 2)
    other = replace(train_set, data=replace(train_set.data, labels=labels))
    assert np.array_equal(
        IterativeFit(train_set).coefficients(), IterativeFit(other).coefficients()
    )


def test_the_signs_of_the_axes_change_nothing(train_set):
    """Another number of threads can turn them round."""
    signs = np.random.default_rng(0).choice(np.float32([-1, 1]), 200)
    turned = replace(
        train_set, shared={**train_set.shared, "axes": train_set.shared["axes"] * signs}
    )
    probes = train_set.data.features[train_set.rows[:200]]
    expected = IterativeFit(train_set).leverage(probes)
    np.testing.assert_allclose(IterativeFit(turned).leverage(probes), expected, rtol=1e-4)


@pytest.mark.parametrize("factor", [1, 3, 30, 300])
def test_left_out_rows_that_are_unlike_the_others_do_not_spoil_the_fit(factor):
    rng, labels = np.random.default_rng(0), np.arange(6000) % 2
    features = rng.standard_normal((6000, 140), dtype=np.float32)
    features[:, 0] += 3 * labels
    features[:600, 0] *= factor
    train_set = TrainingSet(
        Examples(features, labels), np.arange(1200, 6000), ClassificationTarget.numbered(2)
    )
    train_set = with_shared(train_set, Linear(), Linear().precompute(features, rng))
    assert can_iterate(train_set)
    assert IterativeFit(train_set).converged == (factor == 1)
    exact = replace(train_set, shared={"moments": train_set.shared["moments"]})
    fits = (Linear().fit(each, np.random.default_rng(1)) for each in (train_set, exact))
    chances = (np.exp(each.predict(train_set.data.features)) for each in fits)
    np.testing.assert_allclose(*chances, atol=0.02)
