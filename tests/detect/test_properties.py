"""A small, seeded part of the battery in `benchmarks/battery`: what must hold on any data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_classification
from sklearn.metrics import f1_score

import geld
from geld.detect.findings import findings

DIGITS = load_digits()
QUICK = {"repeats": 1, "folds": 4}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def embedded(true, distance, rng, width=100):
    centres = rng.normal(size=(true.max() + 1, width)) * distance / (2 * width) ** 0.5
    return centres[true] + rng.normal(size=(len(true), width))


def slipped(true, rate, rng):
    moved = (true + rng.integers(1, true.max() + 1, len(true))) % (true.max() + 1)
    return np.where(rng.random(len(true)) < rate, moved, true)


@pytest.mark.parametrize("rate", [0, 0.1])
@pytest.mark.parametrize("kind", ["table", "embeddings"])
def test_repeating_rows_changes_no_verdict_but_at_the_cut(kind, rate, rng):
    true = DIGITS.target[:300]
    features = DIGITS.data[:300] if kind == "table" else embedded(true, 7, rng)
    labels = slipped(true, rate, rng)
    once = geld.score(features, labels, **QUICK)
    thrice = geld.score(np.tile(features, (3, 1)), np.tile(labels, 3), **QUICK)
    assert np.mean(thrice["flagged"] != np.tile(once["flagged"], 3)) <= 0.02
    assert thrice.attrs["noise_rate"] == pytest.approx(once.attrs["noise_rate"], abs=0.02)


@pytest.mark.parametrize(("spread", "grouped"), [(0.2, False), (0.7, True)])
def test_views_of_one_row_do_not_vouch_for_its_label(spread, grouped, rng):
    true = np.arange(300) % 5
    labels = np.tile(slipped(true, 0.1, rng), 3)
    views = np.tile(embedded(true, 8, rng), (3, 1)) + spread * rng.normal(size=(900, 100))
    groups = np.tile(np.arange(300), 3) if grouped else None
    flagged = geld.score(views, labels, groups=groups, **QUICK)["flagged"]
    assert f1_score(labels != np.tile(true, 3), flagged) > 0.9


def test_the_mistakes_of_models_that_had_few_rows_are_not_blamed_on_the_labels(rng):
    true = np.arange(480) % 60
    # The classes come in families, whose members are easily confused.
    features = (embedded(true // 3, 9, rng) + embedded(true, 5, rng)) / 2**0.5
    scores = geld.score(features, true, **QUICK)
    assert scores.attrs["disputed"] > 0.2 * 480
    assert scores["flagged"].mean() <= 0.05


def test_slips_into_a_rare_class_are_found(rng):
    true = (np.arange(2000) < 20).astype(int)
    labels = slipped(true, 0.05, rng)
    flagged = geld.score(embedded(true, 3, rng), labels, learner="linear", **QUICK)["flagged"]
    assert f1_score(labels != true, flagged) > 0.78


def test_errors_at_the_boundary_are_flagged_with_doubt_and_never_cleared(rng):
    features = rng.normal(size=(1500, 3))
    true = (features[:, 0] > 0).astype(int)
    wrong = rng.random(1500) < 0.5 * np.exp(-4 * np.abs(features[:, 0]))
    scores = geld.score(features, true ^ wrong, learner="linear", **QUICK)
    assert f1_score(wrong, scores["flagged"]) > 0.2
    assert scores["error_probability"][scores["flagged"]].mean() <= 0.5
    assert scores.attrs["noise_rate_interval"] is None
    assert "there may be many more" in " ".join(findings(scores.attrs))


def test_a_cluster_with_a_wrong_majority_is_pointed_at(rng):
    cluster = np.arange(1600) % 16
    true, inside = cluster // 4, cluster == 5
    labels = np.where(inside & (rng.random(1600) < 0.7), 3, true)
    scores = geld.score(embedded(cluster, 12, rng), labels, learner="linear", **QUICK)
    (warning,) = (each for each in scores.attrs["warnings"] if "cluster" in each)
    assert "between '3' and '1'" in warning
    named = [int(name.strip("'. ")) for name in warning.split("ids are ")[1].split(",")]
    assert inside[named].all()
    assert scores["flagged"][labels != true].mean() > 0.7
    assert scores["error_probability"].max() <= 0.5


def test_noise_throughout_a_class_is_not_taken_for_a_split_cluster(rng):
    cluster = np.arange(2400) % 24
    true = cluster // 8
    # One of the class's eight clusters has more of the errors than the others.
    rate = np.where(cluster == 0, 0.4, 0.12) * (true == 0)
    labels = np.where(rng.random(2400) < rate, 1, true)
    scores = geld.score(embedded(cluster, 12, rng), labels, learner="linear", **QUICK)
    assert not any("cluster" in each for each in scores.attrs["warnings"])


def test_text_is_told_apart_by_words_too_rare_for_its_topics(rng):
    """Each class has 150 words of its own, and a row has one of them among common ones."""
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(each) for each in rng.choice(letters, (400, 7))])
    chosen = np.arange(1200) % 300
    texts = [" ".join([words[word], *rng.choice(words[300:], 5)]) for word in chosen]
    scores = geld.score(pd.DataFrame({"text": texts}), chosen % 2, **QUICK)
    assert scores.attrs["accuracy"] > 0.85


def test_plain_errors_are_sure_and_one_kept_row_does_not_clear_the_others(rng):
    true = np.arange(300) % 3
    wrong = np.arange(300) < 12
    features, labels = rng.normal(size=(300, 5)) + 8 * np.eye(3, 5)[true], (true + wrong) % 3
    assert geld.score(features, labels, **QUICK)["error_probability"][wrong].min() > 0.7
    again = geld.score(features, labels, verified={0: labels[0]}, **QUICK)
    assert np.flatnonzero(again["flagged"]).tolist() == list(range(1, 12))


@pytest.mark.parametrize("handed_in", ["corrections", "right rows", "applied", "trusted"])
def test_rows_that_were_chosen_by_their_answer_do_not_move_the_other_flags(handed_in, rng):
    features, true = DIGITS.data[:900], DIGITS.target[:900]
    labels = slipped(true, 0.15, rng)
    chosen = {"corrections": labels != true, "applied": np.ones(900)}.get(handed_in, labels == true)
    rows = rng.permutation(np.flatnonzero(chosen))[: 60 if handed_in == "corrections" else 200]
    if handed_in == "applied":
        labels[rows] = true[rows]
    known = {"verified": dict(zip(rows, true[rows], strict=True))}
    if handed_in == "trusted":
        known = {"trusted": (features[rows], true[rows])}
    others = geld.score(features, labels, learner="linear", **known, **QUICK).query("~verified")
    wrong = (labels != true)[others["id"]]
    assert f1_score(wrong, others["flagged"]) > 0.9
    assert others["error_probability"].sum() == pytest.approx(wrong.sum(), rel=0.2)


def test_small_tight_classes_are_no_copies_and_their_errors_are_found(rng):
    true = np.arange(400) % 40
    labels = slipped(true, 0.1, rng)
    scores = geld.score(embedded(true, 60, rng), labels, **QUICK)
    assert scores.attrs["duplicates"]["groups"] == 0
    assert f1_score(labels != true, scores["flagged"]) > 0.9


def test_a_boundary_between_clean_classes_is_no_split_cluster():
    shape = {"n_informative": 6, "n_clusters_per_class": 1, "flip_y": 0, "class_sep": 0.7}
    features, labels = make_classification(1500, 8, **shape, random_state=1)
    warnings = geld.score(features, labels, repeats=1, folds=3).attrs["warnings"]
    assert not any("cluster" in warning for warning in warnings)
