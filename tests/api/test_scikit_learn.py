"""Users' pipelines, `Cleaner`, saved references, and the outputs of users' own models."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import geld
from geld.cli import main
from samples import blobs
from texts import sentences, tiny_text_backbone

QUICK = {"repeats": 1, "folds": 3}
FEATURES, TRUE = blobs(120)
GIVEN = (TRUE + (np.arange(120) < 4)) % 3
TABLE = pd.DataFrame(
    {"note": sentences(TRUE), "size": FEATURES[:, 0], "shop": ["north", "south"] * 60}
)
MIXED = pd.DataFrame(FEATURES).assign(shop=TABLE["shop"])


def hardest(scores):
    return sorted(scores.nlargest(4, "geld")["id"])


def by_column():
    steps = [(TfidfVectorizer(), "note"), (OneHotEncoder(), ["shop"]), ("passthrough", [1])]
    return make_pipeline(make_column_transformer(*steps), LogisticRegression(C=10))


def by_words(*first):
    return make_pipeline(*first, TfidfVectorizer(), LogisticRegression(C=10))


@pytest.mark.parametrize(
    ("X", "model"),
    [
        (TABLE["note"].tolist(), by_words()),
        (TABLE, by_column()),
        (TABLE, GridSearchCV(by_column(), {"logisticregression__C": [10]}, cv=2)),
        (TABLE, by_words(FunctionTransformer(lambda frame: frame["note"]))),
        (MIXED, make_pipeline(StandardScaler(), LogisticRegression())),
        (TABLE, make_pipeline(FunctionTransformer(np.tanh), LogisticRegression(C=10))),
    ],
)
def test_a_pipeline_gets_the_raw_rows_if_it_encodes_them_and_else_our_features(X, model):
    assert hardest(geld.score(X, GIVEN, learner=model, backbone="none", **QUICK)) == [0, 1, 2, 3]


def test_a_column_that_gives_the_label_away_is_blank_for_a_pipeline_that_names_it():
    steps = make_column_transformer((TfidfVectorizer(), "note"), (OneHotEncoder(), ["code"]))
    frame = TABLE.assign(code=np.take(["x", "y", "z"], GIVEN))
    model = make_pipeline(steps, LogisticRegression(C=10))
    scores = geld.score(frame, GIVEN, learner=model, backbone="none", **QUICK)
    assert np.flatnonzero(scores["flagged"]).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("estimator", [LogisticRegression(), Ridge()])
def test_the_cleaner_passes_scikit_learns_checks(estimator):
    check_estimator(geld.Cleaner(estimator, learner="linear", repeats=1, folds=2), on_skip=None)


def test_the_cleaner_works_inside_a_pipeline_and_a_search_and_around_a_pipeline():
    cleaner = geld.Cleaner(KNeighborsClassifier(), learner="linear", **QUICK)
    grid = {"cleaner__estimator__n_neighbors": [1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), cleaner), grid, cv=2).fit(FEATURES, GIVEN)
    assert search.score(FEATURES, TRUE) == 1
    around = geld.Cleaner(by_column(), learner=by_column(), **QUICK).fit(TABLE, pd.Series(GIVEN))
    assert np.flatnonzero(around.weights_ == 0).tolist() == [0, 1, 2, 3]
    assert around.predict(TABLE[:4]).tolist() == TRUE[:4].tolist()


@pytest.mark.parametrize("learner", [None, by_column(), {"kind": "numpy_mlp", "epochs": 2}])
def test_a_saved_reference_judges_as_it_did_before(learner, tmp_path):
    fitted = geld.fit(TABLE[30:], GIVEN[30:], learner=learner, backbone="none", mu=2, **QUICK)
    fitted.save(tmp_path / "model")
    before, after = (
        geld.score(TABLE[:30], GIVEN[:30], reference=each)
        for each in (fitted, geld.load(tmp_path / "model"))
    )
    pd.testing.assert_frame_equal(before, after)
    np.testing.assert_allclose(after["geld"], after["bias"] + 2 * after["variance"])
    changed = geld.score(TABLE[:30], GIVEN[:30], reference=fitted, mu=1)
    np.testing.assert_allclose(changed["geld"], after["bias"] + after["variance"])


def test_the_command_takes_a_saved_reference_and_other_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = TABLE.assign(label=GIVEN)
    (fitted := geld.fit(frame[30:], "label", backbone="none", **QUICK)).save("model.zip")
    frame[:30].to_csv("batch.csv", index=False)
    command = ["score", "batch.csv", "--reference", "model.zip", "--out", "out"]
    assert main([*command, "--fail-above", "1%"]) == 3
    expected = geld.score(frame[:30], "label", reference=fitted)
    np.testing.assert_allclose(
        pd.read_parquet("out/scores.parquet")["geld"], expected["geld"], atol=1e-5
    )
    assert len(geld.apply("out", drop_flagged=True)) == 30 - expected["flagged"].sum()
    zipfile.ZipFile("other.zip", "w").close()
    with pytest.raises(geld.GeldError, match="was not written by"):
        geld.load("other.zip")
    monkeypatch.setitem(geld.steps.stages.STAGES, "train", (0, ()))
    with pytest.raises(geld.GeldError, match="Fit again"):
        geld.load("model.zip")


def test_a_saved_reference_does_not_excuse_a_forgotten_ignore(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(FEATURES).add_prefix("x").assign(label=GIVEN)
    geld.fit(frame[30:], "label", **QUICK).save("model.zip")
    frame[:30].assign(diagnosis="private").to_csv("batch.csv", index=False)
    command = ["score", "batch.csv", "--reference", "model.zip", "--out", "out"]
    assert [main([*command, "--ignore", "diagnosis"]), main(command)] == [0, 1]
    assert "ignored 'diagnosis'" in capfd.readouterr().err


def test_the_cleaner_embeds_with_its_backbone(tmp_path):
    backbone = str(tiny_text_backbone(tmp_path / "encoder"))
    cleaner = geld.Cleaner(by_words(), backbone=backbone, **QUICK).fit(
        TABLE["note"].tolist(), GIVEN
    )
    assert cleaner.scores_.attrs["columns"][0]["use"] == "text, embedded"


def fold_outputs(model, y, method):
    for learnt, held_out in KFold(3, shuffle=True, random_state=0).split(FEATURES):
        yield getattr(model.fit(FEATURES[learnt], y[learnt]), method)(FEATURES), held_out


def test_several_models_outputs_give_the_measure_and_flags():
    outputs = list(fold_outputs(LogisticRegression(C=0.1), GIVEN, "predict_proba"))
    scores = geld.score(None, GIVEN, predictions=iter(outputs))
    measure = geld.decompose([each for each, _ in outputs], GIVEN)
    np.testing.assert_allclose(scores[list(measure)], measure, atol=1e-5)
    assert np.flatnonzero(scores["flagged"]).tolist() == [0, 1, 2, 3]
    masks = [(each, np.isin(np.arange(120), rows)) for each, rows in outputs]
    pd.testing.assert_frame_equal(geld.score(None, GIVEN, predictions=masks), scores)
    with pytest.raises(geld.GeldError, match="no model held out row"):
        geld.score(None, GIVEN, predictions=outputs[:2])
    with pytest.raises(geld.GeldError, match=r"predictions\[0\]: its held-out rows"):
        geld.score(None, GIVEN, predictions=[(outputs[0][0], np.arange(120) % 2)])


def test_several_models_numbers_give_the_same_estimate_in_any_unit():
    y = FEATURES[:, 0] + np.random.default_rng(0).normal(0, 0.3, 120) + 6 * (np.arange(120) < 3)
    small, large = (
        geld.score(
            None,
            each,
            task="regression",
            predictions=fold_outputs(LinearRegression(), each, "predict"),
        )
        for each in (1e-3 * y, 1e5 * y)
    )
    assert sorted(small.nlargest(3, "error_probability")["id"]) == [0, 1, 2]
    assert small["flagged"][:3].all()
    assert (small["variance"] > 0).all()
    np.testing.assert_allclose(small["error_probability"], large["error_probability"], atol=0.01)
