"""Other libraries' objects give what NumPy's and pandas' give."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import torch
from PIL import Image

import geld
from geld.base.errors import GeldError
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from samples import blobs, coloured_images, encoded, tiny_backbone, write_files

FEATURES, TRUE = blobs(90)
GIVEN = np.where(np.arange(90) < 4, (TRUE + 1) % 3, TRUE)
FRAME = pd.DataFrame(FEATURES, columns=list("uvwxyz"))
QUICK = {"learner": "linear", "repeats": 1, "folds": 3}


def hardest(scores):
    return sorted(scores.nsmallest(4, "rank")["id"])


@pytest.mark.parametrize(
    "features",
    [
        pl.DataFrame(FRAME.to_dict("list")),
        pl.LazyFrame(FRAME.to_dict("list")),
        pa.Table.from_pandas(FRAME),
        FRAME.to_dict("list"),
        FRAME.to_dict("records"),
        FRAME.to_records(index=False),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_frame_of_any_library_keeps_its_column_names(features):
    samples = from_arrays(features, pl.Series(GIVEN))
    pd.testing.assert_frame_equal(samples.content, FRAME, check_dtype=False)
    assert samples.rows["label"].tolist() == GIVEN.tolist()


@pytest.mark.parametrize(
    "kind", [torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float64]
)
def test_tensors_of_any_type_and_lists_of_them_are_their_values(kind):
    tensor = torch.tensor(FEATURES, requires_grad=True).to(kind)
    for features, labels in [
        (tensor, torch.tensor(GIVEN)),
        (list(tensor), list(torch.tensor(GIVEN))),
    ]:
        samples = from_arrays(features, labels)
        np.testing.assert_allclose(samples.content, FEATURES, rtol=0.07, atol=0.01)
        assert samples.rows["label"].tolist() == GIVEN.tolist()


def test_decompose_takes_tensors_with_gradients():
    probabilities = torch.tensor([[0.5, 0.5], [0.25, 0.75]], requires_grad=True).bfloat16()
    bias = geld.decompose([probabilities], torch.tensor([0, 1]))["bias"]
    assert bias.tolist() == pytest.approx(-np.log([0.5, 0.75]))


def test_one_hot_labels_are_their_headings_or_positions():
    marks = np.eye(3, dtype=int)[GIVEN]
    for labels in (marks.tolist(), torch.tensor(marks).bool(), scipy.sparse.csr_array(marks)):
        assert from_arrays(FEATURES, labels).rows["label"].tolist() == GIVEN.tolist()
    dummies = pd.get_dummies(pd.Series(["b", None, "a"]))
    assert from_arrays(FEATURES[:3], dummies).rows["label"].tolist() == ["b", pd.NA, "a"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.array([[1, 1, 0], [0, 1, 0]]), "multilabel"),
        ([("a", "b"), ("b", "c")], "multilabel"),
        (pd.Series([{"a"}, {"a", "b"}]), "multilabel"),
        (np.array([[0.9, 0.1], [0.2, 0.8]]), "argmax"),
    ],
)
def test_labels_that_are_not_one_class_a_row_are_refused(labels, message):
    with pytest.raises(GeldError, match=message):
        from_arrays(FEATURES[:2], labels)


def counts(width):
    """Each class draws its terms from thirty of its own, spread over the whole width."""
    rng, rows = np.random.default_rng(0), np.repeat(np.arange(90), 12)
    terms = (30 * TRUE[rows] + rng.integers(30, size=len(rows))) * (width // 90)
    return scipy.sparse.coo_array((np.ones(len(rows)), (rows, terms)), shape=(90, width))


def test_a_sparse_matrix_too_wide_to_be_made_dense_is_scored_with_its_trusted_rows():
    matrix = counts(2**31 - 1).tocsr()
    matrix.data[-1] = np.nan
    scores = geld.score(
        matrix, GIVEN, trusted=(matrix[4:10], TRUE[4:10]), learner="linear", repeats=2
    )
    assert hardest(scores) == [0, 1, 2, 3]
    assert scores["note"].iloc[-1] == "missing or infinite features"
    assert "truncated SVD" in scores.attrs["input"]["layout"]


def test_sparse_tensors_and_frames_are_sparse_matrices():
    dense = counts(1000).toarray().astype(np.float32)
    frame = pd.DataFrame(dense).astype(pd.SparseDtype(np.float32, 0))
    forms = (scipy.sparse.csc_matrix(dense), torch.tensor(dense).to_sparse(), frame)
    first, *others = (prepare(from_arrays(each, GIVEN), None, 2).data.features for each in forms)
    assert all(np.array_equal(first, other) for other in others)


def test_images_in_memory_and_their_paths_give_the_same_scores(tmp_path):
    pixels = coloured_images(TRUE, side=16)
    files = {f"{row}.png": encoded(each) for row, each in enumerate(pixels)}
    paths = [write_files(tmp_path, files) / name for name in files]
    images = [*map(Image.fromarray, pixels[:-1]), None]
    paths[-1].unlink()
    options = QUICK | {"backbone": str(tiny_backbone(tmp_path / "backbone"))}
    first, second = (geld.score(each, GIVEN, **options) for each in (images, paths))
    pd.testing.assert_frame_equal(first, second)
    assert (hardest(first), first["note"].iloc[-1]) == ([0, 1, 2, 3], "missing image")
    frame = pd.DataFrame({"file": list(map(str, paths)), "age": 1})
    scores = geld.score(frame, GIVEN, backbone="none", **QUICK)
    assert "not used: 'age'" in " ".join(scores.attrs["warnings"])
    assert hardest(scores) == [0, 1, 2, 3]


def test_names_of_absent_images_are_not_scored_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GeldError, match="images in X were not found"):
        geld.score([f"cat/{row}.jpg" for row in range(90)], GIVEN)


def test_pairs_such_as_genus_and_species_are_classes():
    pairs = pd.Series([("oak", "red"), ("oak", "holm"), ("elm", "wych")] * 30)
    assert prepare(from_arrays(FEATURES, pairs), None, 2).rows.target.width == 3


def test_pixels_are_images_to_embed_only_if_their_sizes_differ():
    pixels = list(coloured_images(TRUE[:3], side=8))
    assert from_arrays(pd.DataFrame({"p": pixels}), TRUE[:3]).kind == "table"
    assert from_arrays([pixels[0][:5], *pixels[1:]], TRUE[:3]).kind == "images"
