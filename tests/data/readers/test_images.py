import os

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from geld.base.errors import GeldError
from geld.data.backbones.embedding import embed_images
from geld.data.backbones.images import Backbone, fetch_backbone
from geld.data.readers.images import decode, load_images
from samples import coloured_images, encoded, read, tiny_backbone, write_files

IMAGES = coloured_images(np.arange(6), side=12)
PNG = encoded(IMAGES[0])


def rows_of(tmp_path, names):
    return read(write_files(tmp_path, dict.fromkeys(names, PNG))).rows


def test_class_folders_take_any_name_and_skip_litter(tmp_path):
    names = ["007/a b{1}.JPG", "007/deep/é.png", "7/=x.Jpeg", "loose.png", "7/notes.txt"]
    names += [".git/a.png", "7/._x.png", "__MACOSX/7/a.png", "7/Thumbs.db"]
    write_files(tmp_path, dict.fromkeys([*names, os.fsdecode(b"7/\xff.png")], PNG))
    (tmp_path / "7" / "loop").symlink_to(tmp_path)
    samples = read(tmp_path)
    assert samples.rows.to_numpy().tolist() == [
        ["007/a b{1}.JPG", "007", ""],
        ["007/deep/é.png", "007", ""],
        ["7/=x.Jpeg", "7", ""],
        ["7/\\xff.png", "7", ""],
        ["loose.png", "", "missing label"],
    ]
    assert samples.warnings == ["Files that are not images were left alone: '7/notes.txt'."]
    assert all(image.size == (12, 12) for image in load_images(samples.content, None))


def test_train_val_and_test_are_splits_but_a_train_among_classes_is_a_class(tmp_path):
    rows = rows_of(tmp_path / "a", ["Train/cat/1.png", "val/dog/1.png", "test/1.png"])
    assert rows[["split", "label"]].to_numpy().tolist() == [
        ["Train", "cat"],
        ["test", ""],
        ["val", "dog"],
    ]
    rows = rows_of(tmp_path / "c", ["seg_test/cat/1.png", "seg_train/dog/1.png"])
    assert rows["label"].tolist() == ["cat", "dog"]
    assert rows_of(tmp_path / "b", ["train/1.png", "tram/1.png"])["label"].tolist() == [
        "train",
        "tram",
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["notes.txt"], "holds no images"),
        (["1.png", "2.png"], "no folder for each class"),
        (["train/cat/1.png", "extra/cat/1.png"], "'extra' lies beside"),
    ],
)
def test_an_unclear_tree_is_refused(tmp_path, names, message):
    with pytest.raises(GeldError, match=message):
        rows_of(tmp_path, names)


def test_a_table_of_paths_notes_the_images_that_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr("geld.data.readers.pictures.MOST_PIXELS", 200)
    files = {"a.png": PNG, "cut.png": PNG[:60], "big.png": encoded(np.zeros((20, 20), np.uint8))}
    table = "file,label\n" + "".join(f"img/{name},x\n" for name in [*files, "gone.png"]) + ",x\n"
    write_files(tmp_path, {"t.csv": table} | {f"img/{name}": each for name, each in files.items()})
    decoded = embed_images(read(tmp_path / "t.csv").content, 12, None)
    notes = ["", "unreadable image", "image too large", "missing image", "missing image"]
    assert decoded.notes.tolist() == notes
    assert np.array_equal(decoded.features[0], IMAGES[0])


@pytest.mark.parametrize("wrap", [lambda data: data, lambda data: {"bytes": data, "path": "x"}])
def test_parquet_images_are_found_across_parts_and_row_groups(tmp_path, wrap):
    frame = pd.DataFrame({"img": [wrap(encoded(image)) for image in IMAGES], "label": range(6)})
    frame[:4].to_parquet(tmp_path / "part-2.parquet", row_group_size=2)
    frame[4:].to_parquet(tmp_path / "part-10.parquet")
    refs = read(tmp_path).content
    assert np.array_equal(embed_images(refs[3:], 12, None).features, IMAGES[3:])


def test_exif_rotation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6  # The camera was turned a quarter clockwise.
    upright = np.asarray(decode(encoded(IMAGES[0, :5], exif=exif)))
    assert np.array_equal(upright, np.rot90(IMAGES[0, :5], -1))


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (np.array([[0, 255]], np.uint8), [0, 255]),
        (np.array([[False, True]]), [0, 255]),
        (np.array([[1000, 1500, 3000]], np.uint16), [0, 64, 255]),
        (np.array([[[9, 9, 9, 0], [9, 9, 9, 255]]], np.uint8), [128, 9]),
    ],
)
def test_every_mode_becomes_rgb_without_losing_the_picture(pixels, expected):
    assert np.asarray(decode(encoded(pixels))).tolist() == [[[value] * 3 for value in expected]]


def test_a_backbone_gives_the_class_token_of_normalised_pixels(tmp_path):
    import torch
    from transformers import AutoModel

    source = tiny_backbone(tmp_path / "source")
    write_files(source, {"preprocessor_config.json": '{"image_mean": [0.5], "image_std": [0.25]}'})
    fetch_backbone(str(source), 42, tmp_path / "fetched")
    images = coloured_images(np.arange(3), side=42)
    pixels = (torch.tensor(images).permute(0, 3, 1, 2) / 255 - 0.5) / 0.25
    expected = AutoModel.from_pretrained(source)(pixels).pooler_output.detach()
    assert np.allclose(Backbone(tmp_path / "fetched", "cpu", 1).embed(images), expected, atol=1e-4)


def test_a_backbone_with_only_pickled_weights_is_not_loaded(tmp_path):
    source = tiny_backbone(tmp_path / "source")
    (source / "model.safetensors").rename(source / "pytorch_model.bin")
    with pytest.raises(GeldError, match="could not be loaded"):
        fetch_backbone(str(source), 28, tmp_path / "fetched")
