"""Images, text and numbers in one table, from the command and from Python."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import geld
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from geld.pipeline.config import load_config
from geld.pipeline.planning.plan import Plan
from samples import coloured_images, tiny_backbone, write_files
from texts import sentences, tiny_text_backbone

QUICK = {"repeats": 1, "folds": 2}
TRUE = np.arange(90) % 3
GIVEN = (TRUE + (np.arange(90) < 4)) % 3
TABLE = pd.DataFrame({"message": sentences(TRUE), "label": GIVEN})


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(tiny_text_backbone(tmp_path_factory.mktemp("encoder")))


def test_the_command_and_python_agree_on_embedded_text(tmp_path, encoder):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    flags = ["--text-backbone", encoder, "--repeats", "1", "--folds", "2", "--out", "out"]
    command = [sys.executable, "-m", "geld", "score", "t.csv", *flags]
    assert f"embedded by {encoder}" in subprocess.check_output(command, cwd=tmp_path, text=True)
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    scores = geld.score(TABLE[["message"]], GIVEN, backbone=encoder, **QUICK)
    stored = pd.read_parquet(tmp_path / "out/scores.parquet")
    np.testing.assert_allclose(stored["geld"], scores["geld"], atol=1e-5)
    assert summary["method"] == scores.attrs["method"]
    assert len(summary["method"]["text_backbone_revision"]) == 64
    assert sorted(scores.nlargest(4, "geld").index) == [0, 1, 2, 3]


def test_offline_the_words_are_used_and_a_warning_says_so():
    offline, words = (
        geld.score(TABLE["message"], GIVEN, backbone=b, **QUICK) for b in (None, "none")
    )
    pd.testing.assert_frame_equal(offline, words)
    assert offline.attrs["method"]["text_backbone"] is None
    (warning,) = set(offline.attrs["warnings"]) - set(words.attrs["warnings"])
    assert "could not be fetched" in warning


def test_the_default_is_planned_if_it_is_at_hand_and_a_job_follows_its_run(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    write_files(tmp_path, {"out/work/running/config.json": "{}"})

    def planned(table=TABLE, **options):
        table.to_csv(tmp_path / "t.csv", index=False)
        values = {"output": tmp_path / "out", "score": {"input": tmp_path / "t.csv"}}
        plan = Plan(load_config(values), **options)
        plan.pinned.save()
        return plan.own["text_backbone"], plan.values(plan.own["data"])["text_shards"]

    assert planned() == planned(in_job=True) == (None, [])
    home = tmp_path / f"models--{DEFAULT_TEXT_BACKBONE.replace('/', '--')}"
    tiny_text_backbone(write_files(home, {"refs/main": "a" * 40}) / "snapshots" / ("a" * 40))
    backbone, shards = planned()
    assert len(shards) == 1
    assert planned(TABLE.assign(label=TRUE)[::-1]) == (backbone, shards)
    (tmp_path / "out/work/text_backbones" / backbone).mkdir(parents=True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "elsewhere"))
    assert planned() == planned(in_job=True) == (backbone, shards)


def test_a_class_that_takes_the_image_the_text_and_a_number_to_tell_is_learnt(tmp_path, encoder):
    true = np.arange(240) % 8
    table = pd.DataFrame(
        {
            "photo": list(map(Image.fromarray, coloured_images(true % 2, side=16))),
            "caption": sentences(true // 2 % 2),
            "size": true // 4 + np.random.default_rng(0).normal(0, 0.1, 240),
        }
    )
    backbones = (tiny_backbone(tmp_path), encoder)
    summary = geld.score(table, true, backbone=backbones, **QUICK).attrs
    assert [column["use"] for column in summary["columns"]] == ["text, embedded", "number"]
    assert summary["accuracy"] > 0.9  # Any two of the three give a half.


def beside_images(own, trusted=None):
    """Prepared with made-up embeddings. The trusted rows have the images of the first rows."""
    sets = [
        from_arrays(each.assign(photo=[Image.new("L", (1, 1))] * len(each)), GIVEN[: len(each)])
        for each in ([own] if trusted is None else [own, trusted])
    ]
    rows = np.concatenate([np.arange(len(each.rows)) for each in sets])
    vectors = np.random.default_rng(0).random((90, 30), dtype=np.float32)[rows]
    sketches = np.random.default_rng(1).integers(0, 256, (90, 768), dtype=np.uint8)[rows]
    decoded = Decoded(vectors, sketches, np.full(len(rows), ""))
    return prepare(sets[0], None if trusted is None else sets[1], 2, decoded), vectors


def test_columns_beside_images_that_repeat_the_label_are_left_out():
    table = pd.DataFrame({"code": GIVEN, "origin": [f"{c}/{n}.jpg" for n, c in enumerate(GIVEN)]})
    table["family"] = GIVEN // 2
    table["address"] = [f"https://example.com/{'xyz'[c] * 9}/{n}" for n, c in enumerate(GIVEN)]
    result, vectors = beside_images(table)
    assert np.array_equal(result.data.features, vectors)
    assert "left out: 'code', 'family', 'address'" in " ".join(result.manifest.warnings)


def test_a_trusted_row_settles_an_equal_image_only_if_its_cells_are_equal_too():
    table = pd.DataFrame({"size": np.arange(90) % 7, "age": np.arange(90) % 11})
    result, _ = beside_images(table, pd.DataFrame({"size": [0, 5]}))
    assert result.manifest.rows["verified"].dropna().index.tolist() == [0]
    assert result.manifest.columns["age"] == "left out: the trusted set has no such column"
