"""`geld score` through the real workflow."""

import json
import os
import shutil
from collections import namedtuple
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import geld
from faults import with_startup_code
from geld.base.errors import GeldError
from geld.base.limits import check_disk
from geld.cli import main
from geld.core.predictions import aggregate
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from geld.pipeline.launch.progress import Tally
from geld.reviewing.session.answers import RowAnswer
from geld.reviewing.session.session import ReviewSession
from samples import blobs, coloured_images, encoded, snakemake, tiny_backbone, write_files

FEATURES, TRUE = blobs(120)
WRONG = np.arange(120) % 20 == 0
NAMES = np.array(["007", "<b>NA", "=1+1"])
FRAME = pd.DataFrame(FEATURES.astype(float).round(3), columns=list("abcdef"))
LABELS = NAMES[(TRUE + WRONG) % 3]
QUICK = ["--repeats", "1", "--folds", "2"]


def score(source, out, *flags):
    return main(["score", str(source), "--out", str(out), *QUICK, *map(str, flags)])


def write_table(path):
    FRAME.assign(name=[f"{n:03}" for n in range(120)], label=LABELS).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my {data}")
    assert score(write_table(folder / "t.csv"), folder / "out", "--id", "name", "--seed", 3) == 0
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return Path(shutil.copytree(finished / "out", tmp_path / "out"))


def test_the_rules_and_the_python_api_give_the_same_scores(finished):
    from_rules = pd.read_parquet(finished / "out" / "scores.parquet")
    in_process = geld.score(FRAME, LABELS, repeats=1, folds=2, seed=3)
    # The jobs have one thread and this process may have more, which changes the rounding.
    frames = (each.drop(columns=["id", "rank"]) for each in (from_rules, in_process))
    pd.testing.assert_frame_equal(*frames, rtol=0, atol=1e-5)
    assert from_rules.query("rank <= 6")["id"].tolist() == [f"{n:03}" for n in range(0, 120, 20)]
    summary = json.loads((finished / "out" / "summary.json").read_text())
    assert (summary["flagged"], summary["method"]) == (
        in_process["flagged"].sum(),
        in_process.attrs["method"],
    )


def test_a_rerun_uses_the_saved_decisions_and_keeps_a_sheet_saved_meanwhile(
    finished, copy, tmp_path, monkeypatch
):
    desk = ReviewSession(copy)
    assert (desk.notices(), len(desk.neighbours([20])[20])) == ([], 6)
    desk.decide("ann", RowAnswer(row=20, decision="keep"))
    sheet, started = copy / "scores.csv", copy / "work/review/scores.csv.sha256"
    edited = sheet.read_bytes().replace(b",,,0,", b",drop,,0,")
    started.unlink()
    # Someone saves the sheet just after the run has taken its checksum.
    saving = f"""
import os, pathlib, sys

def save(event, arguments):
    if event == "os.rename" and os.fspath(arguments[1]).endswith({started.name!r}):
        if not os.path.exists(arguments[1]):
            pathlib.Path({str(sheet)!r}).write_bytes({edited!r})

sys.addaudithook(save)
"""
    monkeypatch.setenv("PYTHONPATH", with_startup_code(saving, tmp_path / "startup")["PYTHONPATH"])
    assert score(finished / "t.csv", copy, "--id", "name", "--seed", 3) == 0
    assert [file.read_bytes() for file in copy.glob("scores.edited-*.csv")] == [edited]
    found = pd.read_parquet(copy / "scores.parquet")
    assert (found.index[found["verified"]].tolist(), found["flagged"][20]) == ([20], False)
    assert '"reviewer":"ann"' in (copy / "report.html").read_text("utf-8")


def test_an_audit_typed_into_the_spreadsheet_refits_without_training(finished, copy, capsys):
    sheet = pd.read_csv(copy / "scores.csv", dtype=str, keep_default_na=False)
    audited = sheet["audit_order"].astype(int) <= 60
    sheet.loc[audited, "decision"] = np.where(WRONG[audited], "relabel", "keep")
    sheet.loc[20, "decision"] = "keep"
    sheet.to_csv(copy / "scores.csv", index=False)
    trained = {file: file.stat().st_mtime_ns for file in copy.rglob("k1-m*.parquet")}
    flags = ["--id", "name", "--seed", 3, "--decisions", copy / "scores.csv"]
    assert score(finished / "t.csv", copy, *flags, "--", "--until", "score_own") == 0
    assert "95% interval" in capsys.readouterr().out
    assert {file: file.stat().st_mtime_ns for file in trained} == trained != {}
    again = pd.read_csv(copy / "scores.csv", dtype=str, keep_default_na=False)
    assert again["decision"].equals(sheet["decision"])
    answers = {row: NAMES[TRUE[row]] for row in np.flatnonzero(audited)} | {20: LABELS[20]}
    expected = geld.score(FRAME, LABELS, repeats=1, folds=2, seed=3, verified=answers)
    found = pd.read_parquet(copy / "scores.parquet")
    assert found[["flagged", "verified"]].equals(expected[["flagged", "verified"]])
    assert not found["flagged"][20]


def test_a_dry_run_prints_the_plan_and_a_new_mu_trains_nothing(finished, copy, capsys):
    assert score(finished / "t.csv", copy, "--id", "name", "--seed", 3, "--mu", 2, "--", "-n") == 0
    plan = capsys.readouterr().out
    assert "score_own" in plan
    assert "rule train_fold" not in plan


def test_a_run_that_fails_on_a_changed_input_leaves_the_results_and_the_review(
    finished, copy, capsys
):
    reviewed = (copy / "scores.csv").read_text("utf-8").replace(",,,0,", ",drop,,0,")
    (copy / "scores.csv").write_text(reviewed, "utf-8")
    results = [copy / name for name in ("scores.parquet", "summary.json", "report.html")]
    before, source = [file.read_bytes() for file in results], finished / "t.csv"
    original, stat = source.read_bytes(), source.stat()
    try:
        source.write_bytes(original.replace(b",001,", b",002,"))
        os.utime(source, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        assert score(source, copy, "--id", "name", "--seed", 3) == 1
    finally:
        source.write_bytes(original)
    (line,) = capsys.readouterr().err.splitlines()
    assert "repeated: '002'" in line
    assert Path(line.rpartition("(log: ")[2].rstrip(")")).parent.name == "prepare"
    assert [file.read_bytes() for file in results] == before
    assert (copy / "scores.csv").read_text("utf-8") == reviewed


FACTORY = """
from sklearn.linear_model import LogisticRegression

def make():
    return LogisticRegression()
"""


def test_images_are_embedded_for_the_users_own_learner(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    images = coloured_images(TRUE, side=20)
    files = {f"photos/{(TRUE + WRONG)[n] % 3}/{n}.PNG": encoded(images[n]) for n in range(120)}
    write_files(tmp_path, files | {"photos/0/broken.jpg": "text", "mine.py": FACTORY})
    tiny_backbone(tmp_path / "net")
    write_files(tmp_path, {f"verified/{TRUE[n]}/{n}.png": encoded(images[n]) for n in range(3)})
    flags = ["--backbone", "net", "--learner", "mine.py:make", "--trusted", "verified"]
    assert score("photos", "out", *flags) == 0
    assert "Not scored: unreadable image (1)." in capsys.readouterr().out
    scores = pd.read_parquet("out/scores.parquet")
    assert {int(Path(name).stem) for name in scores.query("rank <= 6")["id"]} == set(
        range(0, 120, 20)
    )
    assert scores.query("note != ''")["id"].tolist() == ["0/broken.jpg"]
    assert scores.set_index("id")["error_probability"][["1/0.PNG", "1/1.PNG"]].tolist() == [1, 0]


def own_predictions():
    """Two models' files, with rows and classes in an order of their own."""
    rng = np.random.default_rng(0)
    for fold in range(2):
        probabilities = rng.dirichlet([1, 1, 1], 120) * 0.3 + 0.7 * np.eye(3)[TRUE]
        frame = pd.DataFrame(np.log(probabilities), columns=[f"log_p_{name}" for name in NAMES])
        yield frame.assign(id=range(120), held_out=np.arange(120) % 2 == fold).iloc[::-1, ::-1]


def test_predictions_made_elsewhere_are_scored_by_plain_snakemake(tmp_path):
    np.savez(tmp_path / "data.npz", X=FEATURES, y=LABELS)
    (tmp_path / "mine").mkdir()
    for number, frame in enumerate(own_predictions()):
        frame.to_parquet(tmp_path / "mine" / f"{number}.parquet")
    config = {"score": {"input": "data.npz", "predictions": "mine"}}
    snakemake(tmp_path, config, "--lint")  # Without a section `score` these rules are not loaded.
    done = snakemake(tmp_path, config)
    assert "train_fold" not in done.stdout
    models = (np.exp(frame.iloc[::-1, ::-1].iloc[:, :3]) for frame in own_predictions())
    scores = pd.read_parquet(tmp_path / "results" / "run" / "scores.parquet")
    assert np.allclose(scores["geld"], geld.decompose(models, (TRUE + WRONG) % 3)["geld"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame[1:], "lacks the ids '119'"),
        (lambda frame: frame.assign(id=frame["id"] + 1), "input lacks: '120'"),
        (lambda frame: frame.drop(columns="id"), "no column 'id'"),
        (lambda frame: frame.drop(columns="held_out"), "no column 'held_out'"),
        (lambda frame: frame.rename(columns={"log_p_007": "log_p_7"}), "names no class"),
        (lambda frame: frame.assign(log_p_007=0.5), "sum to one"),
    ],
)
def test_predictions_that_do_not_fit_the_input_are_refused(tmp_path, spoil, message):
    spoil(next(own_predictions())).to_parquet(tmp_path / "a.parquet")
    prepared = prepare(from_arrays(FEATURES, LABELS), None, 2)
    with pytest.raises(GeldError, match=message):
        aggregate([tmp_path / "a.parquet"], prepared.rows, prepared.manifest)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv", "out"], "absent.csv does not exist"),
        (["t.csv", "out", "--label", "lable"], "Did you mean 'label'"),
        (["t.csv", "out", "--mu", "-1"], "mu: should be greater"),
        (["t.csv", "out", "--learner", "mine.py:mkae"], "Did you mean 'make'"),
        (["t.csv", "out", "--predictions", ".", "--learner", "mlp"], "cannot go with predictions"),
        (["t.csv", "taken"], "would be lost"),
        (["taken", "taken/out"], "inside the input"),
        (["taken/scores.csv", "taken"], "would replace"),
    ],
)
def test_a_refusal_is_one_line_before_any_job(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(write_files(tmp_path, {"mine.py": FACTORY, "taken/scores.csv": "mine"}))
    write_table(tmp_path / "t.csv")
    assert score(*arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.glob("*/work/data"))
    assert [file.read_text() for file in (tmp_path / "taken").iterdir()] == ["mine"]


def test_too_little_disk_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(10**9))
    check_disk(tmp_path / "new", 50_000, 10, 30)
    with pytest.raises(GeldError, match=r"need 9\.2 GB, but .* has 1\.0 GB"):
        check_disk(tmp_path / "new", 50_000, 1000, 30)


def test_the_time_left_follows_the_pace_of_each_rule():
    tally = Tally()
    tally.hear({"event": "run_info", "stats": {"embed": 4, "train_fold": 10, "total": 14}}, 100)
    assert tally.seconds_left() is None
    for job, (rule, now) in enumerate([("embed", 160), ("embed", 160), ("train_fold", 162)]):
        tally.hear({"event": "job_info", "jobid": job, "rule_name": rule}, now)
        tally.hear({"event": "job_finished", "job_id": job}, now)
    assert tally.seconds_left() == 2 * 30 + 9 * 2


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ([], "perhaps for lack of memory. (log: {}/job.log)"),
        (["ImportError: x"], "x (log: all.log)"),
    ],
)
def test_a_job_that_dies_without_a_word_in_its_log_is_explained(tmp_path, output, expected):
    (tmp_path / "job.log").touch()
    tally = Tally()
    for line in output:
        tally.read(line)
    tally.hear({"event": "job_error", "log": ["job.log"]}, 0)
    assert tally.failure(tmp_path, Path("all.log")).endswith(expected.format(tmp_path))


def test_predictions_and_decisions_may_give_a_named_class_by_its_number(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, given = ["zebra", "cat", "dog"], (TRUE + WRONG) % 3
    hub = {"info": {"features": {"label": {"_type": "ClassLabel", "names": names}}}}
    table = pa.table({"x": FEATURES[:, 0], "label": given})
    pq.write_table(table.replace_schema_metadata({"huggingface": json.dumps(hub)}), "t.parquet")
    Path("mine").mkdir()
    sure = {f"log_p_{c}": np.log(np.where(c == TRUE, 0.9, 0.05)) for c in range(3)}
    pd.DataFrame({"id": range(len(TRUE)), "held_out": True} | sure).to_parquet("mine/0.parquet")
    Path("d.csv").write_text(f"id,decision,new_label\n1,relabel,{(given[1] + 1) % 3}\n")
    assert (
        main(["score", "t.parquet", "--out", "o", "--predictions", "mine", "--decisions", "d.csv"])
        == 0
    )
    expected = np.array(names)[TRUE]
    expected[1] = names[(given[1] + 1) % 3]
    assert pd.read_parquet("o/scores.parquet")["suggested_label"].tolist() == expected.tolist()


def test_a_forgotten_ignore_is_refused_before_it_shows_the_column(tmp_path, capfd):
    table, out = write_table(tmp_path / "t.csv"), tmp_path / "out"
    assert score(table, out, "--ignore", "name") == 0
    before = (out / "report.html").read_bytes()
    assert score(table, out) == 1
    assert "ignored 'name'. Give --ignore again" in capfd.readouterr().err
    assert (out / "report.html").read_bytes() == before
