import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier

import geld
from tasks import TAGS, as_lists, measurements, tagged, voted

QUICK = {"repeats": 1, "folds": 4}
LINEAR = QUICK | {"learner": "linear"}


@pytest.mark.parametrize("learner", [None, "kernel", "extra_trees", LinearRegression()])
def test_wrong_numbers_are_flagged_and_mended(learner):
    features, given, true = measurements()
    scores = geld.score(features, given, task="regression", learner=learner, **QUICK)
    assert f1_score(given != true, scores["flagged"]) > 0.9
    assert set(scores["slip"][::20]) == {"10 times too large"}
    assert scores["suggested_label"][::20].tolist() == true[::20].tolist()
    assert np.abs(scores["suggested_label"] - true)[10::20].median() < 3
    assert (scores["suggested_label"] == given)[~scores["flagged"]].all()


def test_wild_numbers_do_not_drag_the_models():
    features, given, true = measurements()
    given[::20] = 1e12
    scores = geld.score(features, given, task="regression", **LINEAR)
    assert (scores["band"][10::20] == "hard").mean() > 0.6
    assert np.abs(scores["expected"] - true).mean() < 1  # The noise alone makes it 0.8.


def test_tiny_numbers_keep_their_digits_in_a_suggestion():
    features, given, true = measurements()
    scores = geld.score(
        features, given * 1e-9, task="regression", learner=LinearRegression(), **QUICK
    )
    np.testing.assert_allclose(scores["suggested_label"], true * 1e-9, rtol=0.5)


def test_a_residual_is_judged_by_the_spread_of_its_row():
    rng = np.random.default_rng(0)
    features = rng.uniform(-1, 1, (1200, 2))
    calm = features[:, 1] < 0
    labels = 10 * features[:, 0] + np.where(calm, 0.1, 2) * rng.normal(size=1200)
    slipped = np.flatnonzero(features[:, 1] < -0.3)[:20]
    labels[slipped] += 2.5
    flagged = geld.score(features, labels, task="regression", **QUICK)["flagged"]
    assert flagged[slipped].mean() > 0.8
    assert flagged[~calm].mean() < 0.03  # A fifth of these rows is further off than the slips.


@pytest.mark.parametrize("kind", ["counts", "stars", "claims", "prices", "noise"])
def test_clean_numbers_of_any_shape_are_hardly_flagged(kind):
    rng = np.random.default_rng(1)
    a, b, noise = rng.normal(size=(3, 800))
    labels = {
        "counts": rng.poisson(np.exp(a)),
        "stars": np.clip(np.round(3.6 + a + 0.6 * noise), 1, 5),
        "claims": (a + rng.logistic(size=800) / 2 > 0.5) * np.exp(5 + b / 2 + noise / 2).round(),
        "prices": np.exp(11 + a + noise / 3),
        "noise": noise,
    }[kind]
    scores = geld.score(np.c_[a, b], labels, task="regression", learner="kernel", **QUICK)
    assert scores["flagged"].mean() < 0.03
    assert ("too weak" in str(scores.attrs["warnings"])) == (kind in ("noise", "claims"))


def test_the_unit_and_origin_of_the_numbers_change_no_flag():
    features, given, _ = measurements()
    given[::20] /= 10
    first, second = (
        geld.score(features, each, task="regression", **LINEAR) for each in (given, 1e9 + 8 * given)
    )
    assert first["flagged"].tolist() == second["flagged"].tolist()
    np.testing.assert_allclose(64 * first["variance"], second["variance"], rtol=1e-2, atol=1e-6)


@pytest.mark.parametrize("learner", [None, "linear", LogisticRegression()])
def test_the_missing_and_the_extra_tag_are_named(learner):
    features, given, true = tagged()
    scores = geld.score(features, as_lists(given), task="multilabel", learner=learner, **QUICK)
    wrong = (given != true).any(axis=1)
    assert f1_score(wrong, scores["flagged"]) > 0.9
    found = wrong & scores["flagged"]
    assert scores["suggested_label"][found].tolist() == as_lists(true[found])
    assert scores["missing_tags"][found].tolist() == as_lists((true & ~given)[found])
    assert scores["extra_tags"][found].tolist() == as_lists((given & ~true)[found])


def test_the_other_tags_are_evidence_where_the_features_say_nothing():
    rng = np.random.default_rng(0)
    true = (rng.random((6, 12)) < 0.4)[rng.integers(6, size=500)]
    given = true.copy()
    given[np.arange(0, 500, 10), rng.integers(12, size=50)] ^= True
    noisy, clean = (
        geld.score(rng.normal(size=(500, 3)), each, task="multilabel", **LINEAR)["flagged"]
        for each in (given, true)
    )
    assert f1_score((given != true).any(axis=1), noisy) > 0.9
    assert not clean.any()


@pytest.mark.parametrize(
    "form",
    [
        lambda marks: pd.DataFrame(marks * 1, columns=TAGS),
        lambda marks: pd.DataFrame(np.where(marks, "X", ""), columns=TAGS).iloc[:, ::-1],
        lambda marks: ["|".join(each[::-1]) for each in as_lists(marks)],
        lambda marks: [", ".join(each) for each in as_lists(marks)],
        lambda marks: [" ".join(each) for each in as_lists(marks)],
        lambda marks: list(map(str, as_lists(marks))),
        lambda marks: [str(TAGS[row]) for row in marks],
        lambda marks: pd.Series(list(map(set, as_lists(marks)))),
    ],
)
def test_every_form_of_tags_gives_the_same_scores(form):
    features, given, _ = tagged(120)
    usual, other = (
        geld.score(features, each, task="multilabel", **LINEAR)
        for each in (as_lists(given), form(given))
    )
    pd.testing.assert_frame_equal(usual, other)


def test_numbered_tags_stay_numbers():
    features, given, _ = tagged(120)
    numbers = [np.flatnonzero(row).tolist() for row in given]
    for form in (numbers, given * 1, (given * 1).tolist()):
        assert geld.score(features, form, task="multilabel", **LINEAR)["label"].tolist() == numbers


@pytest.mark.parametrize("learner", [None, KNeighborsClassifier(25)])
def test_the_consensus_beats_the_majority_and_tells_the_annotators_apart(learner):
    features, votes, true = voted()
    scores = geld.score(features, votes, task="votes", learner=learner, **QUICK)
    modes = votes.mode(axis=1)
    assert (modes.eq(scores["label"], axis=0)).any(axis=1).all()
    assert (
        (scores["consensus_label"] == true).mean() > 0.95 > 0.85 > (scores["label"] == true).mean()
    )
    stated = pd.DataFrame(scores.attrs["annotators"]).set_index("name")
    assert stated["votes"].to_dict() == votes.count().to_dict()
    real = votes.eq(true, axis=0).sum() / votes.count()
    assert (stated["accuracy"] - real).abs().max() < 0.05
    first = scores["vote_order"] <= 45
    assert (scores["consensus_label"] != true)[first].sum() > (scores["consensus_label"] != true)[
        ~first
    ].sum()


def test_an_annotator_s_habit_is_named_and_used():
    features, votes, true = voted()
    votes["vote_0"] = np.where(true == "ant", "bee", true)
    scores = geld.score(features, votes, task="votes", **LINEAR)
    habit = scores.attrs["annotators"][0]["confusions"][0]
    assert (habit["true"], habit["voted"]) == ("ant", "bee")
    assert habit["count"] == pytest.approx(150, abs=15)


def test_votes_may_be_numbers_with_gaps_and_name_a_class_that_never_wins():
    features, votes, _ = voted(120)
    numbers = votes.replace({"ant": 0, "bee": 1, "cat": 2}).to_numpy(dtype=float, copy=True)
    numbers[0], numbers[1] = [7, 0, 0, 0], np.nan
    scores = geld.score(features, numbers, task="votes", **LINEAR)
    assert scores.attrs["classes"] == ["0", "1", "2", "7"]
    assert (scores["note"][1], scores["consensus_label"][0]) == ("missing label", 0)


def cases():
    features, given, true = measurements()
    yield "regression", features, given, true
    features, given, true = tagged()
    yield "multilabel", features, as_lists(given), as_lists(true)
    yield "votes", *voted()


@pytest.mark.parametrize(("task", "features", "given", "true"), list(cases()))
def test_an_audit_measures_the_rate_and_its_answers_stand(task, features, given, true):
    first = geld.score(features, given, task=task, **LINEAR)
    wrong = np.array([a != b for a, b in zip(first["label"], true, strict=True)])
    rows = np.flatnonzero(first["audit_order"] <= 100).tolist()
    verified = {row: true[row] for row in rows}
    scores = geld.score(features, given, task=task, verified=verified, **LINEAR)
    low, high = scores.attrs["noise_rate_interval"]
    assert low <= wrong.mean() <= high < low + 0.15
    assert scores["flagged"][rows].tolist() == wrong[rows].tolist()
    assert scores["suggested_label"][rows].tolist() == list(verified.values())


@pytest.mark.parametrize(("task", "features", "given", "true"), list(cases())[:2])
def test_a_trusted_row_settles_its_twin(task, features, given, true):
    scores = geld.score(features, given, task=task, trusted=(features[:11], true[:11]), **LINEAR)
    assert np.flatnonzero(scores["verified"]).tolist() == list(range(11))
    assert scores["suggested_label"][:11].tolist() == list(true[:11])


@pytest.mark.parametrize(
    ("labels", "task", "message"),
    [
        (measurements()[1], "classification", 'task="regression"'),
        (as_lists(tagged(300)[1]), "classification", 'task="multilabel"'),
        (["|".join(each) for each in as_lists(tagged(300)[1])], "classification", 'task="multi'),
        (voted(300)[1], "classification", 'task="votes"'),
        (voted(300)[1], "multilabel", 'task="votes"'),
        (voted(300)[2], "regression", "task="),
        (np.arange(300) % 2, "regression", 'task="classification"'),
        (voted(300)[2], "votes", "a column for each annotator"),
        ([[]] * 300, "multilabel", "same tags"),
        (voted(300)[2], "vote", "Did you mean 'votes'"),
    ],
)
def test_labels_of_another_task_are_refused(labels, task, message):
    with pytest.raises(ValueError, match=message):
        geld.score(measurements()[0], labels, task=task)


def test_paths_of_classes_are_no_tags():
    paths = np.array(["a|b|c", "a|b", "a|d", "e|f", "Paris, France"])[np.arange(300) % 5]
    assert len(geld.score(measurements()[0], paths, **LINEAR).attrs["classes"]) == 5


@pytest.mark.parametrize(
    ("learner", "message"), [("mlp", "only classes"), (LogisticRegression(), "regressor")]
)
def test_a_learner_of_classes_is_refused_for_numbers(learner, message):
    with pytest.raises(ValueError, match=message):
        geld.score(*measurements()[:2], task="regression", learner=learner)


def test_models_that_learnt_nothing_overrule_no_vote():
    features, votes, true = voted(skills=(0.95,) * 3)
    noise = np.random.default_rng(0).normal(size=features.shape)
    turned = np.eye(3)[(np.arange(450) + 1) % 3] * 0.97 + 0.01
    for scores in (
        geld.score(noise, votes, task="votes", **LINEAR),
        geld.score(None, votes, task="votes", probabilities=turned),
    ):
        assert not scores["flagged"][scores["votes"] == 1].any()
        assert (scores["consensus_label"] == true).mean() > 0.9


def test_truth_values_and_numbers_are_the_same_votes():
    features, _, true = voted(90)
    votes = pd.DataFrame({"a": true == "ant", "b": (true == "ant") * 1})
    assert geld.score(features, votes, task="votes", **LINEAR).attrs["classes"] == ["0", "1"]


def test_errors_in_one_tag_alone_are_found():
    features, _, true = tagged()
    given = true ^ np.outer(np.arange(400) % 10 == 0, [True, False, False, False])
    flagged = geld.score(features, given, task="multilabel", **LINEAR)["flagged"]
    assert f1_score(np.arange(400) % 10 == 0, flagged) > 0.85


@pytest.mark.parametrize(
    ("task", "features", "labels"),
    [
        ("multilabel", tagged(90)[0], tagged(90)[1] * 1),
        ("regression", measurements(90)[0], measurements(90)[2].astype(np.float32)),
    ],
)
def test_an_answer_that_repeats_the_label_confirms_it(task, features, labels):
    verified = dict(enumerate(labels[:20].tolist()))
    scores = geld.score(features, labels, task=task, verified=verified, **LINEAR)
    assert (scores.attrs["verified"], scores.attrs["corrected"]) == (20, 0)


def test_votes_alone_are_weighed_by_how_well_their_annotators_agree():
    rng = np.random.default_rng(5)
    true = rng.integers(4, size=400)
    slips = {"ann": 0.1, "ben": 0.15, "cy": 0.2, "dot": 1, "eve": 1}
    votes = pd.DataFrame(
        {
            n: np.where(rng.random(400) < p, rng.integers(4, size=400), true)
            for n, p in slips.items()
        }
    )
    scores = geld.score(None, votes, task="votes", repeats=1)
    assert (scores["consensus_label"] == true).mean() > (scores["label"] == true).mean()
    accuracies = {each["name"]: each["accuracy"] for each in scores.attrs["annotators"]}
    for name, accuracy in accuracies.items():
        assert accuracy == pytest.approx((votes[name] == true).mean(), abs=0.05)
    assert "no features" in scores.attrs["warnings"][0]
    lines = votes.reset_index(names="task").melt("task", var_name="worker", value_name="label")
    again = geld.score(lines, "label", task="votes", repeats=1)
    assert again["error_probability"].tolist() == scores["error_probability"].tolist()
