"""What the labels alone may claim: the rows that are nearly certain, and the lower estimate."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import average_precision_score, f1_score

import geld
from geld.core.ensemble import Means
from geld.core.measure import log_of
from geld.detect.evidence import Evidence
from geld.detect.findings import excess, findings
from geld.detect.noise.classes.estimation import estimate, estimate_noise
from geld.detect.noise.classes.priors import Priors

QUICK = {"repeats": 1, "folds": 3}


def evidence_of(probabilities, labels):
    log_probs = log_of(probabilities)
    return Evidence.of(labels, len(labels), Means(log_probs, log_probs))


def with_random_errors(true, rate, rng):
    others = (true + rng.integers(1, true.max() + 1, len(true))) % (true.max() + 1)
    return np.where(rng.random(len(true)) < rate, others, true)


def clusters(n_classes, distance, n_rows, rng):
    true = rng.integers(n_classes, size=n_rows)
    return rng.normal(size=(n_rows, 6)) + distance * np.eye(n_classes, 6)[true], true


@pytest.mark.parametrize(("steps", "spread"), [(3, 1), (5, 0.6), (12, 0.2), (12, 0.6), (25, 0.6)])
def test_nothing_is_claimed_of_clean_grades(steps, spread):
    rng = np.random.default_rng(steps)
    features = rng.normal(size=(2000, 3))
    merit = features[:, 0] + spread * rng.normal(size=2000)
    grades = np.digitize(merit, np.linspace(-2, 2, steps + 1)[1:-1])
    summary = geld.score(features, grades, learner="linear", **QUICK).attrs
    assert summary["noise_rate"] <= 0.01
    assert summary["nearly_certain"] <= 10


def test_a_slip_to_the_next_grade_is_never_proved_and_one_to_a_distant_grade_is():
    rng = np.random.default_rng(0)
    features = rng.uniform(0, 5, size=(4000, 1))
    true = features[:, 0].astype(int)
    neighbours = np.clip(true + rng.choice([-1, 0, 1], 4000, p=[0.1, 0.8, 0.1]), 0, 4)
    labels = with_random_errors(neighbours, 0.05, rng)
    closeness = softmax(-4 * (features - 0.5 - np.arange(5)) ** 2, axis=1)
    channel = np.array([np.bincount(labels[true == each], minlength=5) for each in range(5)])
    noise = estimate_noise(evidence_of(closeness @ channel, labels))
    steps = np.abs(noise.posterior.argmax(axis=1) - labels)
    assert (steps[noise.certain] > 1).all()
    assert noise.certain[np.abs(labels - true) > 1].mean() > 0.7


@pytest.mark.parametrize("n_classes", [2, 4])
def test_members_of_a_rare_class_that_look_ordinary_are_never_proved_wrong(n_classes):
    rng = np.random.default_rng(0)
    features, labels = clusters(n_classes - 1, 8, 3000, rng)
    labels[:90] = n_classes - 1
    features[:50, -1] += 9
    summary = geld.score(features, labels, learner="linear", **QUICK).attrs
    assert (summary["nearly_certain"], summary["noise_rate"]) == (0, 0)


def test_an_outcome_that_is_partly_chance_is_not_proved_wrong():
    rng = np.random.default_rng(0)
    chance = np.clip(rng.choice([0.25, 0.75], 3000) + 0.02 * rng.normal(size=3000), 0, 1)
    labels = (rng.random(3000) < chance).astype(int)
    noise = estimate_noise(evidence_of(np.column_stack([1 - chance, chance]), labels))
    assert noise.rate == 0
    assert not noise.certain.any()


@pytest.mark.parametrize("n_classes", [2, 5])
def test_random_errors_between_clusters_are_proved_and_the_figures_agree(n_classes):
    rng = np.random.default_rng(0)
    features, true = clusters(n_classes, 6, 1500, rng)
    labels = with_random_errors(true, 0.1, rng)
    summary = geld.score(features, labels, learner="linear", **QUICK).attrs
    certain, flagged = summary["nearly_certain"], summary["flagged"]
    assert 0.85 * (labels != true).sum() < certain <= flagged
    assert summary["noise_rate"] == pytest.approx((labels != true).mean(), abs=0.01)
    assert f"{flagged} are flagged as worth a check, and {certain} of them" in findings(summary)[0]


def test_flags_that_prove_nothing_are_not_called_wrong():
    summary = geld.score(*clusters(3, 1.5, 900, np.random.default_rng(0)), **QUICK).attrs
    text = " ".join(findings(summary))
    assert summary["flagged"] > 50
    assert "none of them is nearly certain" in text
    assert "at least" not in text


@pytest.mark.parametrize("share", [0.1, 0.2])
def test_errors_on_the_rare_side_of_two_overlapping_classes_rank_as_by_their_loss(share):
    rng = np.random.default_rng(0)
    chance = 1 / (1 + np.exp(-np.log(share) - 1.5 * rng.normal(size=4000)))
    labels = (rng.random(4000) < chance).astype(int)
    wrong = (labels == 1) & (rng.random(4000) < 0.6 * (1 - chance))
    noise = estimate_noise(evidence_of(np.column_stack([1 - chance, chance]), labels))
    by_loss = average_precision_score(wrong, np.abs(labels - chance))
    assert average_precision_score(wrong, noise.error_probability) > by_loss - 0.02


def test_a_whole_class_that_is_flipped_is_no_split_cluster():
    rng = np.random.default_rng(0)
    true = rng.integers(20, size=6000)
    labels = (true + (rng.random(6000) < 0.4)) % 20
    looks = softmax(4 * (4 * np.eye(20)[true] + rng.normal(size=(6000, 20))), axis=1)
    log_probs = log_of(0.6 * looks + 0.4 * np.roll(looks, 1, axis=1))
    # Three fifths of each class make one region, and the rest lie in a region of all classes.
    regions = np.where((true == 0) & (rng.random(6000) < 0.62), 1, 0)
    evidence = Evidence(labels, labels[:0], Means(log_probs, log_probs), regions=regions)
    assert not estimate_noise(evidence).split_clusters
    assert f1_score(labels != true, estimate(evidence).flagged) > 0.97


def test_patterned_errors_never_make_a_label_likelier_wrong_than_right():
    rng = np.random.default_rng(0)
    probabilities = softmax(2 * rng.normal(size=(3000, 4)), axis=1)
    labels = (np.log(probabilities) + rng.gumbel(size=(3000, 4))).argmax(axis=1)
    evidence = evidence_of(probabilities, labels)
    without = estimate_noise(evidence, priors=Priors(pattern_share=0)).error_probability
    noise = estimate_noise(evidence)
    np.testing.assert_allclose(noise.posterior.sum(axis=1), 1)
    assert 0.25 < (noise.error_probability - without).max() < 0.5


@pytest.mark.parametrize("task", ["classification", "regression", "multilabel"])
@pytest.mark.parametrize("shuffled", [0, 0.95, 1])
def test_the_gate_fails_labels_that_have_come_apart_from_their_rows(task, shuffled):
    rng = np.random.default_rng(0)
    features, true = clusters(3, 6, 600, rng)
    labels = {
        "classification": true,
        "regression": features[:, 0] + 0.3 * rng.normal(size=600),
        "multilabel": np.column_stack([true == 0, true > 0, true == 2]),
    }[task]
    moved = round(shuffled * 600)
    labels[:moved] = rng.permutation(labels[:moved])
    summary = geld.score(features, labels, task=task, learner="linear", **QUICK).attrs
    assert (excess(summary, 0.05) is None) == (not shuffled)


@pytest.mark.parametrize("agreement", [0.985, 0.996, 1])
def test_probabilities_that_repeat_the_labels_are_called_in_sample(agreement):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=1000)
    predicted = np.where(np.arange(1000) < 1000 * agreement, labels, (labels + 1) % 3)
    probabilities = 0.97 * np.eye(3)[predicted] + 0.01
    warnings = geld.score(None, labels, probabilities=probabilities).attrs["warnings"]
    assert "in-sample" in warnings[0]
