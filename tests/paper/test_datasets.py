import hashlib
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from geld.base.errors import GeldError
from geld.data.preparation import prepare
from geld.paper.datasets import Cifar10, Cifar100, Digits, Embeddings, ParquetImages
from geld.paper.remote import download
from samples import (
    blobs,
    cifar10_archive,
    cifar_batch,
    coloured_images,
    encoded,
    tar_gz,
    upstream_pickle,
)

LABELS = np.random.default_rng(0).integers(0, 3, 36)
IMAGES = coloured_images(LABELS)
CONTENT = b"the whole file"
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


def test_digits_are_split_apart_and_keep_their_row_numbers():
    prepared, digits = Digits().select([]), load_digits()
    assert (len(prepared.train), len(prepared.validation)) == (1497, 300)
    assert (prepared.train.labels == digits.target[prepared.rows.ids]).all()
    assert (prepared.validation.labels == np.delete(digits.target, prepared.rows.ids)).all()
    assert np.allclose(
        prepared.train.features[..., 0] / 16, digits.images[prepared.rows.ids], 0, 0.1
    )


def test_cifar10_is_downloaded_and_read_in_upstreams_order(site, tmp_path):
    site.answers = [cifar10_archive(IMAGES, LABELS)]
    download(site.url, hashlib.sha256(site.answers[0]).hexdigest(), tmp_path / "archive")
    prepared = Cifar10().select([tmp_path / "archive"])
    assert np.array_equal(prepared.train.features, IMAGES[:30])
    assert np.array_equal(prepared.train.labels, LABELS[:30])
    assert np.array_equal(prepared.validation.features, IMAGES[30:])
    assert prepared.rows.target.names.tolist() == ["red", "green", "blue"]


def test_cifar100_takes_the_fine_labels_and_is_not_cifar10(tmp_path):
    members = {
        "cifar-100-python/train": cifar_batch(IMAGES[:30], LABELS[:30], "fine_labels"),
        "cifar-100-python/test": cifar_batch(IMAGES[30:], LABELS[30:], "fine_labels"),
        "cifar-100-python/meta": upstream_pickle({"fine_label_names": list("abc")}),
    }
    (archive := tmp_path / "archive").write_bytes(tar_gz(members))
    prepared = Cifar100(limit=12).select([archive])
    assert len(prepared.train) == 12
    assert np.array_equal(prepared.train.features, IMAGES[prepared.positions])
    assert np.array_equal(prepared.train.labels, LABELS[prepared.positions])
    with pytest.raises(GeldError, match=r"holds no 'batches\.meta'"):
        Cifar10().select([archive])


def test_a_pickle_cannot_run_code_or_hold_objects(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for content, message in [(MakesAFolder(), "mkdir"), (np.array([None]), "array of object")]:
        archive = tmp_path / "archive"
        archive.write_bytes(tar_gz({"data_batch_1": upstream_pickle({"data": content})}))
        with pytest.raises(GeldError, match=message):
            Cifar10().select([archive])
    assert not (tmp_path / "ran").exists()


def test_a_cut_archive_is_named(tmp_path):
    (archive := tmp_path / "cut.tar.gz").write_bytes(cifar10_archive(IMAGES, LABELS)[:30_000])
    with pytest.raises(GeldError, match=r"cut\.tar\.gz: cannot be read"):
        Cifar10().select([archive])


@pytest.mark.parametrize("failure", [503, b"other bytes", (CONTENT[:4], len(CONTENT))])
def test_a_failed_download_is_retried_and_never_leaves_a_file(site, tmp_path, monkeypatch, failure):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    site.answers = [failure] * 6 + [CONTENT]
    with pytest.raises(GeldError, match="4 attempts"):
        download(site.url, CHECKSUM, tmp_path / "file")
    assert not list(tmp_path.iterdir())
    download(site.url, CHECKSUM, tmp_path / "file")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [CONTENT]
    assert site.requests == 7


def image_frame(rows):
    images = [{"bytes": encoded(IMAGES[row]), "path": None} for row in rows]
    return pd.DataFrame({"image": images, "label": np.array(["c", "a", "b"])[LABELS[rows]]})


def test_parquet_parts_are_read_in_natural_order_without_stray_files(tmp_path):
    for part, rows in enumerate(np.split(np.arange(36), 12)):
        image_frame(rows).to_parquet(tmp_path / f"part-{part}.Parquet")
    (tmp_path / "._part-0.parquet").write_text("resource fork")
    (tmp_path / "_SUCCESS").touch()
    prepared = ParquetImages(path=tmp_path, limit=20).select([])
    assert np.array_equal(prepared.train.features, IMAGES[prepared.positions])
    assert np.array_equal(prepared.train.labels, np.array([2, 0, 1])[LABELS[prepared.positions]])
    assert len(prepared.validation) == 0


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("label", None, "'label' is nan in row 3"),
        ("image", {"bytes": b"text", "path": None}, "row 3: unreadable image"),
        ("image", {"bytes": encoded(IMAGES[0, :8]), "path": None}, "row 3.*one size"),
    ],
)
def test_a_bad_parquet_row_is_named(tmp_path, column, value, message):
    frame = image_frame(np.arange(9))
    frame.at[3, column] = value
    frame.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(GeldError, match=message):
        ParquetImages(path=tmp_path / "a.parquet").select([])


def test_npz_keeps_ids_groups_and_labels_as_written(tmp_path):
    features, _ = blobs(4)
    arrays = {"y": ["007", "7", "007", "7"], "ids": list("wxyz"), "groups": list("qpqr")}
    np.savez(tmp_path / "a.npz", X=features, **arrays)
    prepared = Embeddings(path=tmp_path / "a.npz").select([])
    assert prepared.rows.target.names[prepared.train.labels].tolist() == arrays["y"]
    assert prepared.rows.ids.tolist() == arrays["ids"]
    assert prepared.rows.groups.tolist() == [1, 0, 1, 2]
    assert np.array_equal(prepared.train.features, features)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": None, "x": np.ones((4, 2))}, "no array 'X'. Did you mean 'x'"),
        ({"X": np.ones(4)}, "a row of numbers"),
        ({"X": [[1], [2], [np.nan], [4]]}, "row 2"),
        ({"y": [0, 1, 0]}, r"shape \(3,\), not \(4,\)"),
        ({"y": [0, 1, 0.5, 1]}, "0.5 in row 2"),
        ({"y": [1, 1, 1, 1]}, "fewer than two classes"),
        ({"y": np.array([0, 1, None, 1])}, "never unpickled"),
        ({"ids": [5, 6, 5, 7]}, "repeats 5"),
    ],
)
def test_a_bad_npz_is_refused_with_its_cause(tmp_path, arrays, message):
    arrays = {"X": np.ones((4, 2)), "y": [0, 1, 0, 1]} | arrays
    np.savez(tmp_path / "a.npz", **{k: v for k, v in arrays.items() if v is not None})
    with pytest.raises(GeldError, match=message):
        Embeddings(path=tmp_path / "a.npz").select([])


@pytest.mark.parametrize("side", [8, 80])
def test_a_data_sets_copies_stay_in_one_fold_only_if_asked(side):
    images = coloured_images(np.arange(30), side=side)[np.r_[0:30, 4]]
    chosen = Digits(limit=31).select([])
    samples = replace(chosen, train=replace(chosen.train, features=images)).samples()
    assert prepare(samples, None, 2, group_copies=False).rows.groups is None
    rows = prepare(samples, None, 2, group_copies=True).rows
    assert rows.groups.tolist() == [*range(30), 4]
    assert rows.ids.tolist() == chosen.rows.ids.tolist()
