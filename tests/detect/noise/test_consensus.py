"""Annotators whose votes are not the independent evidence that Dawid and Skene assume."""

import numpy as np
import pandas as pd
import pytest

import geld

N = 900


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def table(distance, rng):
    true = rng.integers(3, size=N)
    return rng.normal(size=(N, 4)) + distance * np.eye(3, 4)[true], true


def voter(true, accuracy, rng):
    return np.where(rng.random(N) < accuracy, true, (true + rng.integers(1, 3, N)) % 3)


def judged(features, votes, **options):
    quick = {"task": "votes", "learner": "linear", "repeats": 1, "folds": 3}
    scores = geld.score(features, pd.DataFrame(votes), **quick, **options)
    accuracies = {each["name"]: each["accuracy"] for each in scores.attrs["annotators"]}
    return scores["consensus_label"], accuracies, " ".join(scores.attrs["warnings"])


@pytest.mark.parametrize(("copiers", "copied"), [(1, 1), (1, 0.75), (3, 1), (2, 0.9)])
def test_copies_of_an_annotator_neither_look_perfect_nor_outvote_the_others(copiers, copied, rng):
    features, true = table(2, rng)
    votes = {name: voter(true, 0.8, rng) for name in "abc"}
    before = (judged(features, votes)[0] == true).mean()
    for number in range(copiers):
        votes[f"d{number}"] = np.where(rng.random(N) < copied, votes["a"], voter(true, 0.8, rng))
    consensus, accuracies, warnings = judged(features, votes)
    assert (consensus == true).mean() > before - 0.015
    for name, accuracy in accuracies.items():
        assert accuracy == pytest.approx(np.mean(votes[name] == true), abs=0.04)
    assert "'a', 'd0'" in warnings


@pytest.mark.parametrize("skills", [(0.99, 0.99, 0.7, 0.7), (0.96,) * 5, (0.93, 0.93, 0.4)])
def test_annotators_who_agree_because_they_are_right_are_no_copiers(skills, rng):
    features, true = table(2, rng)
    votes = {str(number): voter(true, skill, rng) for number, skill in enumerate(skills)}
    _, accuracies, warnings = judged(features, votes)
    assert "copied" not in warnings
    assert list(accuracies.values()) == pytest.approx(skills, abs=0.04)


def test_two_annotators_with_random_errors_are_ranked_by_the_features(rng):
    features, true = table(3, rng)
    votes = {"a": voter(true, 0.8, rng), "b": voter(true, 0.92, rng)}
    real = {name: np.mean(each == true) for name, each in votes.items()}
    assert judged(features, votes)[1] == pytest.approx(real, abs=0.03)


@pytest.mark.parametrize(("biased", "mistaken"), [("a", 0), ("a", 2), ("c", 0), ("c", 2)])
def test_a_consistent_mistake_does_not_rate_its_maker_above_the_other(biased, mistaken, rng):
    features, true = table(4, rng)
    habit = np.where((true == mistaken) & (features[:, 3] > -0.3), 1, true)
    votes = {biased: habit, "b": voter(true, 0.92, rng)}
    _, accuracies, warnings = judged(features, votes)
    assert accuracies[biased] <= accuracies["b"] + 0.005
    assert "differ systematically" in warnings

    consensus, accuracies, warnings = judged(features, votes, verified=dict(enumerate(true[:200])))
    real = {name: np.mean(each == true) for name, each in votes.items()}
    assert accuracies == pytest.approx(real, abs=0.05)
    assert (consensus == true).mean() > 0.9
    assert "differ systematically" not in warnings
