"""Results that earlier versions wrote, which every later one must open.

Each folder in `stored_results` was made from scikit-learn's digits. Never regenerate one: a new
format version adds a folder.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geld
from geld.base.files import file_checksum
from geld.cli import main
from geld.core.predictions import aggregate
from geld.core.scores import read_scores
from geld.data.preparation import prepare
from geld.data.settings import Score
from geld.review.results.folder import check_folder, make_way, read_summary
from samples import read

VERSIONS = sorted((Path(__file__).parent / "stored_results").glob("version-*"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def test_the_first_version_is_kept():
    assert VERSIONS[0].name == "version-1"


def test_decisions_apply_to_stored_scores(stored):
    arguments = [stored / "scored", stored / "decisions.csv", "--out", stored / "new.csv"]
    assert main(["apply", *map(str, arguments)]) == 0
    expected = pd.read_csv(stored / "digits.csv", dtype=str)
    expected.loc[5, "label"] = "two"
    assert pd.read_csv(stored / "new.csv", dtype=str).equals(
        expected.drop(25).reset_index(drop=True)
    )


def test_a_stored_spreadsheet_can_be_reviewed_and_applied(stored):
    sheet = pd.read_csv(stored / "scored" / "scores.csv", dtype=str, keep_default_na=False)
    sheet.loc[3, "decision"] = "drop"
    sheet.to_csv(stored / "reviewed.csv", index=False)
    arguments = [stored / "scored", stored / "reviewed.csv", "--out", stored / "new.csv"]
    assert main(["apply", *map(str, arguments)]) == 0
    assert pd.read_csv(stored / "new.csv", dtype=str)["name"].tolist() == list(sheet["id"].drop(3))


def test_a_new_run_recognises_a_stored_folder_as_its_own_and_unedited(stored):
    summary = read_summary(stored / "scored")
    assert summary["input"]["sha256"] == file_checksum(stored / "digits.csv")
    check_folder(stored / "scored", Score(input=stored / "digits.csv"))
    assert make_way(stored / "scored", summary["input"]["state"]) is None


def test_stored_predictions_give_the_stored_measure(stored):
    prepared = prepare(read(stored / "digits.csv", id="name"), None, 2)
    files = sorted((stored / "predictions").iterdir())
    assert aggregate(files, prepared.rows).times_held_out.tolist() == [1] * 60
    models = (np.exp(pd.read_parquet(file).drop(columns="held_out")) for file in files)
    scores = pd.read_parquet(stored / "scored" / "scores.parquet")
    assert np.allclose(geld.decompose(models, prepared.data.labels)["geld"], scores["geld"])


def test_a_stored_experiments_score_table_is_read(stored):
    summary = json.loads((stored / "experiment" / "summary.json").read_bytes())
    (table,) = (stored / "experiment").rglob("trial-1.parquet")
    scores = read_scores(table)
    assert len(scores) == summary["config"]["datasets"]["digits"]["limit"]
    assert pd.read_parquet(table)["rank"][scores.argmax()] == 1
