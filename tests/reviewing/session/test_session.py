"""The review's loop, lists and groups, without a browser."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.reviewing.results.folder import read_summary
from geld.reviewing.session.answers import GroupAnswer
from geld.reviewing.session.neighbours import Neighbours
from geld.reviewing.session.selection import Query
from geld.reviewing.session.session import ReviewSession
from reviews import CLASSES, GIVEN, TRUE, WRONG, changes, decide, listed, scored_table, shoes
from samples import ROOT


@pytest.fixture
def session(folder):
    return ReviewSession(folder)


def rows(session, **query):
    return [item["row"] for item in listed(session, **query)]


def answer(session, wanted, truth=TRUE):
    for row in wanted:
        decide(session, row, "relabel", CLASSES[truth[row]])
    session.learn()
    session.learning.wait()
    return session.status("ann")


def test_the_audit_is_blind_and_measures_the_rate_and_what_remains(session):
    audit = listed(session, view="audit")[:60]
    assert {key for item in audit for key in item} == {
        "row",
        "id",
        "label",
        "note",
        "cells",
        "history",
    }
    assert session.status("ann")["interval"] is None
    status = answer(session, asked := [item["row"] for item in audit])
    assert (status["auditLeft"], status["audited"]) == ([40, 140, 240], 60)
    assert status["interval"][0] <= WRONG.mean() <= status["interval"][1]
    left = WRONG.sum() - WRONG[asked].sum()
    assert status["remainingSpan"][0] <= left <= status["remainingSpan"][1]
    queue = rows(session, view="queue")
    assert WRONG[queue[:left]].all()
    status = answer(session, queue[: left + 10])
    assert status["recent"]["checked"] == 40
    assert 30 <= status["recent"]["wrong"] <= 32  # The audit may have grown into the last rows.
    assert status["remaining"] < 5


def test_the_queue_learns_of_errors_that_the_models_cannot_see(session):
    truth = np.where(TRUE == 0, 2, GIVEN)
    truth[(TRUE == 0) & WRONG] = GIVEN[(TRUE == 0) & WRONG]
    hidden = truth != GIVEN
    assert hidden[rows(session, view="queue")[:30]].mean() < 0.1
    answer(session, rows(session, view="audit")[:80], truth)
    assert hidden[rows(session, view="queue")[:30]].mean() > 0.9


def test_a_group_is_decided_and_undone_at_once_and_spares_decided_rows(session, folder):
    query = Query(given="sandal", suggested="ankle boot")
    decide(session, 15, "keep")
    with pytest.raises(GeldError, match="now has 19 undecided rows"):
        session.decide_group("ann", query, "", 20, GroupAnswer(decision="relabel"))
    session.decide_group("ann", query, "", 19, GroupAnswer(decision="relabel"))
    assert changes(folder) == dict.fromkeys(set(range(0, 300, 15)) - {15}, "ankle boot")
    assert len(ReviewSession(folder).journal.undo("ann")) == 19
    assert changes(folder) == {}


def test_decisions_for_groups_are_no_audit(session, folder, tmp_path):
    session.decide_group("ann", Query(), "", 60, GroupAnswer(decision="relabel"))
    session.decide_group("ann", Query(view="all"), "", 240, GroupAnswer(decision="keep"))
    status = answer(session, [])
    assert (status["interval"], status["auditLeft"][0], status["flagged"]) == (None, 100, 60)
    assert len(rows(session, view="audit")) == 300
    summary = read_summary(scored_table(tmp_path))
    assert (summary["verified"], summary["corrected"], summary["audited"]) == (300, 60, 0)


def test_undo_steps_back_through_ones_own_history_alone(session, folder):
    decide(session, 1, "drop")
    decide(session, 1, "relabel", "sneaker")
    decide(session, 1, "")
    decide(folder, 2, "drop", reviewer="bob")
    seen = []
    for _ in range(4):
        session.journal.undo("ann")
        seen.append(changes(folder).get(1, "as given"))
    assert seen == ["sneaker", None, "as given", "as given"]
    assert changes(folder) == {2: None}
    assert len(session.histories([1])[1]) == 6


@pytest.mark.parametrize(
    ("label", "added", "message"),
    [("boot", False, "not a class"), ("Sandal", True, "too like"), (" x", True, "no space")],
)
def test_a_class_is_added_only_on_purpose(session, label, added, message):
    with pytest.raises(GeldError, match=message):
        decide(session, 0, "relabel", label, added=added)
    assert session.status("ann")["step"] == 0


def test_every_count_is_the_length_of_its_list(tmp_path):
    frame = shoes()
    frame.loc[[1, 2, 4], list("abcdef")] = frame.loc[[7, 7, 10], list("abcdef")].to_numpy()
    frame.loc[9, "label"] = ""
    session = ReviewSession(scored_table(tmp_path, frame))
    for row in (0, 1, 5, 9):
        decide(session, row, "drop")
    found = session.groups()
    lists = [(each, {"view": view}) for view, each in found["views"].items()]
    lists += [(e, {"given": e["given"], "suggested": e["suggested"]}) for e in found["confusions"]]
    lists += [(each, {"given": each["name"]}) for each in found["classes"]]
    lists += [(each, {"view": "all", "copies": each["set"]}) for each in found["copies"]]
    for group, query in lists:
        assert group["count"] == len(rows(session, **query))
        assert group["open"] == len(rows(session, **query, state="open"))
    assert all(
        e["rows"] == len(rows(session, view="all", given=e["name"])) for e in found["classes"]
    )
    assert (rows(session, view="copies"), rows(session, view="unscored")) == ([1, 2, 7, 4, 10], [9])


def test_search_reaches_any_row_and_a_list_keeps_its_rows_while_they_are_decided(session):
    assert rows(session, view="all", search=" SHOE-299") == [299]
    assert 7 in rows(session, view="all", search=str(shoes()["c"][7]))
    query = Query(state="open")
    before = session.page(query, "mine", 10, 10)
    decide(session, rows(session)[0], "drop")
    assert session.page(query, "mine", 10, 10) == before | {"open": 59}


def test_a_search_for_an_id_puts_that_row_first_and_says_when_a_filter_hides_it(tmp_path):
    session = ReviewSession(scored_table(tmp_path, shoes().assign(name=range(1, 301))))
    assert len(found := rows(session, view="all", search="2")) > 100
    assert found[0] == 1
    assert not session.page(Query(view="all", search="2"), "", 0, 0)["hidden"]
    assert session.page(Query(view="flagged", search="2"), "", 0, 0)["hidden"]


def test_relabelling_a_list_as_suggested_leaves_its_outliers_out(tmp_path):
    frame = shoes()
    frame.loc[5, "d"] = 90
    session, answer = ReviewSession(scored_table(tmp_path, frame)), GroupAnswer(decision="relabel")
    assert session.plan_group(Query(), "", answer).outliers == 1
    session.decide_group("ann", Query(), "", 59, answer)
    assert rows(session, state="open") == [5]


def test_one_row_of_a_set_of_copies_is_kept(tmp_path):
    frame = shoes()
    frame.loc[[1, 4, 2], list("abcdef")] = frame.loc[[7, 7, 13], list("abcdef")].to_numpy()
    session = ReviewSession(folder := scored_table(tmp_path, frame))
    session.decide_group("ann", Query(view="copies"), "", 3, GroupAnswer(decision="keep_one"))
    assert changes(folder) == {4: None, 7: None}  # The labels of 2 and 13 differ.
    session.keep_only("ann", 13)
    session.keep_only("ann", 7)
    assert changes(folder) == {1: None, 4: None, 2: None}


def test_a_new_class_goes_with_its_last_use_and_shifts_no_key(session):
    decide(session, 0, "relabel", "wader", added=True)
    decide(session, 1, "relabel", "bot", added=True)
    assert session.status("ann")["added"] == ["wader", "bot"]
    session.journal.undo("ann")
    assert session.status("ann")["added"] == ["wader"]


def test_answers_on_an_earlier_input_give_no_advice_to_stop(tmp_path):
    session = ReviewSession(scored_table(tmp_path))
    found = rows(session, view="queue")[:30]
    assert answer(session, found)["recent"]["wrong"] > 25
    frame = shoes()
    frame.loc[found, "label"] = CLASSES[TRUE[found]]
    status = ReviewSession(scored_table(tmp_path, frame)).status("ann")
    assert (status["tally"]["keep"], status["recent"]["checked"]) == (30, 0)


def test_the_audit_sees_none_of_its_own_rows_called_typical(tmp_path):
    session = ReviewSession(scored_table(tmp_path, shoes()[:90], TRUE[:90]))
    assert session.typical("sandal")
    assert not session.typical("sandal", blind=True)


def test_typical_rows_and_neighbours_are_of_the_true_class(session):
    assert {TRUE[item["row"]] for item in session.typical("sandal")} == {1}
    assert {TRUE[item["row"]] for item in session.neighbours([0])[0]} == {0}


def test_neighbours_of_wide_features_are_those_of_a_full_search():
    rng = np.random.default_rng(0)
    features = (rng.normal(size=(900, 20)) @ rng.normal(size=(20, 300))).astype(np.float32)
    scored = np.arange(901) != 0
    expected = 1 + cdist(features[:9], features).argsort()[:, 1:7]
    assert list(Neighbours(features, scored).of(range(10)).values()) == expected.tolist()


def test_without_its_cache_a_folder_is_still_reviewed_and_audited(folder):
    shutil.rmtree(folder / "work")
    session = ReviewSession(folder)
    assert "does not learn" in session.notices()[0]
    assert listed(session, view="all", search="shoe-007")[0]["cells"][0] == str(shoes()["a"][7])
    low, high = answer(session, rows(session, view="audit")[:60])["interval"]
    assert low < WRONG.mean() < high


def test_a_folder_of_the_first_version_is_reviewed_even_without_its_input(tmp_path):
    stored = Path(shutil.copytree(ROOT / "tests/stored_results/version-1", tmp_path / "stored"))
    (stored / "digits.csv").unlink()
    session = ReviewSession(stored / "scored")
    assert "content cannot be shown" in session.notices()[0]
    assert (len(rows(session)), len(rows(session, view="audit"))) == (2, 60)
    decide(session, 5, "drop")
    assert rows(ReviewSession(stored / "scored"), view="all", state="drop") == [5]


def test_the_files_that_a_run_was_given_join_the_review_once(folder, tmp_path):
    (path := tmp_path / "d.csv").write_text("id,decision\nshoe-001,drop\n")
    summary = read_summary(folder)
    summary["config"]["decisions"] = [str(path)]
    summary["checksums"] = {"decisions": [file_checksum(path)]}
    (folder / "summary.json").write_text(json.dumps(summary))
    assert changes(folder) == {1: None}
    decide(folder, 1, "keep", overrules=["../d.csv"])
    assert (ReviewSession(folder).status("ann")["step"], changes(folder)) == (2, {})
