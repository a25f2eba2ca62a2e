"""The estimate of wrong labels, on data whose errors are known because they were put in."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from geld.base.arrays import log_softmax
from geld.base.seeds import Seeds
from geld.core.ensemble import Means
from geld.core.measure import log_of
from geld.core.prepared import Examples
from geld.core.targets.classification.target import ClassificationTarget
from geld.detect.checks.verdict import flags
from geld.detect.evidence import Evidence
from geld.detect.noise.classes import estimation
from geld.detect.warnings import class_warnings
from geld.learners.base import TrainingSet
from geld.learners.forest.blend import Blend
from geld.learners.forest.extra_trees import ExtraTrees
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.linear import Linear
from geld.learners.training import train_all
from geld.paper.noise import PairFlip, Symmetric

LEARNERS = [Linear(), Kernel(landmarks=64), Blend(landmarks=32, trees=15), ExtraTrees(trees=15)]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.kind)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def clusters(sizes, distance, rng):
    true = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    features = distance * np.eye(len(sizes))[true] + rng.normal(size=(len(true), len(sizes)))
    return features.astype(np.float32), true


def corrupt(true, noise, rng):
    moved = noise.relabel(true, true.max() + 1, rng)
    return np.where(rng.random(len(true)) < noise.rate, moved, true)


def fitted(features, labels, learner=LEARNERS[0], n_trusted=0, groups=None):
    rows = np.arange(len(labels) - n_trusted)
    task = TrainingSet(
        Examples(features, labels),
        rows,
        ClassificationTarget.numbered(labels.max() + 1),
        groups=groups,
    )
    return Evidence.of(labels, len(rows), train_all(learner, task, 1, 6, Seeds(0)))


def predicted(probabilities, labels, n_trusted=0):
    log_probs, n_rows = log_of(probabilities), len(labels) - n_trusted
    return Evidence(labels[:n_rows], labels[n_rows:], Means(log_probs, log_probs))


def estimate(evidence, checks=None):
    """With the `warnings` that go with it."""
    noise, found = estimation.estimate_with_checks(evidence, checks)
    names = list(map(str, range(len(found.transition))))
    warnings = class_warnings(evidence, noise, found, names, lambda rows: list(map(str, rows)), 6)
    return SimpleNamespace(**vars(found), warnings=warnings)


def too_weak(found):
    return any("too weak" in warning for warning in found.warnings)


@each_learner
@pytest.mark.parametrize("noise", [Symmetric(rate=0.3), PairFlip(rate=0.3)], ids=["any", "next"])
def test_wrong_labels_and_their_rate_are_found(learner, noise, rng):
    features, true = clusters([300] * 4, 5, rng)
    labels = corrupt(true, noise, rng)
    found = estimate(fitted(features, labels, learner))
    wrong = labels != true
    assert f1_score(wrong, found.flagged) > 0.9
    assert found.noise_rate == pytest.approx(wrong.mean(), abs=0.03)
    assert np.mean((found.suggested == true)[wrong & found.flagged]) > 0.9
    assert not too_weak(found)


def test_the_transition_matrix_has_true_classes_in_its_rows(rng):
    features, true = clusters([500] * 3, 6, rng)
    labels = np.where((true == 0) & (rng.random(len(true)) < 0.3), 2, true)
    transition = estimate(fitted(features, labels)).transition
    np.testing.assert_allclose(transition, [[0.7, 0, 0.3], [0, 1, 0], [0, 0, 1]], atol=0.04)


@pytest.mark.parametrize(("n_classes", "distance"), [(2, 1.8), (10, 2.6)])
def test_ideal_predictions_give_the_posterior_of_bayes(n_classes, distance, rng):
    features, true = clusters([8000 // n_classes] * n_classes, distance, rng)
    labels = corrupt(true, Symmetric(rate=0.2), rng)
    belief = np.exp(log_softmax(distance * features.astype(float)))
    channel = np.where(np.eye(n_classes), 0.8, 0.2 / (n_classes - 1))
    joint = belief * channel[:, labels].T
    exact = 1 - joint[np.arange(len(true)), labels] / joint.sum(axis=1)
    found = estimate(predicted(belief @ channel, labels))
    # Bayes knows that no error follows a pattern, and the estimate must allow for some.
    assert np.abs(found.error_probability - exact).mean() < 0.04


def test_errors_on_confusing_rows_are_counted(rng):
    features, true = clusters([1000] * 10, 3.5, rng)
    # This labeller errs towards the classes that a row looks like.
    odds = np.where(np.eye(10, dtype=bool)[true], 0, -1.9) + 0.45 * features
    labels = (odds + rng.gumbel(size=odds.shape)).argmax(axis=1)
    found = estimate(fitted(features, labels))
    assert found.noise_rate == pytest.approx(np.mean(labels != true), abs=0.02)


def test_only_trusted_rows_reveal_a_wrong_majority(rng):
    features, true = clusters([400] * 4, 5, rng)
    labels = np.r_[corrupt(true, PairFlip(rate=0.65), rng)[:-80], true[-80:]]
    wrong = (labels != true)[:-80]
    helped = estimate(fitted(features, labels, n_trusted=80))
    alone = estimate(fitted(features[:-80], labels[:-80]))
    assert f1_score(wrong, helped.flagged) > 0.97
    assert f1_score(wrong, alone.flagged) < 0.1
    assert any("cannot show which side is right" in warning for warning in alone.warnings)


def test_a_trusted_set_may_lack_classes(rng):
    features, true = clusters([300] * 4, 5, rng)
    extra = np.flatnonzero(true == 1)[:3]
    labels = corrupt(true, Symmetric(rate=0.2), rng)
    evidence = fitted(np.r_[features, features[extra]], np.r_[labels, true[extra]], n_trusted=3)
    assert f1_score(labels != true, estimate(evidence).flagged) > 0.95


@each_learner
def test_clean_classes_are_not_flagged_for_being_small(learner, rng):
    features, true = clusters([600, 600, 30, 8, 4, 2, 1], 9, rng)
    found = estimate(fitted(features, true, learner))
    assert not found.flagged.any()
    assert found.noise_rate < 0.01
    assert any("could not learn 2 of the classes" in warning for warning in found.warnings)


def test_a_class_that_stays_in_one_fold_is_not_flagged(rng):
    features, true = clusters([200, 200, 20], 9, rng)
    groups = np.where(true == 2, 0, 1 + np.arange(len(true)))
    found = estimate(fitted(features, true, groups=groups))
    assert not found.flagged.any()
    assert any("could not learn 1 of the classes" in warning for warning in found.warnings)


def test_overlap_is_never_surely_noise_and_is_reported(rng):
    found = estimate(fitted(*clusters([2000] * 3, 1, rng)))
    assert found.noise_rate < 0.02
    assert found.error_probability.max() <= 0.5
    assert too_weak(found)


@each_learner
def test_useless_features_flag_nothing_and_say_so(learner, rng):
    found = estimate(fitted(*clusters([200] * 3, 0, rng), learner))
    assert not found.flagged.any()
    assert too_weak(found)


def test_split_copies_are_ambiguous_and_rare_dissent_is_wrong(rng):
    features = rng.integers(0, 2, (2000, 2))
    for share, ambiguous in ((0.4, True), (0.05, False)):
        labels = corrupt(features[:, 0], Symmetric(rate=share), rng)
        found = estimate(fitted(features.astype(np.int8), labels))
        assert np.array_equal(found.flagged, (labels != features[:, 0]) & (not ambiguous))
        assert any("ambiguous" in warning for warning in found.warnings) == ambiguous


def test_copies_that_share_a_wrong_label_are_all_flagged(rng):
    features, true = clusters([300] * 3, 6, rng)
    features[:21], labels = features[0], np.r_[[(true[0] + 1) % 3] * 20, true[0], true[21:]]
    groups = np.maximum(np.arange(len(true)), 20)
    flagged = estimate(fitted(features, labels, groups=groups)).flagged
    assert np.array_equal(np.flatnonzero(flagged), np.arange(20))


def test_predictions_of_only_zeros_and_ones_are_enough(rng):
    true = rng.integers(5, size=1000)
    labels = corrupt(true, PairFlip(rate=0.3), rng)
    assert np.array_equal(estimate(predicted(np.eye(5)[true], labels)).flagged, labels != true)


def test_hundreds_of_classes(rng):
    true = np.arange(3000) % 300
    labels = corrupt(true, Symmetric(rate=0.2), rng)
    logits = 2 * (5 * np.eye(300)[true] + rng.normal(size=(3000, 300)))
    found = estimate(predicted(np.exp(log_softmax(logits)), labels))
    assert f1_score(labels != true, found.flagged) > 0.95


def test_a_sample_of_many_rows_stands_for_all_and_keeps_rare_classes(rng):
    features, true = clusters([150_000, 50_000, 12], 7, rng)
    labels = np.where((true == 0) & (rng.random(len(true)) < 0.1), 1, true)
    found = estimate(predicted(np.exp(log_softmax(2 * features)), labels))
    assert found.noise_rate == pytest.approx(np.mean(labels != true), abs=0.002)
    assert not found.flagged[true == 2].any()


def test_flags_have_the_best_expected_f1_and_need_a_real_chance():
    # Of 2.1 expected errors, the top two give 2 * 1.6 / 4.1 = 0.780, and three 2 * 2 / 5.1 = 0.784.
    assert flags(np.array([0.4, 0.9, 0.1, 0.7])).tolist() == [True, True, False, True]
    assert not flags(np.array([0.2, 0.01, 0.01])).any()


@st.composite
def any_evidence(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    n_classes, n_rows = draw(st.integers(2, 12)), draw(st.integers(10, 200))
    n_trusted = draw(st.sampled_from([0, 1, 15]))
    shares = rng.dirichlet(np.full(n_classes, draw(st.sampled_from([0.2, 5]))))
    true = rng.choice(n_classes, n_rows + n_trusted, p=shares)
    labels = np.where(rng.random(len(true)) < draw(st.floats(0, 0.6)), rng.permutation(true), true)
    logits = draw(st.floats(0, 8)) * np.eye(n_classes)[true]
    logits += draw(st.sampled_from([0, 1])) * rng.normal(size=logits.shape)
    sharpness = draw(st.sampled_from([1e-4, 1, 100]))
    return predicted(np.exp(log_softmax(sharpness * logits)), labels, n_trusted)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=80)
@given(any_evidence())
def test_any_evidence_gives_a_coherent_and_repeatable_estimate(evidence):
    found = estimate(evidence)
    chance, flagged = found.error_probability, found.flagged
    assert chance.shape == evidence.labels.shape
    assert ((chance >= 0) & (chance <= 1)).all()
    assert (found.suggested != evidence.labels)[flagged].all()
    assert chance[flagged].min(initial=1) > chance[~flagged].max(initial=0)
    np.testing.assert_allclose(found.transition.sum(axis=1), 1)
    np.testing.assert_array_equal(estimate(evidence).error_probability, chance)
