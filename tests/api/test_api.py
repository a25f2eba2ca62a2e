import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import geld
from samples import blobs, write_files

COLUMNS = ["id", "label", "bias", "variance", "geld", "rank", "band", "error_probability"]
COLUMNS += [
    "flagged",
    "suggested_label",
    "duplicate_group",
    "note",
    "audit_order",
    "verified",
    "outlier_score",
    "outlier",
    "slice",
    "best_label",
    "best_label_probability",
    "check_order",
]
FEATURES, TRUE = blobs(240)
WRONG = np.arange(240) % 20 == 0
GIVEN = (TRUE + WRONG) % 3
QUICK = {"repeats": 1, "folds": 3}


def test_a_mixed_frame_comes_back_row_for_row_with_its_wrong_labels_flagged():
    frame = pd.DataFrame(FEATURES, columns=list("abcdef"), index=np.arange(240)[::-1] * 2).copy()
    frame["colour"] = pd.Categorical(np.where(np.arange(240) % 7, "red", None))
    frame["seen"] = pd.date_range("2024-01-01", periods=240)
    frame.iloc[::11, 3] = np.nan
    names = np.array(["007", "NA", "=1+1"], dtype=object)
    labels = np.where(np.arange(240) == 5, None, names[GIVEN])
    before = frame.copy()
    scores = geld.score(frame, labels, **QUICK)
    assert frame.equals(before)
    assert list(scores.columns) == COLUMNS
    assert scores.index.equals(frame.index)
    assert scores["flagged"].tolist() == WRONG.tolist()
    assert scores["suggested_label"][WRONG].tolist() == names[TRUE[WRONG]].tolist()
    assert set(scores["band"][WRONG]) == {"hard"}
    assert scores.sort_values("rank")["geld"].dropna().is_monotonic_decreasing
    assert scores.iloc[5]["note"] == "missing label"
    assert scores.iloc[5][["geld", "rank", "error_probability"]].isna().all()
    assert (scores.attrs["scored"], scores.attrs["unscored"]) == (239, {"missing label": 1})


@pytest.mark.parametrize("learner", ["numpy_mlp", LogisticRegression(), LinearSVC()], ids=str)
def test_any_learner_ranks_the_wrong_labels_first_and_is_reproducible(learner):
    scores = geld.score(FEATURES, GIVEN * 10, learner=learner, mu=2, **QUICK)
    assert ((scores["rank"] <= 12) == WRONG).all()
    assert np.allclose(scores["geld"], scores["bias"] + 2 * scores["variance"])
    assert scores["suggested_label"].dtype == scores["label"].dtype == np.int64
    assert scores.equals(geld.score(FEATURES, GIVEN * 10, learner=learner, mu=2, **QUICK))


@pytest.mark.parametrize("learner", [None, KNeighborsClassifier(1)], ids=str)
def test_twenty_identical_wrong_rows_are_all_found(learner):
    features = np.vstack([FEATURES, [[4.1, 0.1, 0.1, 0, 0, 0]] * 20])
    scores = geld.score(features, [*TRUE, *[1] * 20], learner=learner, **QUICK)
    assert scores["flagged"][240:].all()
    assert scores["duplicate_group"].fillna(0).tolist() == [0] * 240 + [1] * 20


def test_a_class_of_one_row_and_labels_that_look_alike_are_scored_and_reported():
    labels = np.array(["cat", "dog", "eel", "Cat "])[[3, *TRUE[1:]]]
    scores = geld.score(FEATURES, labels, learner=LogisticRegression(), **QUICK)
    assert np.isfinite(scores["geld"]).all()
    warnings = " ".join(scores.attrs["warnings"])
    assert "different classes: 'Cat ', 'cat'" in warnings
    assert "fewer rows than the 3 folds" in warnings


def test_rare_classes_get_one_warning_that_names_each_once():
    features = np.vstack([FEATURES, blobs(30, 6)[0][[3, 4, 10, 16, 22]]])
    labels = [*TRUE, "lone", *["few"] * 4]
    warnings = geld.score(features, labels, learner="linear", repeats=1).attrs["warnings"]
    (warning,) = (each for each in warnings if "'lone'" in each or "'few'" in each)
    assert (
        "could not learn 1 of the classes, which have fewer rows than the 6 folds: 'lone'."
        in warning
    )
    assert warning.endswith("check their flags with care: 'few'.")


def test_embeddings_that_are_not_finite_get_a_note():
    features, labels = np.tile(FEATURES[:60], 20), TRUE[:60]
    features[7, 3] = np.inf
    scores = geld.score(features, labels, **QUICK)
    assert scores["note"][7] == "missing or infinite features"
    assert scores["geld"].isna().sum() == 1
    assert scores["suggested_label"].drop(7).tolist() == np.delete(labels, 7).tolist()


def test_trusted_rows_are_never_trained_on_and_settle_their_own_rows():
    class Spy(LogisticRegression):
        sizes = []  # noqa: RUF012

        def fit(self, features, labels):
            self.sizes.append(len(features))
            return super().fit(features, labels)

    outside = blobs(30, seed=1)
    trusted = (np.vstack([outside[0], FEATURES[:2]]), [*outside[1], GIVEN[0], 2])
    scores = geld.score(FEATURES, GIVEN, learner=Spy(), trusted=trusted, **QUICK)
    assert sum(Spy.sizes) == 2 * 240
    assert (len(scores), scores.attrs["trusted"]) == (240, 32)
    verdicts = scores[["error_probability", "flagged", "suggested_label"]][:2]
    assert verdicts.to_numpy().tolist() == [[0, False, GIVEN[0]], [1, True, 2]]


FACTORIES = """
from torch import nn

def network(n_features, n_classes):
    return nn.Sequential(nn.Linear(n_features, 16), nn.Dropout(0.1), nn.Linear(16, n_classes))

def too_narrow(n_features):
    return nn.Linear(n_features, 2)
"""


def test_a_users_pytorch_module_is_trained_reproducibly_and_checked(tmp_path):
    path = write_files(tmp_path, {"mine.py": FACTORIES}) / "mine.py"
    first, second = (geld.score(FEATURES, GIVEN, learner=f"{path}:network", **QUICK) for _ in "12")
    assert ((first["rank"] <= 12) == WRONG).all()
    assert first.equals(second)
    for factory, message in [("too_narrow", "a logit for each"), ("netwrk", "mean 'network'")]:
        with pytest.raises(ValueError, match=message):
            geld.score(FEATURES, GIVEN, learner=f"{path}:{factory}")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": GIVEN[1:]}, "X has 240 rows"),
        ({"y": FEATURES[:, 0]}, "continuous target"),
        ({"X": FEATURES[:0], "y": []}, "a row of features"),
        ({"folds": 1}, "folds: should be greater than or equal to 2"),
        ({"seed": -1}, "seed must be"),
        ({"verified": {240: 1}}, "240, which is no id"),
        ({"verified": {0: 7}}, "verified label '7'"),
        ({"verified": [1]}, "must map"),
        ({"groups": TRUE}, "3 groups"),
        ({"learner": "extra-trees"}, "Did you mean 'extra_trees'"),
        ({"learner": LogisticRegression}, "not an instance"),
        ({"learner": "resnet34"}, "must be uint8"),
        ({"trusted": (FEATURES, TRUE + 1)}, "trusted label '3'"),
        ({"trusted": (FEATURES[:, :2], TRUE)}, "lacks the input's columns"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(changes, message):
    with pytest.raises(ValueError, match=message):
        geld.score(**{"X": FEATURES, "y": GIVEN} | changes)


def test_verified_rows_measure_the_rate_and_train_nothing_again():
    class Spy(LogisticRegression):
        fits = 0

        def fit(self, features, labels):
            Spy.fits += 1
            return super().fit(features, labels)

    names, options = np.array(["a", "b", "c"]), {"learner": Spy(), **QUICK}
    first = geld.score(FEATURES, names[GIVEN], **options)
    assert first.attrs["noise_rate_interval"] is None
    assert sorted(first["audit_order"]) == list(range(1, 241))
    answers = {row: names[TRUE[row]] for row in first.query("audit_order <= 100")["id"]}
    answers |= {20: names[GIVEN[20]], 1: "a"}
    second = geld.score(FEATURES, names[GIVEN], verified=answers, **options)
    assert Spy.fits == 3
    assert second[["geld", "audit_order"]].equals(first[["geld", "audit_order"]])
    assert set(second.query("verified")["id"]) == set(answers)
    verdicts = second.loc[[20, 1], ["flagged", "error_probability", "suggested_label"]]
    assert verdicts.to_numpy().tolist() == [[False, 0, names[GIVEN[20]]], [True, 1, "a"]]
    low, high = second.attrs["noise_rate_interval"]
    assert 0 < low <= WRONG.mean() <= high < 0.15
    corrected = geld.score(FEATURES, names[TRUE], verified=answers, **options)
    assert Spy.fits == 6
    assert corrected.attrs["noise_rate_interval"] is None


def test_a_gap_among_verified_labels_is_no_answer_and_a_shuffled_index_is_no_id():
    frame = pd.DataFrame(FEATURES, index=np.arange(240)[::-1])
    with pytest.raises(ValueError, match="whole index of X"):
        geld.score(frame, GIVEN, verified=pd.Series(TRUE, frame.index).head(40), **QUICK)
    answers = pd.Series([TRUE[0], None, TRUE[2]], pd.Index([0, 1, 2], name="id"))
    assert geld.score(frame, GIVEN, verified=answers, **QUICK).query("verified")["id"].tolist() == [
        0,
        2,
    ]


def test_decompose_holds_one_sum_and_one_model():
    labels = np.zeros(2000, dtype=int)
    geld.decompose([np.eye(2)], [0, 1])
    tracemalloc.start()
    with threadpool_limits(1):  # Each further thread holds a block of its own.
        geld.decompose((np.full((2000, 1000), 1e-3, np.float32) for _ in range(3)), labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * 2000 * 1000
