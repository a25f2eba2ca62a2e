"""Decisions from the store and from files, as `geld apply` and a new run take them."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from geld.base.errors import GeldError
from geld.reviewing.results.folder import read_summary
from geld.reviewing.results.sheet_edits import note_sheet, replacing_sheet
from geld.reviewing.session.session import ReviewSession
from reviews import CLASSES, TRUE, applied, changes, decide, listed, scored_table, shoes

HEADER = "id,decision,new_label,decided_by,decided_at\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="d.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def sheet(folder):
    return pd.read_csv(folder / "scores.csv", dtype=str, keep_default_na=False)


def test_saved_decisions_apply_with_no_file_and_beside_one(folder, file, capsys):
    assert applied(folder) is None
    assert "has no decisions" in capsys.readouterr().err
    decide(folder, 0, "relabel", "boot", added=True)
    decide(folder, 1, "drop")
    decide(folder, 2, "unsure")
    assert changes(folder) == {0: "boot", 1: None}
    assert "1 unsure" in capsys.readouterr().out
    more = file("id,decision,new_label\nshoe-002,relabel,boot\n")
    assert changes(folder, more) == {0: "boot", 1: None, 2: "boot"}


def test_a_spreadsheet_adds_a_class_only_with_the_flag(folder, file, capsys):
    typed = file("id,decision,new_label\nshoe-000,relabel,boot\n")
    assert changes(folder, typed) is None
    assert "--new-class" in capsys.readouterr().err
    assert changes(folder, typed, "--new-class", "boot") == {0: "boot"}


def test_a_reviewers_newer_decision_replaces_their_older_one_in_any_order(folder, file):
    old = file(HEADER + "shoe-001,drop,,ann,2026-01-01T10:00Z\nshoe-002,drop,,ann,2026-01-01\n")
    new = HEADER + "shoe-001,relabel,sneaker,ann,2026-01-01T10:01Z\nshoe-002,,,ann,2026-01-02\n"
    new = file(new, "new.csv")
    assert changes(folder, old, new) == changes(folder, new, old) == {1: "sneaker"}


def test_a_conflict_stops_apply_until_it_is_settled(folder, file, capsys):
    theirs = file(HEADER + "shoe-001,drop,,bob,2026-01-01\nshoe-002,unsure,,bob,2026-01-01\n")
    decide(folder, 1, "keep")
    decide(folder, 2, "drop")
    assert changes(folder, theirs) is None
    assert "dropped in the decisions of bob but kept" in capsys.readouterr().err
    session = ReviewSession(folder)
    session.journal.load("ann", theirs, "d.csv")
    assert [item["row"] for item in listed(session, view="all", state="conflict")] == [1]
    decide(session, 1, "keep", overrules=["bob"])
    assert changes(folder, theirs) == changes(folder) == {2: None}


@pytest.mark.parametrize("heading", ["New Label", "new-label", "NEW_LABEL"])
def test_the_new_label_is_found_under_any_spelling_of_its_heading(folder, file, heading):
    typed = file(f"id,decision,{heading}\nshoe-000,relabel,sneaker\n")
    assert changes(folder, typed) == {0: "sneaker"}


@pytest.mark.parametrize("heading", ["corrected_label", "label", "fix"])
def test_a_label_under_another_heading_never_gives_way_to_the_suggestion(
    folder, file, capsys, heading
):
    assert changes(folder, file(f"id,decision,{heading}\nshoe-000,relabel,sneaker\n")) is None
    assert f"column '{heading}'" in capsys.readouterr().err


def test_a_remark_beside_a_bare_relabel_is_no_label(folder, file):
    remarked = file("id,decision,comment\nshoe-000,relabel,looks high\n")
    assert changes(folder, remarked) == {0: "ankle boot"}


def test_columns_of_the_input_are_not_taken_for_those_of_a_review(tmp_path):
    frame = shoes().assign(**{"New Label": "sandal", "decided_at": "soon", "decision": "drop"})
    folder = scored_table(tmp_path, frame)
    sheet(folder)[:1].assign(decision="relabel").to_csv(tmp_path / "d.csv", index=False)
    assert changes(folder, tmp_path / "d.csv") == {0: "ankle boot"}


def test_decisions_on_other_data_are_refused_or_warned_of(folder, tmp_path, capsys):
    frame = shoes()
    frame.loc[3, "a"] = 99
    other, path = scored_table(tmp_path, frame, out="other"), tmp_path / "d.csv"
    lines = sheet(other).assign(decision="drop")
    lines["row_check"] = ReviewSession(other).catalogue.checks(range(300))
    lines["b"] = lines["b"].astype(float).round(1)  # As a narrow column is saved.
    for columns in (lines.columns.drop("row_check"), ["id", "decision", "run", "row_check"]):
        lines.loc[[3], columns].to_csv(path, index=False)
        assert changes(folder, path) is None
        assert "made on other data" in capsys.readouterr().err
        lines.loc[[4], columns].to_csv(path, index=False)
        assert (changes(folder, path), capsys.readouterr().err) == ({4: None}, "")
    lines.loc[[3], ["id", "decision", "run"]].to_csv(path, index=False)
    assert changes(folder, path) == {3: None, 4: None}
    assert "matched by id alone" in capsys.readouterr().err


@pytest.mark.parametrize("id_column", ["name", None])
def test_saved_decisions_follow_their_rows_into_a_changed_input(tmp_path, id_column):
    session = ReviewSession(scored_table(tmp_path, id=id_column))
    for row in (0, 5):
        decide(session, row, "relabel", CLASSES[TRUE[row]])
    decide(session, 7, "drop")
    decide(session, 8, "keep")
    frame = shoes()
    frame.loc[5, "label"], frame.loc[8, "a"] = CLASSES[TRUE[5]], 99
    folder = scored_table(tmp_path, frame[::-1], TRUE[::-1], id=id_column)
    verified = pd.read_parquet(folder / "scores.parquet")["verified"]
    assert sorted(299 - np.flatnonzero(verified)) == [0, 5, 7]
    assert "have changed or gone: 1." in read_summary(folder)["warnings"][-1]
    assert changes(folder) == {0: "ankle boot", 5: "sneaker", 7: None}


def test_the_drop_of_a_copy_does_not_pass_to_the_copy_that_stayed(tmp_path):
    frame = shoes()
    frame.loc[8] = frame.loc[7]
    decide(scored_table(tmp_path, frame, id=None), 7, "drop")
    folder = scored_table(tmp_path, frame.drop(7), np.delete(TRUE, 7), id=None)
    assert ReviewSession(folder).status("ann")["tally"]["drop"] == 0


def test_a_conflict_on_the_page_stops_no_run(tmp_path):
    folder = scored_table(tmp_path)
    decide(folder, 1, "keep")
    decide(folder, 1, "drop", reviewer="bob")
    summary = read_summary(scored_table(tmp_path))
    assert summary["verified"] == 0
    assert "reviewers disagree: 1" in summary["warnings"][-1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [("PRAGMA user_version = 9", "Upgrade geld"), ("DROP TABLE steps", "cannot be used")],
)
def test_a_store_that_cannot_be_read_is_named_and_left_alone(folder, spoil, message):
    decide(folder, 1, "drop")
    with closing(sqlite3.connect(folder / "decisions.sqlite")) as database:
        database.execute(spoil)
    before = (folder / "decisions.sqlite").read_bytes()
    with pytest.raises(GeldError, match=f"decisions.sqlite.*{message}"):
        ReviewSession(folder)
    assert (folder / "decisions.sqlite").read_bytes() == before


def test_a_sheet_saved_during_a_job_that_fails_is_kept(folder):
    def fail():
        with replacing_sheet(folder):
            (folder / "scores.csv").write_text("mine")
            raise MemoryError

    note_sheet(folder)
    with pytest.raises(MemoryError):
        fail()
    assert [file.read_text() for file in folder.glob("scores.edited-*")] == ["mine"]
