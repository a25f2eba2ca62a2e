import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.sparse import csr_matrix
from sklearn.metrics import f1_score

import geld
from geld.learners import training
from samples import blobs, coloured_images, tiny_backbone
from tasks import as_lists, measurements, tagged, voted

QUICK = {"repeats": 1, "folds": 3}
NAMES = np.array(["ant", "bee", "cat"])


def noisy(n_rows, step, seed, width=6):
    features, true = blobs(n_rows, width=width, spread=0.8, seed=seed)
    return (
        features,
        NAMES[np.where(np.arange(n_rows) % step == 0, (true + 1) % 3, true)],
        NAMES[true],
    )


KNOWN, (FEATURES, GIVEN, TRUE) = noisy(600, 7, 0)[:2], noisy(100, 5, 1)


@pytest.fixture(scope="module")
def fitted():
    return geld.fit(*KNOWN, **QUICK)


def test_a_noisy_reference_judges_a_batch_with_no_more_training(fitted, monkeypatch):
    at_once = geld.score(FEATURES, GIVEN, reference=KNOWN, **QUICK)
    monkeypatch.setattr(training, "train_fold", None)
    scores = geld.score(FEATURES, GIVEN, reference=fitted)
    pd.testing.assert_frame_equal(scores, at_once)
    assert f1_score(GIVEN != TRUE, scores["flagged"]) > 0.95
    (warning,) = scores.attrs["warnings"]
    assert "inflates its test score" in warning
    assert not geld.score(FEATURES, TRUE, reference=fitted)["flagged"].any()


def test_a_row_s_measure_depends_on_no_other_row(fitted):
    whole = geld.score(FEATURES, GIVEN, reference=fitted)
    changed = geld.score(FEATURES, [*GIVEN[:2], *["cat"] * 98], reference=fitted)
    assert changed["geld"][:2].tolist() == whole["geld"][:2].tolist()
    for row in (0, 1):
        alone = geld.score(FEATURES[[row]], GIVEN[[row]], reference=fitted)
        assert alone["geld"][0] == pytest.approx(whole["geld"][row], rel=1e-4)
        assert alone["flagged"][0] == (GIVEN != TRUE)[row]
        assert alone["suggested_label"][0] == TRUE[row]


def test_rows_without_a_known_label_get_a_suggestion(fitted):
    scores = geld.score(FEATURES, [None, "dog", *TRUE[2:]], reference=fitted)
    assert scores["note"][:2].tolist() == ["missing label", "class not in the reference"]
    assert "'dog'" in scores.attrs["warnings"][0]
    assert scores["suggested_label"].tolist() == TRUE.tolist()
    unlabelled = geld.score(FEATURES, None, reference=fitted)
    assert unlabelled["suggested_label"].tolist() == TRUE.tolist()
    assert unlabelled.attrs["scored"] == 0


def test_a_leak_and_a_shift_are_reported(fitted):
    features = FEATURES.copy()
    features[[4, 9]] = KNOWN[0][[1, 3]] + [[0], [1e-4]]
    scores = geld.score(features, GIVEN, reference=fitted)
    assert np.flatnonzero(scores["in_reference"]).tolist() == [4, 9]
    assert scores.attrs["reference"] == {"rows": 600, "copies": 2, "unlike": False}
    shifted = geld.score(FEATURES + 3 * np.eye(6)[5], GIVEN, reference=fitted)
    assert "unlike the reference" in shifted.attrs["warnings"][0]


def table(features):
    words = np.array(["crawls on six legs", "makes honey all day", "purrs on the sofa"])
    rng = np.random.default_rng(len(features))
    notes = [f"it {words[c]}, case {rng.integers(10**12)}" for c in features[:, :3].argmax(axis=1)]
    return pd.DataFrame(
        {"Size": features[:, 0], "kind": np.where(features[:, 1] > 2, "x", "y"), "note": notes}
    )


def test_a_table_is_encoded_as_the_reference_was():
    known, batch = table(KNOWN[0]), table(FEATURES)
    batch.loc[3] = known.loc[6]
    batch.loc[3, "note"] += "!"
    batch.loc[8, ["Size", "kind"]] = np.nan, "new"
    batch = batch.rename(columns=str.lower).assign(other=1).iloc[:, ::-1]
    fitted = geld.fit(known, KNOWN[1], backbone="none", **QUICK)
    scores = geld.score(batch, GIVEN, reference=fitted)
    assert f1_score(GIVEN != TRUE, scores["flagged"]) > 0.95
    assert np.flatnonzero(scores["in_reference"]).tolist() == [3]
    with pytest.raises(ValueError, match="lacks the reference's columns 'note'"):
        geld.score(batch.drop(columns="note"), GIVEN, reference=fitted)


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_embeddings_and_sparse_rows_are_judged(form):
    known, (features, given, true) = noisy(300, 7, 0, 100), noisy(50, 5, 1, 100)
    for each in (known[0], features):
        each[:, 3:60] = np.tile(each[:, :3], 19)
    features[2] = np.nan
    reference = (form(known[0]), known[1])
    scores = geld.score(
        form(features), [*given[:2], None, *given[3:]], reference=reference, **QUICK
    )
    assert scores["flagged"].tolist() == (given != true).tolist()
    assert pd.isna(scores["suggested_label"][2])


def test_images_are_embedded_as_the_reference_s_were(tmp_path):
    labels = np.arange(75) % 3
    images = list(map(Image.fromarray, coloured_images(labels)))
    fitted = geld.fit(images[:60], labels[:60], backbone=tiny_backbone(tmp_path), **QUICK)
    scores = geld.score(images[59:], [*labels[59:-1], 0], reference=fitted)
    assert np.flatnonzero(scores["flagged"]).tolist() == [15]
    assert scores["in_reference"][0]


def test_numbers_and_tags_are_judged_against_a_reference():
    features, given, true = measurements(40, seed=1)
    fitted = geld.fit(*measurements()[:2], task="regression", learner="linear", **QUICK)
    scores = geld.score(features, [*given[:-1], None], reference=fitted)
    assert scores["flagged"].tolist() == (given != true).tolist()
    assert scores["suggested_label"][39] == pytest.approx(true[39], abs=4)
    features, given, true = tagged(40, seed=1)
    fitted = geld.fit(tagged()[0], as_lists(tagged()[1]), task="multilabel")
    scores = geld.score(features, [*as_lists(given[:-1]), ["odd"]], reference=fitted)
    assert scores["suggested_label"].tolist() == as_lists(true)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"X": FEATURES[:, :5]}, "shape"),
        ({"folds": 4}, "folds differs"),
        ({"reference": "train.csv"}, "a pair"),
        ({"probabilities": np.eye(3)}, "cannot go with"),
        ({"reference": voted()[:2], "task": "votes"}, "takes no reference"),
    ],
)
def test_what_cannot_be_judged_is_refused(fitted, options, message):
    with pytest.raises(ValueError, match=message):
        geld.score(**{"X": FEATURES, "y": GIVEN, "reference": fitted} | options)


def test_a_large_batch_cannot_outvote_its_reference():
    features, _, true = measurements(150)
    fitted = geld.fit(features, true, task="regression", learner="linear", **QUICK)
    features, _, true = measurements(600, seed=1)
    wrong = np.arange(600) % 5 > 0
    scores = geld.score(features, np.where(wrong, 10 * true, true), reference=fitted)
    assert f1_score(wrong, scores["flagged"]) > 0.99
    features, _, true = tagged(200)
    fitted = geld.fit(features, true, task="multilabel", learner="linear", **QUICK)
    features, _, true = tagged(800, seed=1)
    scores = geld.score(features, true & [False, True, True, True], reference=fitted)
    assert f1_score(true[:, 0], scores["flagged"]) > 0.85


def test_truth_values_are_read_in_any_type_and_other_cells_are_named():
    frame = pd.DataFrame({"on": np.arange(120) % 2 == 0, "x": blobs()[0][:, 5]})
    fitted = geld.fit(frame, frame["on"] ^ (frame.index < 2), **QUICK)
    batch = frame.assign(on=["maybe", *frame["on"].astype(str)[1:]], x=frame["x"] + 0.1)
    scores = geld.score(batch, frame["on"], reference=fitted)
    assert not scores["flagged"][1:].any()
    assert "column 'on', cells such as 'maybe'" in scores.attrs["warnings"][0]
