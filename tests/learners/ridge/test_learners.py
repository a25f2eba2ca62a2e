"""The learner contract for `linear`, `kernel` and `blend`, and what each is there for."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_circles

from geld.base.errors import GeldError
from geld.base.settings import restore
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners import AnyLearner
from geld.learners.base import TrainingSet
from geld.learners.choice import default_learner
from geld.learners.forest.blend import Blend
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.linear import Linear
from geld.learners.training import with_shared

LEARNERS = [Linear(), Kernel(landmarks=48), Blend(landmarks=48, trees=20)]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.kind)


def gaussians(n_rows=900, distance=2.0, width=6):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=n_rows)
    features = distance * np.eye(3, width)[labels] + rng.normal(size=(n_rows, width))
    return features.astype(np.float32), labels


def prepared(learner, features, labels, n_classes=3):
    """A task that holds out the last third of the rows."""
    train_set = TrainingSet(
        Examples(features, labels),
        np.arange(2 * len(labels) // 3),
        ClassificationTarget.numbered(n_classes),
    )
    return with_shared(train_set, learner, learner.precompute(features, np.random.default_rng(0)))


def probabilities(learner, train_set):
    return np.exp(learner.fit(train_set, np.random.default_rng(1)).predict(train_set.data.features))


def held_out_accuracy(learner, features, labels):
    train_set = prepared(learner, features, labels, labels.max() + 1)
    return np.mean(
        (probabilities(learner, train_set).argmax(axis=1) == labels)[len(train_set.rows) :]
    )


@each_learner
def test_probabilities_are_near_those_of_bayes(learner):
    features, labels = gaussians(3000)
    exact = np.exp(2 * features[:, :3])
    exact /= exact.sum(axis=1, keepdims=True)
    found = probabilities(learner, prepared(learner, features, labels))
    assert np.abs(found - exact)[2000:].mean() < 0.04


@each_learner
def test_a_fit_on_random_labels_is_not_confident(learner):
    features, labels = gaussians(300, distance=0, width=60)
    found = probabilities(learner, prepared(learner, features, labels))
    assert found[200:].max(axis=1).mean() < 0.45


@each_learner
@pytest.mark.parametrize("extras", [False, True], ids=["labels", "weights"])
def test_nothing_known_of_held_out_labels_matters(learner, extras):
    features, labels = gaussians()
    results = []
    for shift in (0, 1):
        given = np.r_[labels[:600], (labels[600:] + shift) % 3]
        train_set = prepared(learner, features, given)
        if extras:
            train_set = replace(train_set, sample_weights=1.0 + given)
        results.append(probabilities(learner, train_set))
    np.testing.assert_array_equal(*results)


def test_subtracting_held_out_rows_equals_never_adding_them():
    learner = LEARNERS[1]
    train_set = prepared(learner, *gaussians())
    # Weights that differ at all make a fit sum over its own rows.
    summed = replace(train_set, sample_weights=1 + 1e-9 * np.arange(900))
    np.testing.assert_allclose(
        probabilities(learner, train_set), probabilities(learner, summed), atol=2e-3
    )


@each_learner
def test_weights_decide_between_rows_that_disagree(learner):
    features, labels = gaussians(distance=5)
    odd = np.arange(len(labels)) % 2
    train_set = prepared(learner, features, (labels + odd) % 3)
    for favoured in (0, 1):
        weights = np.where(odd == favoured, 50.0, 1.0)
        found = probabilities(learner, replace(train_set, sample_weights=weights))
        assert np.mean(found.argmax(axis=1) == (labels + favoured) % 3) > 0.97
        scaled = probabilities(learner, replace(train_set, sample_weights=weights * 2**-30))
        np.testing.assert_allclose(found, scaled, atol=1e-5)


@each_learner
def test_outside_rows_are_transformed_like_the_data(learner):
    features, labels = gaussians()
    train_set = prepared(learner, features, labels)
    outside = learner.transform(features[5:9], train_set.shared)
    np.testing.assert_allclose(outside, train_set.data.features[5:9], atol=1e-3)


@pytest.mark.filterwarnings("error")
@each_learner
@pytest.mark.parametrize(
    "features",
    [
        np.zeros((12, 2), np.int8),
        np.tile(np.array([[-128], [127]], np.int8), (6, 1)),
        np.r_[np.full((1, 3), 3e38), np.full((1, 3), -3e38), np.eye(10, 3) * 1e-30].astype(
            np.float32
        ),
        np.random.default_rng(0).integers(256, size=(12, 4, 4, 3), dtype=np.uint8),
    ],
    ids=["constant", "two values", "extremes", "images"],
)
@pytest.mark.parametrize("labels", [[0, 2] * 6, [0] * 11 + [3]], ids=["two classes", "one class"])
def test_awkward_data_gets_probabilities_for_every_class(learner, features, labels):
    found = probabilities(learner, prepared(learner, features, np.array(labels), n_classes=4))
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)
    assert set(found.argmax(axis=1)) <= set(labels[:8])


@each_learner
def test_units_and_offsets_of_features_do_not_matter(learner):
    features, labels = gaussians(distance=4)
    features = (features + 100) * np.logspace(-6, 6, 6, dtype=np.float32)
    assert held_out_accuracy(learner, features, labels) > 0.97


def test_linear_keeps_the_leading_directions_of_wide_features():
    features, labels = gaussians(240, distance=6)
    rng = np.random.default_rng(0)
    wide = (features @ rng.normal(size=(6, 3000)) + rng.normal(size=(240, 3000))).astype(np.float32)
    assert len(prepared(Linear(), wide, labels).shared["moments"]) <= 1025
    assert held_out_accuracy(Linear(), wide, labels) > 0.97


def test_the_kernel_learns_rings_that_a_line_cannot():
    rings = make_circles(600, noise=0.08, factor=0.4, random_state=0)
    assert held_out_accuracy(LEARNERS[1], *rings) > 0.98
    assert held_out_accuracy(Linear(), *rings) < 0.7


def test_the_blend_learns_a_threshold_among_useless_columns():
    features = np.random.default_rng(0).normal(size=(1500, 30)).astype(np.float32)
    labels = (np.abs(features[:, 0]) > 0.7).astype(int)
    assert held_out_accuracy(LEARNERS[2], features, labels) > 0.95
    assert held_out_accuracy(LEARNERS[1], features, labels) < 0.8


@pytest.mark.parametrize(("n_rows", "n_classes"), [(1500, 2), (12_000, 2), (12_000, 5), (6000, 12)])
def test_the_default_trees_find_one_useful_column_and_see_no_held_out_label(n_rows, n_classes):
    features = np.random.default_rng(0).uniform(size=(n_rows, 30)).astype(np.float32)
    labels, end = (2 * n_classes * features[:, 20]).astype(int) % n_classes, 2 * n_rows // 3
    learner = default_learner("table", n_rows, ClassificationTarget.numbered(n_classes))
    first, second = (
        probabilities(learner, prepared(learner, features, given, n_classes))
        for given in (labels, np.r_[labels[:end], features[end:, 5] > 0.5])
    )
    assert np.mean((first.argmax(axis=1) == labels)[end:]) > 0.75
    np.testing.assert_array_equal(first, second)


@each_learner
def test_initial_weights_are_refused(learner):
    train_set = replace(prepared(learner, *gaussians(30)), initial_weights={})
    with pytest.raises(GeldError, match="initial weights"):
        probabilities(learner, train_set)


@pytest.mark.parametrize("kind", ["embeddings", "table"])
@pytest.mark.parametrize("n_rows", [10, 50_000, 2_000_000])
def test_defaults_can_be_named_in_a_config_and_fit_in_memory(kind, n_rows):
    learner = default_learner(kind, n_rows, ClassificationTarget.numbered(1000))
    assert restore(AnyLearner, learner.dump()) == learner
    assert 4 * n_rows * learner.landmarks <= 2**31


@pytest.mark.parametrize(
    ("n_rows", "mixed", "sizes"),
    [(1000, True, (512, 60)), (1000, False, (192, 12)), (5000, True, (192, 8))],
)
def test_only_a_small_table_with_embeddings_gets_the_whole_blend(n_rows, mixed, sizes):
    learner = default_learner("table", n_rows, ClassificationTarget.numbered(2), mixed=mixed)
    assert (learner.landmarks, learner.trees) == sizes


def test_a_fold_job_imports_no_heavy_library_until_it_needs_one():
    code = "import sys, geld.learners, geld.detect.noise.classes.estimation; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "torch"} & set(loaded)


@each_learner
def test_a_fit_is_not_made_confident_by_the_copies_of_its_rows(learner):
    features, labels = gaussians(300, distance=0, width=60)
    rows = np.r_[np.tile(np.arange(200), 3), 200:300]
    train_set = replace(prepared(learner, features[rows], labels[rows]), rows=np.arange(600))
    fits = (
        learner.fit(replace(train_set, groups=rows), np.random.default_rng(n)) for n in range(8)
    )
    found = np.vstack([np.exp(each.predict(train_set.data.features[600:])) for each in fits])
    assert found.max(axis=1).mean() < 0.45
