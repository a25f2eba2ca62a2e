"""Numbers, tags and votes through the review: lists, decisions files, carrying and the command."""

import json
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geld
from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.cli import main
from geld.reviewing.results.folder import read_summary
from geld.reviewing.results.opening import read_scores
from geld.reviewing.session.answers import GroupAnswer
from geld.reviewing.session.selection import Query
from geld.reviewing.session.session import ReviewSession
from reviews import applied, decide, listed, scored_table, scored_task, task_table
from tasks import CLASSES, as_lists

TASKS = ["regression", "multilabel", "votes"]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    return cache(lambda task: scored_task(tmp_path_factory.mktemp(task), task))


@pytest.fixture
def folder(originals, task, tmp_path):
    return Path(shutil.copytree(originals(task), tmp_path / "out"))


def true_labels(task):
    true = task_table(task)[1]
    cells = {"multilabel": as_lists, "votes": CLASSES.take}.get(task, list)(true)
    return as_text(pd.Series(cells)).tolist()


def learnt(session):
    session.learn()
    session.learning.wait()
    assert not session.learning.failure
    return session.status("ann")


@pytest.mark.parametrize("task", TASKS)
def test_a_blind_audit_measures_the_rate_without_finding_the_outliers_again(
    folder, task, monkeypatch
):
    monkeypatch.delattr("geld.detect.assembly.find_outliers")
    session, true = ReviewSession(folder), true_labels(task)
    audit = listed(session, view="audit")[:60]
    assert set(audit[0]) - {"votes"} == {"row", "id", "label", "note", "cells", "history"}
    for item in audit:
        decide(session, item["row"], "relabel", true[item["row"]])
    low, high = learnt(session)["interval"]
    assert low <= (as_text(session.results.scores["label"]) != true).mean() <= high
    assert session.learning.ranking.scores["outlier_score"].equals(
        read_scores(folder)["outlier_score"]
    )


@pytest.mark.parametrize(
    ("task", "fault"), [("regression", "10 times too large"), ("multilabel", "Missing “calm”")]
)
def test_a_fault_opens_its_rows_which_keep_it_when_they_are_mended_at_once(folder, task, fault):
    session, true = ReviewSession(folder), true_labels(task)
    groups = session.groups()
    assert groups["confusions"] == []
    assert sum(each["count"] for each in groups["faults"]) == groups["views"]["flagged"]["count"]
    rows = [item["row"] for item in listed(session, fault=fault)]
    assert {"fault": fault, "count": len(rows), "open": len(rows)} in groups["faults"]
    session.decide_group("ann", Query(fault=fault), "", len(rows), GroupAnswer(decision="relabel"))
    labels = applied(folder)
    assert [set(labels[f"row-{row:03}"].removesuffix(".0").split("|")) for row in rows] == [
        set(true[row].split("; ")) for row in rows
    ]
    learnt(session)
    assert {item["row"] for item in listed(session, fault=fault)} == set(rows)


@pytest.mark.parametrize(
    ("task", "typed", "meant", "added"),
    [
        ("regression", "3,50", "3.5", []),
        ("multilabel", "warm, calm", "calm; warm", []),
        ("multilabel", "new; calm", "calm; new", ["new"]),
    ],
)
def test_what_is_typed_on_the_page_is_spelt_as_in_the_scores(folder, typed, meant, added):
    decide(session := ReviewSession(folder), 1, "relabel", typed, added=bool(added))
    assert (session.histories([1])[1][0]["label"], session.status("ann")["added"]) == (meant, added)


@pytest.mark.parametrize(
    ("task", "typed", "added", "message"),
    [
        ("regression", "1,250", False, "could be 1250 or 1.25"),
        ("regression", "nan", True, "is not a number"),
        ("multilabel", "calm; new", False, "'new' is not a tag"),
        ("multilabel", "Calm", True, "too like the tag 'calm'"),
    ],
)
def test_what_is_no_label_is_refused(folder, typed, added, message):
    with pytest.raises(GeldError, match=message):
        decide(folder, 1, "relabel", typed, added=added)


def sheet_of(folder):
    return pd.read_csv(folder / "scores.csv", dtype=str, keep_default_na=False)


@pytest.mark.parametrize(
    ("task", "typed", "meant"),
    [
        ("regression", "-3,5", "-3.5"),
        ("multilabel", "Warm|calm", "calm; warm"),
        ("votes", "ANT", "ant"),
    ],
)
def test_a_filled_in_sheet_is_applied_and_its_decisions_follow_their_rows(
    folder, task, typed, meant
):
    sheet, scores = sheet_of(folder), read_scores(folder)
    flagged = scores.index[scores["flagged"] & (scores.index > 2)]
    sheet.loc[flagged, "decision"] = "relabel"
    sheet.loc[1, "new_label"], sheet.loc[2, "decision"] = typed, "drop"
    sheet.rename(columns=str.title).to_csv(
        path := folder.parent / "sheet.csv", index=False, sep=";"
    )
    ReviewSession(folder).journal.load("ann", path, "ann")
    out = folder.parent / "new.csv"
    assert main(["apply", str(folder), "--out", str(out)]) == 0
    _, true, flags = task_table(task)
    frame = pd.read_csv(out, dtype=str, keep_default_na=False)
    again = read_scores(scored_table(folder.parent, frame, np.delete(true, 2, axis=0), **flags))
    expected = as_text(scores["label"].mask(scores.index.isin(flagged), scores["suggested_label"]))
    expected[1] = meant
    settled = [1, *flagged]
    assert again["id"][again["verified"]].tolist() == scores["id"][settled].tolist()
    labels = again["suggested_label" if task == "votes" else "label"]
    assert as_text(labels[again["verified"]]).tolist() == expected[settled].tolist()


@pytest.mark.parametrize(
    ("task", "typed"), [("regression", "7"), ("multilabel", "dark|calm|warm|loud")]
)
def test_a_correction_over_the_label_is_refused(folder, typed, capsys):
    sheet = sheet_of(folder)
    sheet.loc[1, "label"], sheet.loc[2, "decision"] = typed, "drop"
    sheet.to_csv(path := folder.parent / "sheet.csv", index=False)
    assert applied(folder, path) is None
    assert "into the column new_label" in capsys.readouterr().err


def test_the_inputs_own_spelling_in_a_sheet_is_no_correction(tmp_path):
    frame, true, flags = task_table("regression")
    cents = [f"{100 * n:,.0f} €".replace(",", ".") for n in frame.pop("label")]
    cents[5:9] = ["4.000,5 €"] * 4
    folder = scored_table(tmp_path, frame.assign(price=cents), 100 * true, label="price", **flags)
    sheet_of(folder).assign(decision="keep").to_csv(tmp_path / "sheet.csv", index=False)
    assert ReviewSession(folder).journal.load("ann", tmp_path / "sheet.csv", "ann") == (300, 0, [])


def test_a_class_from_another_task_does_not_become_a_number(tmp_path):
    frame, true, flags = task_table("regression")
    frame["label"] = frame.index % 3
    decide(scored_table(tmp_path, frame, frame["label"]), 0, "relabel", "other", added=True)
    assert "changed or gone: 1" in str(read_summary(scored_table(tmp_path, frame, true, **flags)))


@pytest.mark.parametrize("task", ["votes"])
def test_votes_are_shown_with_the_consensus_and_exported(folder, tmp_path):
    session, frame = ReviewSession(folder), task_table("votes")[0]
    first = listed(session, view="undervoted")[0]
    assert read_scores(folder)["vote_order"][first["row"]] == 1
    cast = frame.filter(like="vote_").loc[first["row"]].dropna()
    assert (dict(first["votes"]), len(first["cells"])) == (cast.to_dict(), 3)
    assert first["consensus"] in CLASSES
    assert [each["name"][-1] for each in session.groups()["annotators"]] == list("3210")
    text = "; ".join(f"{name}: {vote}" for name, vote in cast.items())
    assert sheet_of(folder)["given_votes"][first["row"]] == text
    assert (
        main(["export", str(folder), "--to", "label-studio", "--out", str(tmp_path / "t.json")])
        == 0
    )
    assert "votes: vote_" in json.loads((tmp_path / "t.json").read_text())[0]["data"]["text"]


@pytest.mark.parametrize("task", TASKS)
def test_the_command_agrees_with_python_and_its_corrected_file_scores_again(tmp_path, task):
    frame, _, _ = task_table(task)
    columns = frame.columns[frame.columns.str.match("label|vote_")]
    X, y = frame.drop(columns=["name", *columns]), frame[columns]
    flags = ["--task", task, "--id", "name", "--repeats", "1", "--folds", "3"]
    if task == "votes":
        frame = frame.melt(["name", *X], var_name="who", value_name="label").dropna()
        frame, flags = frame.sort_values("name"), [*flags, "--annotator", "who"]
    frame.to_csv(tmp_path / "t.csv", index=False)
    out = tmp_path / "out"
    assert main(["score", str(tmp_path / "t.csv"), "--out", str(out), *flags]) == 0
    options = {"task": task, "repeats": 1, "folds": 3}
    ours, pythons = read_scores(out), geld.score(X, y, **options)
    for name in pythons.columns.drop("id"):
        if pythons[name].dtype.kind == "f":
            np.testing.assert_allclose(ours[name], pythons[name], rtol=1e-4, atol=1e-6)
        else:
            assert as_text(ours[name]).tolist() == as_text(pythons[name]).tolist(), name
    assert (out / "report.html").is_file()
    session = ReviewSession(out)
    taken = ours["flagged"] & ~ours["outlier"]
    session.decide_group("ann", Query(), "", int(taken.sum()), GroupAnswer(decision="relabel"))
    assert main(["apply", str(out), "--out", str(tmp_path / "new.csv")]) == 0
    frame = pd.read_csv(tmp_path / "new.csv", dtype=str, keep_default_na=False)
    more = {"annotator": "who"} if task == "votes" else {}
    again = read_scores(scored_table(tmp_path, frame, task_table(task)[1], task=task, **more))
    wanted = ours["label"].mask(ours["flagged"], ours["suggested_label"])
    labels = again["suggested_label" if task == "votes" else "label"]
    assert (as_text(labels) == as_text(wanted))[taken].all()


def test_a_typed_point_that_may_separate_thousands_is_asked_about(tmp_path):
    frame, true, flags = task_table("regression")
    frame["label"] *= 10_000
    journal = ReviewSession(scored_table(tmp_path, frame, 10_000 * true, **flags)).journal
    (path := tmp_path / "d.csv").write_text("id;new_label;decision\nrow-000;185.000;relabel\n")
    with pytest.raises(GeldError, match="could be 185000 or 185"):
        journal.load("ann", path, "ann")
    path.write_text("id;new_label;decision\nrow-000;185.000,00 €;\nrow-001;185.1250;\n", "utf-8")
    journal.load("ann", path, "ann")
    assert [each.label for each in journal.states.record.settled()] == ["185000", "185.125"]


@pytest.mark.parametrize("separator", ["|", " ", "/", ", "])
def test_a_new_tag_that_holds_the_inputs_separator_is_refused_at_once(tmp_path, separator):
    frame, true, flags = task_table("multilabel")
    frame["label"] = frame["label"].str.replace("|", separator)
    session = ReviewSession(folder := scored_table(tmp_path, frame, true, **flags))
    with pytest.raises(GeldError, match="cannot be a new tag"):
        decide(session, 0, "relabel", f'["a{separator}b"]', added=True)
    decide(session, 0, "relabel", "R&B", added=True)
    assert applied(folder)["row-000"] == "R&B"
