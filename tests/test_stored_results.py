"""Results that earlier versions wrote, which every later one must open.

The folders in `stored_results` hold scikit-learn's digits or irises. Never regenerate one: a new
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
from geld.reviewing.results.folder import check_folder, make_way, read_summary
from geld.reviewing.results.opening import Results
from geld.reviewing.session.session import ReviewSession
from reviews import scored
from samples import read

STORED = Path(__file__).parent / "stored_results"
VERSIONS = sorted(STORED.glob("version-*"))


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
    assert make_way(stored / "scored") is None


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


@pytest.fixture
def reviewed(tmp_path):
    """Irises that the release scored, with an audit on the page, a file, and two deliveries."""
    return Path(shutil.copytree(STORED / "reviewed-1", tmp_path / "reviewed"))


def true_irises(folder):
    return pd.read_csv(folder / "true.csv")["true"]


@pytest.mark.parametrize(("name", "decided"), [("numbered", 41), ("named", 51)])
@pytest.mark.parametrize("has_input", [True, False])
def test_a_reviewed_folder_opens_whole(reviewed, name, decided, has_input):
    if not has_input:
        (reviewed / f"{name}.csv").unlink()
    session = ReviewSession(reviewed / name)
    session.learn()
    session.learning.wait()
    status = session.status("ann")
    assert len(session.journal.states.record.settled()) == decided
    assert (status["notices"], session.journal.warnings) == ([], [])
    assert session.learning.ranking.summary["audited"] >= 40
    assert session.neighbours([0])[0]
    out = reviewed / "tasks.json"
    assert main(["export", str(reviewed / name), "--to", "label-studio", "--out", str(out)]) == 0
    assert "petal_width" in out.read_text()
    assert "SECRET" not in out.read_text()


def test_a_reviewed_folder_is_applied(reviewed):
    assert main(["apply", str(reviewed / "numbered"), "--out", str(reviewed / "new.csv")]) == 0
    first = pd.read_parquet(reviewed / "numbered" / "scores.parquet")["audit_order"].argsort()
    expected = pd.read_csv(reviewed / "numbered.csv")
    expected.loc[first[:40], "label"] = true_irises(reviewed)
    assert pd.read_csv(reviewed / "new.csv").equals(
        expected.drop(first[100]).reset_index(drop=True)
    )
    assert main(["apply", str(reviewed / "votes"), "--out", str(reviewed / "one.csv")]) == 0
    assert pd.read_csv(reviewed / "one.csv")["consensus_label"][:8].equals(
        true_irises(reviewed)[:8]
    )


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize(
    ("name", "flags"), [("numbered", {"ignore": ["finder"]}), ("named", {"id": "name"})]
)
def test_a_changed_input_keeps_a_stored_review_and_its_audit(reviewed, name, flags, has_cache):
    folder, source = reviewed / name, reviewed / f"{name}.csv"
    copy = shutil.copytree(reviewed, reviewed.with_name("copy")) / name
    decided = {each.row for each in ReviewSession(copy).journal.states.record.settled()}
    order = pd.read_parquet(folder / "scores.parquet")["audit_order"].tolist()
    if not has_cache:
        shutil.rmtree(folder / "work")
    pd.read_csv(source)[::-1].assign(extra=np.arange(150) % 7).to_csv(source, index=False)
    true = pd.factorize(true_irises(reviewed), sort=True)[0][::-1]
    for _ in range(2):
        scores = pd.read_parquet(scored(source, folder, true, **flags) / "scores.parquet")[::-1]
        assert set(np.flatnonzero(scores["verified"])) == decided
        assert scores["audit_order"].tolist() == order
        assert read_summary(folder)["audited"] >= 40


def test_the_first_version_gains_todays_keys_and_keeps_its_audits_order(stored):
    results = Results.open(stored / "scored")
    assert (results.summary["task"], results.summary["disputed"]) == ("classification", 2)
    assert results.scores["audit_order"].argsort()[:5].tolist() == [42, 11, 36, 49, 53]
