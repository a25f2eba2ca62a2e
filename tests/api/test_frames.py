"""`geld.score` on frames and data sets, and the whole job through a folder."""

import io
import json
import urllib.request

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression

import geld
from geld.api.messages import in_python
from geld.cli import main
from reviews import decide
from samples import blobs, coloured_images

QUICK = {"repeats": 1, "folds": 3, "learner": "linear"}
NAMES = ["ash", "birch", "cedar"]
FEATURES, TRUE = blobs(90)
GIVEN = (TRUE + (np.arange(90) < 3)) % 3
COLUMNS = pd.DataFrame(FEATURES.astype(float), columns=list("abcdef"))
FRAME = COLUMNS.assign(tree=np.take(NAMES, GIVEN)).set_axis(np.arange(90)[::-1] * 2 + 1)


def dataset():
    data = datasets.Dataset.from_pandas(COLUMNS.assign(tree=GIVEN))
    return data.cast_column("tree", datasets.ClassLabel(names=NAMES))


@pytest.fixture(scope="module")
def expected():
    return geld.score(COLUMNS, FRAME["tree"].tolist(), **QUICK)


@pytest.mark.parametrize(
    "make",
    [
        lambda: FRAME,
        lambda: pl.from_pandas(FRAME),
        lambda: pa.table(FRAME.to_dict("list")),
        dataset,
    ],
)
def test_a_named_column_gives_the_scores_of_the_same_labels_given_apart(make, expected):
    scores = geld.score(make(), "Tree", **QUICK)
    np.testing.assert_allclose(scores["geld"], expected["geld"])
    assert scores["suggested_label"].tolist() == np.take(NAMES, TRUE).tolist()


def test_the_scores_join_the_frame_and_can_be_saved(tmp_path):
    joined = FRAME.join(scores := geld.score(FRAME, "tree", **QUICK))
    assert (joined["tree"] == joined["label"]).all()
    assert joined.index[joined["flagged"]].tolist() == FRAME.index[:3].tolist()
    scores.to_parquet(tmp_path / "scores.parquet")


def test_a_data_sets_lists_of_tags_keep_their_names():
    tags = [[true, 3] if row % 2 else [true] for row, true in enumerate(TRUE.tolist())]
    data = datasets.Dataset.from_pandas(COLUMNS.assign(tags=tags))
    data = data.cast_column("tags", datasets.List(datasets.ClassLabel(names=[*NAMES, "old"])))
    scores = geld.score(data, "tags", task="multilabel", **QUICK)
    assert sorted(scores["label"][1]) == sorted([NAMES[TRUE[1]], "old"])


@pytest.mark.parametrize("apart", [False, True])
def test_ignored_split_and_group_columns_are_no_features(apart, expected):
    frame = FRAME.assign(remark=np.arange(90) % 7, Split=["train", "test"] * 45)
    X, y = (frame.drop(columns="tree"), frame["tree"]) if apart else (frame, "tree")
    scores = geld.score(X, y, ignore="remark", **QUICK)
    np.testing.assert_allclose(scores["geld"], expected["geld"])
    uses = {
        c["name"]: c["use"] for c in geld.score(X, y, groups="remark", **QUICK).attrs["columns"]
    }
    assert (uses["remark"], uses["Split"]) == ("group", "split")
    with pytest.raises(geld.GeldError, match=r"^X has no column .* ignore=") as refusal:
        geld.score(X, y, ignore="remarc", **QUICK)
    assert "--" not in str(refusal.value)


def test_verified_rows_are_found_by_the_index_or_refused_but_never_mistaken():
    def settled(frame, verified):
        scores = geld.score(frame, "tree", verified=verified, **QUICK)
        return np.flatnonzero(scores["verified"]).tolist()

    assert settled(FRAME, {179: "ash", 1: "ash"}) == [0, 89]
    assert settled(FRAME, {0: "ash", 2: "ash"}) == [0, 2]
    assert settled(FRAME.set_axis([f"r{n}" for n in range(90)]), {"r7": "ash"}) == [7]
    for ambiguous in ({1: "ash"}, pd.Series({1: "ash"})):
        with pytest.raises(geld.GeldError, match="whole index"):
            settled(FRAME, ambiguous)
    assert settled(FRAME, pd.Series({1: "ash"}).reindex(FRAME.index)) == [89]
    assert settled(FRAME, pd.Series({1: "ash"}).rename_axis("id")) == [1]
    with pytest.raises(geld.GeldError, match="whole index"):
        settled(FRAME.rename_axis("id"), pd.Series({1: "ash"}).rename_axis("id"))


def test_warnings_are_raised_at_the_callers_line_in_pythons_terms():
    frame = FRAME.assign(tree=FRAME["tree"].replace("ash", "NULL"))
    with pytest.warns(geld.GeldWarning) as raised:
        scores = geld.score(frame, "tree", **QUICK)
    assert [str(each.message) for each in raised] == scores.attrs["warnings"]
    assert {each.filename for each in raised} == {__file__}
    assert "give None in its place" in " ".join(scores.attrs["warnings"])


@pytest.mark.parametrize(
    ("shell", "python"),
    [
        ("give --task regression.", 'give task="regression".'),
        ("--text-backbone none ends it", 'backbone="none" ends it'),
        ("give --text-backbone a folder", "give backbone= a folder"),
        ("give --missing-label=-1 --missing-label='n a', or", "give None in its place, or"),
        ("the row's '--out' isn't --out", "the row's '--out' isn't out="),
        ("`geld review` or --sheet", "geld.review or the command's --sheet"),
    ],
)
def test_a_message_names_pythons_arguments_and_leaves_users_text(shell, python):
    assert in_python(shell) == python


def corrected(folder, X, y):
    """Row 0 is relabelled by a person, row 5 dropped, and the other two errors left."""
    scores = geld.score(X, y, out=folder, **QUICK)
    assert np.flatnonzero(scores["flagged"]).tolist() == [0, 1, 2]
    decide(folder, 0, "relabel", str(scores["suggested_label"].iloc[0]))
    decide(folder, 5, "drop")
    return geld.apply(folder)


FIXED = np.delete(np.where(np.arange(90) == 0, TRUE, GIVEN), 5)


def test_a_pandas_frame_comes_back_with_its_index_and_types(tmp_path, expected):
    frame = FRAME.astype({"tree": "category", "a": "float32"}).rename_axis("key")
    wanted = frame.drop(frame.index[5]).assign(tree=pd.Categorical(np.take(NAMES, FIXED)))
    pd.testing.assert_frame_equal(corrected(tmp_path, frame, "tree"), wanted)
    again = geld.score(frame, "tree", out=tmp_path, **QUICK)
    assert np.flatnonzero(again["verified"]).tolist() == [0, 5]
    np.testing.assert_allclose(again["geld"], expected["geld"], atol=1e-5)


def test_a_data_set_comes_back_with_its_features(tmp_path):
    data = corrected(tmp_path, dataset(), "tree")
    assert data.features == dataset().features
    assert list(data["tree"]) == FIXED.tolist()


def test_a_polars_frame_and_arrays_come_back_as_they_came(tmp_path):
    frame = corrected(tmp_path / "polars", pl.from_pandas(FRAME), "tree")
    assert frame.schema == pl.from_pandas(FRAME).schema
    assert frame["tree"].to_list() == np.take(NAMES, FIXED).tolist()
    X, y = corrected(tmp_path / "arrays", FEATURES, GIVEN)
    np.testing.assert_array_equal(X, np.delete(FEATURES, 5, axis=0))
    np.testing.assert_array_equal(y, FIXED)
    X, y = corrected(tmp_path / "apart", FRAME.drop(columns="tree"), GIVEN)
    pd.testing.assert_frame_equal(X, FRAME.drop(index=FRAME.index[5], columns="tree"))
    assert y.tolist() == FIXED.tolist()


def test_images_in_memory_are_shown_in_the_review_and_come_back(tmp_path):
    images = list(map(Image.fromarray, coloured_images(TRUE, side=16)))
    scores = geld.score(images, GIVEN, backbone="none", out=tmp_path, **QUICK)
    with geld.review(tmp_path, browser=False) as review:
        assert review.url in review._repr_html_()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        shown = Image.open(io.BytesIO(direct.open(f"{review.url}images/7/small").read()))
    assert np.asarray(shown).mean((0, 1)).argmax() == np.asarray(images[7]).mean((0, 1)).argmax()
    kept, labels = geld.apply(tmp_path, drop_flagged=True)
    assert labels.tolist() == GIVEN[~scores["flagged"]].tolist()
    np.testing.assert_array_equal(kept[-1], images[-1])
    assert sum(len(axes.images) for axes in geld.plot(scores).axes) == scores["flagged"].sum() > 0


def test_the_commands_take_pythons_folder_and_a_failed_call_changes_nothing(tmp_path, expected):
    geld.score(FRAME, "tree", out=(folder := tmp_path / "out"), **QUICK)
    before = {file.name: file.read_bytes() for file in folder.glob("*.*")}
    with pytest.raises(geld.GeldError):
        geld.score(FRAME.assign(tree="ash"), "tree", out=folder, **QUICK)
    assert {file.name: file.read_bytes() for file in folder.glob("*.*")} == before
    assert json.loads(before["summary.json"])["flagged"] == 3
    assert (
        main(["select", str(folder), "--size", "10%", "--out", str(tmp_path / "few.parquet")]) == 0
    )
    rows = geld.select(FRAME, "tree", 9, scores=expected)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "few.parquet"), FRAME.iloc[rows])
    assert np.bincount(TRUE[rows]).tolist() == [3, 3, 3]


def test_select_refuses_the_scores_of_other_rows(expected):
    with pytest.raises(geld.GeldError, match="in its order"):
        geld.select(FRAME, "tree", 0.5, scores=expected.sort_values("geld"))


def test_a_plot_shows_users_text_as_text():
    frame = FRAME.assign(tree=FRAME["tree"].replace({"ash": r"$\bad{$", "birch": "$10-$20"}))
    figure = geld.plot(geld.score(frame, "tree", **QUICK))
    assert figure._repr_png_().startswith(b"\x89PNG")
    titles = [axes.get_title().partition("\n")[0] for axes in figure.axes]
    assert {"Row 179", "Row 177", "Row 175"} < set(titles)


def test_select_refuses_shuffled_data_and_ignores_what_the_scores_ignored(expected):
    shuffled = FRAME.sample(frac=1, random_state=0).reset_index(drop=True)
    with pytest.raises(geld.GeldError, match="in its order"):
        geld.select(shuffled, "tree", 9, scores=expected)
    noisy = FRAME.assign(remark=np.random.default_rng(0).choice(list("pqrs"), 90))
    scores = geld.score(noisy, "tree", ignore="remark", **QUICK)
    np.testing.assert_array_equal(
        geld.select(noisy, "tree", 9, scores=scores), geld.select(FRAME, "tree", 9, scores=scores)
    )


def test_verified_keys_are_not_mistaken_for_a_column_of_ids_or_a_multi_index():
    frame = FRAME.reset_index(drop=True).assign(id=np.arange(90)[::-1])
    with pytest.raises(geld.GeldError, match="own column id"):
        geld.score(frame, "tree", verified={5: "ash"}, **QUICK)
    answers = pd.Series({5: "ash"}).reindex(range(90))
    assert geld.score(pl.from_pandas(frame), "tree", verified=answers, **QUICK)["verified"][5]
    nested = FRAME.set_axis(pd.MultiIndex.from_product([range(45), ["a", "b"]]))
    for key in (3, (1, "b")):
        scores = geld.score(nested, "tree", verified={key: "ash"}, **QUICK)
        assert np.flatnonzero(scores["verified"]).tolist() == [3]


def test_lines_of_votes_are_not_taken_for_three_annotators():
    lines = pd.DataFrame({"task": np.arange(90) // 3, "worker": np.arange(90) % 3, "label": GIVEN})
    with pytest.raises(geld.GeldError, match="Give that frame as X"):
        geld.score(None, lines, task="votes")
    with pytest.raises(geld.GeldError, match="no features for the learner"):
        geld.score(lines, "label", task="votes", learner="linear")


def test_select_refuses_a_mistyped_option():
    with pytest.raises(geld.GeldError, match=r"no option 'fold'\. Did you mean 'folds'"):
        geld.select(FRAME, "tree", 9, fold=3)


def test_a_cleaner_refuses_a_mistyped_option():
    with pytest.raises(geld.GeldError, match="Did you mean 'linear'"):
        geld.Cleaner(LogisticRegression(), learner="lineer").fit(FEATURES, GIVEN)
