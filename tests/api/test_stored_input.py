"""Data that is scored with `out=` comes back from `geld.apply` whole, and in its form."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image

import geld
from samples import blobs, coloured_images

FEATURES, TRUE = blobs(60)
GIVEN = (TRUE + (np.arange(60) < 2)) % 3
NAMES = np.take(["ash", "birch", "cedar"], GIVEN).tolist()
COLUMNS = pd.DataFrame(FEATURES, columns=list("abcdef"), index=np.arange(60)[::-1])
VOTES = pd.DataFrame({"kai": GIVEN, "lee": TRUE, "max": TRUE})


@pytest.fixture
def through(tmp_path):
    """Scores the data and drops the flagged rows. Returns that, and the rows that stayed."""

    def run(X, y, **options):
        learner = None if X is None else "linear"
        scores = geld.score(X, y, out=tmp_path, repeats=1, folds=3, learner=learner, **options)
        return geld.apply(tmp_path, drop_flagged=True), ~scores["flagged"].to_numpy()

    return run


def test_columns_keep_names_that_are_numbers_or_repeated(through):
    frame = COLUMNS.assign(tree=pd.Categorical(GIVEN)).set_axis([0, 1, "c", "c", "", 5, 6], axis=1)
    back, kept = through(frame, 6)
    pd.testing.assert_frame_equal(back, frame[kept])


def test_columns_that_parquet_cannot_hold_are_kept_as_text(through):
    odd = {"band": pd.cut(TRUE, [-1, 0, 2]), "root": 1j, "rare": pd.arrays.SparseArray(TRUE)}
    back, kept = through(COLUMNS.assign(tree=NAMES, **odd), "tree", ignore=list(odd))
    assert set(back["band"]) == {"(-1, 0]", "(0, 2]"}
    assert set(back["root"]) == {"1j"}
    assert back["rare"].tolist() == TRUE[kept].tolist()


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["cedar", "birch", "ash"])])
def test_polars_categories_come_back(through, kind):
    frame = pl.from_pandas(COLUMNS).with_columns(tree=pl.Series(NAMES, dtype=kind))
    back, kept = through(frame, "tree")
    assert back.schema == frame.schema
    assert back.equals(frame.filter(kept))


def test_labels_given_apart_keep_their_name_index_and_gaps(through):
    y = pd.Series([*GIVEN[:-1], None], COLUMNS.index, "Int64", name="a")
    (X, back), kept = through(COLUMNS, y)
    pd.testing.assert_frame_equal(X, COLUMNS[kept])
    pd.testing.assert_series_equal(back, y[kept])


def test_a_series_of_texts_and_one_hot_labels_come_back(through):
    texts = pd.Series(np.take(["red", "green", "blue"], TRUE), COLUMNS.index, name="colour")
    (X, y), kept = through(texts, np.eye(3)[GIVEN])
    pd.testing.assert_series_equal(X, texts[kept])
    assert y.tolist() == GIVEN[kept].tolist()


def test_lists_of_tags_beside_an_array_stay_lists(through):
    tags = [[name, "old"] if old else [name] for name, old in zip(NAMES, TRUE == 0, strict=True)]
    (X, y), kept = through(FEATURES, tags, task="multilabel")
    np.testing.assert_array_equal(X, FEATURES[kept])
    assert y == [tags[row] for row in np.flatnonzero(kept)]


@pytest.mark.parametrize(
    ("X", "votes"), [(COLUMNS, VOTES), (FEATURES, VOTES.to_numpy()), (None, VOTES)]
)
def test_the_consensus_comes_back_with_the_votes_and_not_among_the_features(through, X, votes):
    (back, y), kept = through(X, votes, task="votes")
    assert back is None if X is None else back.shape == (kept.sum(), 6)
    assert y["consensus_label"].tolist() == TRUE[kept].tolist()
    np.testing.assert_array_equal(y.iloc[:, :3], VOTES[kept])


def test_paths_of_images_start_from_the_working_folder_and_not_its_parent(
    through, tmp_path_factory, monkeypatch
):
    parent = tmp_path_factory.mktemp("images")
    (here := parent / "here").mkdir()
    monkeypatch.chdir(here)
    names = [f"{row}.png" for row in range(60)]
    for name, pixels in zip(names, coloured_images(TRUE, side=16), strict=True):
        Image.fromarray(pixels).save(here / name)
        Image.new("RGB", (16, 16)).save(parent / name)
    back, kept = through(pd.DataFrame({"file": names, "tree": NAMES}), "tree", backbone="none")
    assert np.flatnonzero(~kept).tolist() == [0, 1]
    assert back["file"].tolist() == [str(here / name) for name in names[2:]]


@pytest.mark.parametrize(
    ("columns", "options"),
    [("abcdef", {"ignore": "A"}), ("abcdef", {"use": "a"}), ("bcdef", {})],
    ids=["ignored again", "used", "gone"],
)
def test_an_ignored_column_comes_back_only_if_it_is_named(through, columns, options):
    through(COLUMNS, NAMES, ignore="a")
    with pytest.raises(geld.GeldError, match=r"ignored 'A'\. Give ignore= again"):
        through(COLUMNS.rename(columns=str.upper), NAMES)
    assert list(through(COLUMNS[list(columns)], NAMES, **options)[0][0]) == list(columns)
