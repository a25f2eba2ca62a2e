"""Slices and merges in the results of `geld.score`."""

import json

import numpy as np
import pandas as pd
import pytest

import geld
from geld.cli import main
from hiding import TREES, classes, f1, flipped, numbers, tags

QUICK = {"repeats": 1, "folds": 3}
WHO = np.random.default_rng(1).integers(8, size=900)
ANNOTATORS = [f"a{each}" for each in WHO]
BAD = WHO == 0


def shifted():
    frame, true = classes(np.random.default_rng(0), 900)
    return frame.assign(annotator=ANNOTATORS), true, np.where(BAD & (true < 2), true + 1, true)


def in_other_units():
    frame, true = numbers(np.random.default_rng(0), 900)
    return frame.assign(annotator=ANNOTATORS), true, np.where(BAD, 2.2 * true, true)


def without_a_tag():
    frame, true = tags(np.random.default_rng(0), 900)
    labels = true & ~np.outer(BAD, [True, False, False, False])
    return frame.assign(annotator=ANNOTATORS), true, labels


def as_written(labels, task):
    if task == "multilabel":
        return [TREES[:4][row].tolist() for row in labels]
    return TREES[labels] if task == "classification" else labels


TASKS = {
    "classification": (shifted, "birch for ash|cedar for birch"),
    "regression": (in_other_units, "about 2.[0-2] times"),
    "multilabel": (without_a_tag, "lacking the tag ash"),
}


@pytest.mark.parametrize("task", TASKS)
def test_a_bad_annotator_is_named_and_flagged_until_checks_confirm_the_labels(task):
    make, pattern = TASKS[task]
    frame, true, labels = make()
    wrong = (labels != true).reshape(900, -1).any(axis=1)
    written = as_written(labels, task)
    scores = geld.score(frame, written, task=task, **QUICK)
    (found,) = scores.attrs["slices"]
    assert (found["column"], found["value"], found["rows"]) == ("annotator", "a0", BAD.sum())
    assert found["disputed"] == pytest.approx(wrong[BAD].mean(), abs=0.1)
    assert pd.Series(found["text"]).str.contains(pattern).all()
    assert (found["column_left_out"], found["verdict"]) == (True, "open")
    assert scores["slice"].notna().tolist() == BAD.tolist()
    assert f1(scores, wrong) > 0.8

    checked = np.flatnonzero(wrong)[:6].tolist()
    for answers, verdict in ((written, "right"), (as_written(true, task), "wrong")):
        verified = {row: answers[row] for row in checked}
        scores = geld.score(frame, written, task=task, verified=verified, **QUICK)
        assert scores.attrs["slices"][0]["verdict"] == verdict
        share_flagged = scores["flagged"][wrong].mean()
        assert share_flagged < 0.15 if verdict == "right" else share_flagged > 0.8


def test_a_slice_with_a_rule_of_its_own_still_has_its_errors_found():
    rng = np.random.default_rng(0)
    frame, true = classes(rng, 900, separation=4)
    true = (true + BAD) % 3
    labels = flipped(rng, true, 0.1)
    verified = {int(row): true[row] for row in np.flatnonzero(BAD)[:12]}
    scores = geld.score(frame.assign(kind=ANNOTATORS), labels, verified=verified, **QUICK)
    assert "--use 'kind'" in scores.attrs["slices"][0]["text"]
    assert f1(scores[BAD], (labels != true)[BAD]) > 0.7


def test_a_period_is_named_by_its_dates():
    frame, true = classes(np.random.default_rng(0), 900, separation=5)
    days = pd.Series(pd.date_range("2024-01-01", periods=30).repeat(30).strftime("%Y-%m-%d"))
    labels = np.where(days.between("2024-01-08", "2024-01-11"), 0, true)
    found = geld.score(frame.assign(d=days), labels, **QUICK).attrs["slices"][0]
    assert (found["kind"], found["value"]) == ("range", ["2024-01-08", "2024-01-11"])


def test_a_cluster_of_embeddings_with_random_labels_is_named():
    rng = np.random.default_rng(0)
    topics = rng.integers(24, size=1500)
    vectors = rng.standard_normal((1500, 100)) + 12 * np.eye(100)[topics % 6]
    vectors[topics == 0, 50:60] += 2
    labels = np.where(
        (topics == 0) & (rng.random(1500) < 0.8), rng.integers(6, size=1500), topics % 6
    )
    scores = geld.score(vectors, labels, **QUICK)
    assert scores.attrs["slices"][0]["kind"] == "cluster"
    assert (topics[scores["slice"].notna()] == 0).mean() > 0.8


def test_a_batch_gets_its_references_columns_and_slices_of_its_own():
    frame, _, labels = shifted()
    fitted = geld.fit(frame.assign(code=labels), labels, **QUICK)
    batch, true = classes(np.random.default_rng(5), 900)
    labels = np.where(WHO == 3, (true + 1) % 3, true)
    scores = geld.score(batch.assign(annotator=ANNOTATORS, code=labels), labels, reference=fitted)
    assert [each["name"] for each in scores.attrs["slices"]] == ["annotator a3"]
    without = geld.score(batch, labels, reference=fitted)
    assert scores["geld"].equals(without["geld"])
    assert f1(scores, labels != true) > 0.8


def test_votes_that_all_went_wrong_at_one_site():
    frame, _, labels = shifted()
    rng = np.random.default_rng(0)
    votes = pd.DataFrame({name: flipped(rng, labels, 0.1) for name in "pqr"})
    scores = geld.score(frame.rename(columns={"annotator": "site"}), votes, task="votes", **QUICK)
    assert [each["name"] for each in scores.attrs["slices"]] == ["site a0"]


@pytest.mark.parametrize("share", [0.5, 0.2])
def test_two_names_for_one_class_are_suggested_for_merging(share):
    rng = np.random.default_rng(0)
    frame, true = classes(rng, 900)
    labels = np.array(["car", "bus", "van"], dtype=object)[flipped(rng, true, 0.05)]
    assert geld.score(frame, labels, **QUICK).attrs["merges"] == []
    labels[(labels == "car") & (rng.random(900) < share)] = "automobile"
    merges = geld.score(frame, labels, **QUICK).attrs["merges"]
    assert [each["classes"] for each in merges] == [["automobile", "car"]]


def test_classes_that_merely_overlap_are_not_suggested_for_merging():
    rng = np.random.default_rng(0)
    frame, true = classes(rng, 900)
    labels = np.where((true == 0) & (frame["x7"] + rng.standard_normal(900) > 0), 3, true)
    assert geld.score(frame, labels, **QUICK).attrs["merges"] == []


def test_the_command_prints_the_slices_and_obeys_use_and_ignore(tmp_path, capsys):
    frame, _, labels = shifted()
    frame = frame.assign(annotator="secret-" + frame["annotator"], label=TREES[labels])
    frame.assign(code=labels).to_csv(tmp_path / "t.csv", index=False)

    def run(out, *flags):
        arguments = [tmp_path / "t.csv", "--out", tmp_path / out, "--repeats", 1, "--folds", 2]
        assert main(["score", *map(str, arguments), "--learner", "linear", *flags]) == 0
        summary = json.loads((tmp_path / out / "summary.json").read_text())
        return summary, {each["name"]: each["use"] for each in summary["columns"]}

    summary, uses = run("first")
    assert uses["code"].startswith("left out")
    assert uses["annotator"].startswith("left out")
    assert f"  {summary['slices'][0]['text']}" in capsys.readouterr().out.splitlines()
    assert summary["slices"][0]["value"] == "secret-a0"

    summary, uses = run("second", "--ignore", "annotator", "--ignore", "code", "--use", "X0")
    assert [each["column"] for each in summary["slices"]] == ["annotator"]
    assert "secret" not in json.dumps(summary)
    assert run("third", "--use", "code")[1]["code"] == "number"


def test_a_cluster_that_is_split_between_two_labels_is_named():
    rng = np.random.default_rng(0)
    topics = rng.integers(20, size=1500)
    vectors = rng.standard_normal((1500, 100)) + 12 * np.eye(100)[topics % 4]
    vectors[topics == 0, 50:70] += 3
    labels = TREES[np.where((topics == 0) & (rng.random(1500) < 0.6), 1, topics % 4)]
    scores = geld.score(vectors, labels, **QUICK)
    assert scores.attrs["slices"][0]["pattern"] == "split between birch and ash"
    assert (topics[scores["slice"].notna()] == 0).mean() > 0.9


def test_a_disputed_label_is_likelier_wrong_in_a_slice_than_elsewhere():
    frame, true = classes(np.random.default_rng(0), 900, separation=1.5)
    labels = np.where(BAD, (true + 1) % 3, true)
    unnamed = geld.score(frame, labels, **QUICK)
    named = geld.score(frame.assign(annotator=ANNOTATORS), labels, **QUICK)
    assert named["geld"].equals(unnamed["geld"])
    assert f1(named, BAD) > f1(unnamed, BAD) + 0.1
