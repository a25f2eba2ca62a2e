"""A shrunken `geld reproduce pixels`, and a table that an experiment downloads."""

import gzip
import hashlib

import numpy as np
import pandas as pd
import pytest
import yaml

from geld.base.errors import GeldError
from geld.cli import main
from geld.paper.datasets.fashion_mnist import FILE_NAMES, FashionMnist
from samples import blobs

LABELS = (np.arange(120) % 3).astype(np.uint8)
IMAGES = (
    np.random.default_rng(0).integers(60, size=(120, 28, 28)) + 80 * LABELS[:, None, None]
).astype(np.uint8)


def idx(values):
    shape = np.array(values.shape, ">u4").tobytes()
    return bytes([0, 0, 8, values.ndim]) + shape + values.tobytes()


def fashion(folder, contents=None):
    for name, content in zip(FILE_NAMES, contents or [idx(IMAGES), idx(LABELS)] * 2, strict=True):
        (folder / name).write_bytes(gzip.compress(content))
    return FashionMnist(path=folder)


def test_the_images_keep_their_pixels_and_get_the_names_of_clothes(tmp_path):
    dataset = fashion(tmp_path)
    found = dataset.select(dataset.local_files()["path"])
    assert np.array_equal(found.train.features[..., 0], IMAGES)
    names = found.rows.target.names[found.train.labels[:3]]
    assert names.tolist() == ["T-shirt/top", "Trouser", "Pullover"]


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (idx(IMAGES)[:-5], idx(LABELS), "Fetch it again"),
        (idx(LABELS), idx(LABELS), "not an IDX file of images"),
        (idx(IMAGES), idx(LABELS[:7]), "has 7 labels"),
    ],
    ids=["cut short", "swapped", "too few labels"],
)
def test_a_damaged_file_is_named(tmp_path, images, labels, message):
    dataset = fashion(tmp_path, [images, labels] * 2)
    with pytest.raises(GeldError, match=message):
        dataset.select(dataset.local_files()["path"])


def test_the_config_trains_a_convnet_on_grey_images_with_salt_and_pepper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fashion(tmp_path)
    shrunken = {
        "datasets": {"fashion_mnist": {"path": ".", "limit": 90, "validation_limit": 15}},
        "learners": {"convnet": {"epochs": 4, "widths": [4], "batch_size": 16}},
        "methods": {"geld": {"repeats": 1, "folds": 2}},
        "experiments": {"figure_11": {"methods": ["geld"], "trials": 1}},
    }
    (tmp_path / "small.yaml").write_text(yaml.safe_dump(shrunken))
    assert main(["reproduce", "pixels", "figure_11", "--config", "small.yaml", "--out", "out"]) == 0
    table = pd.read_csv(tmp_path / "out/tables/figure_11.csv")
    assert table[["dataset", "noise"]].drop_duplicates().to_numpy().tolist() == [
        ["fashion_mnist", "salt-20"]
    ]


def test_a_table_with_an_address_is_downloaded_once_and_checked(
    site, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    features, true = blobs(60)
    frame = pd.DataFrame(features).add_prefix("x").assign(label=np.roll(true, 1), truth=true)
    frame.loc[6:, "label"] = true[6:]
    site.answers = [content := frame.to_csv(index=False).encode()]

    def run(sha256, out):
        table = {"kind": "table", "path": None, "true_label": "truth", "sha256": sha256}
        table["url"] = site.url.replace("archive.tar.gz", "table.csv")
        grid = {"datasets": "web", "noises": "given", "learners": "linear", "methods": "geld"}
        config = {"datasets": {"web": table}, "experiments": {"e": grid | {"trials": 1}}}
        config["methods"] = {"geld": {"repeats": 1, "folds": 2}}
        (tmp_path / "web.yaml").write_text(yaml.safe_dump(config))
        return main(["reproduce", "web.yaml", "e", "--out", out])

    assert [run(hashlib.sha256(content).hexdigest(), "out") for _ in range(2)] == [0, 0]
    assert site.requests == 1
    assert pd.read_csv("out/tables/e.csv").query("r == 1")["f1_mean"].tolist() == [100]
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    assert run("0" * 64, "other") == 1
    assert "datasets.web" in capsys.readouterr().err
