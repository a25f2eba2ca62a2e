import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

import geld
from geld.data.probabilities import Probabilities
from samples import blobs
from tasks import TAGS, tagged, voted

NAMES = np.array(["Zebra", "class10", "class2"])  # As NumPy sorts them, and not as people do.
FEATURES, TRUE = blobs(300, spread=0.8)
GIVEN = np.where(np.arange(300) % 10 == 0, (TRUE + 1) % 3, TRUE)
PROBABILITIES = softmax(FEATURES[:, :3].astype(float), axis=1)
FRAME = pd.DataFrame(PROBABILITIES, columns=NAMES)


def scored(probabilities=PROBABILITIES, labels=NAMES[GIVEN], features=None, **options):
    return geld.score(features, labels, probabilities=probabilities, **options)


def test_one_matrix_gives_flags_and_says_that_it_has_no_variance():
    scores = scored()
    assert f1_score(GIVEN != TRUE, scores["flagged"]) > 0.95
    np.testing.assert_allclose(scores["geld"], -np.log(PROBABILITIES[range(300), GIVEN]))
    assert scores[["variance", "outlier_score"]].isna().all(axis=None)
    (warning,) = scores.attrs["warnings"]
    assert "no variance" in warning


def test_features_beside_it_give_copies_and_outliers():
    features = FEATURES.copy()
    features[3], features[7] = features[0], 40
    scores = scored(features=features)
    assert scores["duplicate_group"][[0, 3]].tolist() == [1, 1]
    assert scores["outlier_score"].idxmax() == 7


@pytest.mark.parametrize(
    "form",
    [
        FRAME.iloc[:, ::-1],
        FRAME.add_prefix("p_"),
        FRAME.rename(columns=str.upper),
        FRAME.assign(id=range(300), label=NAMES[GIVEN]).iloc[::-1],
        pd.DataFrame(PROBABILITIES),
        PROBABILITIES.tolist(),
    ],
)
def test_every_form_gives_the_same_scores(form):
    pd.testing.assert_frame_equal(scored(form), scored())


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("p.npy", lambda path: np.save(path, PROBABILITIES)),
        ("p.txt", lambda path: np.savetxt(path, PROBABILITIES)),
        ("p.csv", FRAME.to_csv),
        ("p.csv", lambda path: FRAME.to_csv(path, sep=";", decimal=",", index=False)),
        ("p.parquet", FRAME.to_parquet),
        ("p.xlsx", FRAME.to_excel),
    ],
)
def test_every_file_gives_the_same_scores(tmp_path, name, save):
    save(tmp_path / name)
    found = scored(Probabilities.read(tmp_path / name, None).columns)
    pd.testing.assert_frame_equal(found, scored())


def test_numbers_sort_by_value_and_their_text_by_its_characters():
    for labels in (np.array([2, 10, 33]), np.array(["10", "2", "33"])):
        assert scored(labels=labels[GIVEN])["flagged"].tolist() == scored()["flagged"].tolist()


@pytest.mark.parametrize(("labels", "form"), [(np.arange(3), PROBABILITIES), (NAMES, FRAME)])
def test_a_class_that_no_row_has_can_be_suggested(labels, form):
    rows = (TRUE < 2) & (GIVEN < 2) | (np.arange(300) == 110)
    scores = scored(form[rows], labels[GIVEN][rows])
    assert scores["suggested_label"][rows[:110].sum()] == labels[2]


def test_numbers_as_headings_count_in_any_order():
    turned = pd.DataFrame(PROBABILITIES)[[2, 1, 0]]
    pd.testing.assert_frame_equal(scored(turned, GIVEN), scored(labels=GIVEN))


def test_rows_without_a_label_may_be_in_the_matrix_or_not():
    labels = [None, *NAMES[GIVEN][1:]]
    pd.testing.assert_frame_equal(scored(labels=labels), scored(PROBABILITIES[1:], labels))


def test_in_sample_probabilities_and_permuted_columns_are_told():
    learnt = RandomForestClassifier(30, random_state=0).fit(FEATURES, GIVEN).predict_proba(FEATURES)
    assert "in-sample" in scored(learnt).attrs["warnings"][0]
    assert "permuted" in scored(PROBABILITIES[:, [0, 2, 1]]).attrs["warnings"][0]
    guesses = np.random.default_rng(0).dirichlet(np.ones(3), 300)
    assert "permuted" not in str(scored(guesses).attrs["warnings"])


def test_the_audit_needs_no_training():
    first = scored()
    rows = np.flatnonzero(first["audit_order"] <= 100)
    low, high = scored(verified={r: NAMES[TRUE[r]] for r in rows}).attrs["noise_rate_interval"]
    assert low < 0.1 < high


def test_tags_and_votes_take_probabilities_too():
    features, given, true = tagged()
    chances = 1 / (1 + np.exp(6 - 3 * features.to_numpy()))
    flagged = scored(chances, pd.DataFrame(given, columns=TAGS), task="multilabel")["flagged"]
    assert f1_score((given != true).any(axis=1), flagged) > 0.9
    features, votes, true = voted()
    consensus = scored(softmax(3 * features, axis=1), votes, task="votes")["consensus_label"]
    assert (consensus == true).mean() > 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probabilities": PROBABILITIES[:-2]}, "298 rows"),
        ({"probabilities": PROBABILITIES[:, :2]}, "2 columns"),
        ({"probabilities": np.log(PROBABILITIES)}, "softmax"),
        ({"probabilities": FRAME.rename(columns={"Zebra": "Horse"})}, "Zebra"),
        ({"probabilities": FRAME.mask(FRAME > 0.99)}, "not a probability"),
        ({"learner": "linear"}, "cannot go with"),
        ({"labels": FEATURES[:, 0], "task": "regression"}, "takes no probabilities"),
    ],
)
def test_what_cannot_be_used_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        scored(**options)


def test_a_column_for_a_tag_that_no_row_has_changes_nothing():
    rng = np.random.default_rng(3)
    true = rng.random((300, 4)) < 0.35
    given = true ^ (
        np.eye(4, dtype=bool)[rng.integers(4, size=300)] & (np.arange(300) < 15)[:, None]
    )
    chances = np.abs(true - rng.uniform(0.02, 0.1, true.shape))
    plain = scored(chances, given * 1, task="multilabel")
    wider = scored(
        np.insert(chances, 1, 0.03, axis=1), np.insert(given * 1, 1, 0, axis=1), task="multilabel"
    )
    assert f1_score(np.arange(300) < 15, wider["flagged"]) > 0.9
    assert wider["error_probability"].equals(plain["error_probability"])
    assert "No row has the tags '1'" in " ".join(wider.attrs["warnings"])
