"""The log's file, and reviews that the release with its first version stored.

`stored_results/review-1` was written by that release: three made-up reviewers decided, overruled,
loaded and undid at random, and `states.json` has the answers that it then held to stand.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from geld.reviewing.decisions.records import Decision, standing
from geld.reviewing.decisions.store import Step, Store, Stored
from geld.reviewing.session.session import ReviewSession
from reviews import changes, decide
from samples import ROOT


@pytest.fixture
def released(tmp_path):
    stored = ROOT / "tests" / "stored_results"
    copy = Path(shutil.copytree(stored / "review-1", tmp_path / "stored"))
    shutil.copy(stored / "version-1" / "digits.csv", copy)
    return copy


def states(folder):
    history = ReviewSession(folder).journal.states.record.history
    found = {str(row): sorted(list(e.answer) for e in standing(h)) for row, h in history.items()}
    return {row: answers for row, answers in found.items() if answers}


def old_table(folder):
    with closing(sqlite3.connect(folder / "decisions.sqlite")) as database:
        return database.execute("SELECT * FROM decisions").fetchall()


def test_a_released_store_gives_the_same_answers_before_and_after_it_is_upgraded(released):
    folder, expected = released / "scored", json.loads((released / "states.json").read_text())
    # Two loaded files dropped this row, and undoing one of them wrongly erased the other's line.
    expected["2"] = [["drop", ""], *expected["2"]]
    content, table = (folder / "decisions.sqlite").read_bytes(), old_table(folder)
    assert states(folder) == expected
    assert (folder / "decisions.sqlite").read_bytes() == content
    decide(folder, 59, "drop")
    assert states(folder) == expected | {"59": [["drop", ""]]}
    assert old_table(folder) == table


def test_an_answer_that_the_release_cleared_in_its_authors_name_is_theirs_again(released):
    history = ReviewSession(released / "scored").journal.states.record.history[30]
    said = [(each.reviewer, each.action, [name for name, _ in each.overrules]) for each in history]
    assert said == [("ann", "relabel", []), ("bob", "keep", ["ann"])]


def test_a_released_offline_export_is_loaded_whole(released):
    (released / "scored" / "decisions.sqlite").unlink()
    ReviewSession(released / "scored").journal.load("ann", released / "export.csv", "file")
    expected = {5: ["drop", ""], 25: ["relabel", "two"], 38: ["keep", ""], 44: ["unsure", ""]}
    assert states(released / "scored") == {str(row): [each] for row, each in expected.items()}


def test_the_log_takes_no_decision_in_anothers_name(tmp_path):
    theirs = Stored(Decision(0, "", "", "bob", 1), "a", "cat", "")
    with pytest.raises(ValueError, match="another's name"):
        Store(tmp_path).append(Step("run", "ann", 1, 1), [theirs])
    assert not Store(tmp_path).steps()


def test_a_file_whose_loading_was_undone_counts_when_it_is_given_again(folder, tmp_path):
    (path := tmp_path / "d.csv").write_text(
        "id,decision,decided_by,decided_at\nshoe-001,drop,bob,2026-01-01\n"
    )
    journal = ReviewSession(folder).journal
    for _ in range(2):
        assert journal.load("ann", path, "d.csv").news == 1
        assert changes(folder) == {1: None}
        assert journal.undo("ann") == [1]
        assert not journal.states.record.settled()
    assert changes(folder, path) == {1: None}


def test_a_file_that_two_people_loaded_stays_when_one_undoes(folder, tmp_path):
    (path := tmp_path / "d.csv").write_text("id,decision\nshoe-001,drop\n")
    journal = ReviewSession(folder).journal
    assert [journal.load(name, path, "d.csv").news for name in ("ann", "bob")] == [1, 0]
    journal.undo("ann")
    assert changes(folder) == {1: None}
