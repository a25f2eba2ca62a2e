"""Decisions and the audit outlive ordinary edits of the input."""

import json
import os
import shutil
import stat

import numpy as np
import pandas as pd
import pytest

from geld.base.errors import GeldError
from geld.cli import main
from geld.reviewing.results.folder import read_summary
from geld.reviewing.results.opening import Results, read_scores
from geld.reviewing.session.session import ReviewSession
from reviews import (
    CLASSES,
    TRUE,
    WRONG,
    changes,
    decide,
    report,
    scored,
    scored_table,
    scored_task,
    shoes,
    task_table,
)
from samples import blobs, coloured_images, encoded, write_files

SHUFFLED = np.random.default_rng(0).permutation(300)


def deliver(tmp_path, frame, **flags):
    """Scores a frame whose index has each row's number among the shoes."""
    return scored_table(tmp_path, frame, TRUE[frame.index % 300], **flags)


def verified(folder, frame):
    return sorted(frame.index[read_scores(folder)["verified"]])


def audited(folder, frame, count=100):
    """The shoes' numbers, in the order of the audit."""
    return frame.index[read_scores(folder)["audit_order"].to_numpy().argsort()[:count]].tolist()


def answers(folder, rows, name="d.csv"):
    """A copy of scores.csv with the true labels of these rows of the shoes."""
    sheet = pd.read_csv(folder / "scores.csv", dtype=str, keep_default_na=False)
    sheet.assign(new_label=CLASSES[TRUE]).iloc[rows].to_csv(folder.parent / name, index=False)
    return folder.parent / name


def apply_and_read(folder, *flags):
    assert main(["apply", str(folder), "--out", str(folder.parent / "new.csv"), *flags]) == 0
    frame = pd.read_csv(folder.parent / "new.csv")
    return frame.set_axis(frame["name"].str[5:].astype(int).to_numpy())


EDITS = {
    "a new column": lambda frame: frame.assign(extra=frame.index % 7),
    "a removed column": lambda frame: frame.drop(columns="c"),
    "a rewritten column": lambda frame: frame.assign(stamp="Tuesday").iloc[SHUFFLED],
    "other orders": lambda frame: frame.iloc[SHUFFLED, ::-1],
    "an index": lambda frame: frame.iloc[SHUFFLED].assign(index=range(300)),
    "headings in capitals": lambda frame: frame.rename(columns=str.upper),
    "other spellings": lambda frame: frame.assign(
        **{name: frame[name].map("{:.5f}".format).str.replace(".", ",") for name in "abcdef"}
    ),
}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_keeps_the_rows_keeps_the_review(tmp_path, edit, named):
    frame, flags = shoes().assign(stamp="Monday", index=range(300)), {}
    if not named:
        frame, flags = frame.drop(columns="name"), {"id": None}
    order = audited(folder := deliver(tmp_path, frame, **flags), frame)
    handed = answers(folder, order)
    edited = EDITS[edit](frame)
    deliver(tmp_path, edited, decisions=[handed], **flags)
    summary = read_summary(folder)
    assert (verified(folder, edited), audited(folder, edited)) == (sorted(order), order)
    assert summary["audited"] == 100
    assert summary["noise_rate_interval"][0] < WRONG.mean() < summary["noise_rate_interval"][1]
    assert [summary["changes"][key] for key in ("new", "gone", "relabelled")] == [0, 0, 0]


def test_other_data_with_the_same_ids_and_labels_inherits_nothing(tmp_path):
    decide(folder := deliver(tmp_path, shoes().assign(site="a")), 0, "drop")
    other = shoes().assign(site="a", **{name: shoes()[name] + 1 for name in "abcdef"})
    assert verified(deliver(tmp_path, other), other) == []
    assert "changed or gone: 1." in read_summary(folder)["warnings"][-1]
    assert verified(deliver(tmp_path, back := shoes()[::-1]), back) == [0]


def test_new_rows_join_the_audit_in_proportion_and_the_changes_are_counted(tmp_path):
    order = audited(folder := deliver(tmp_path, shoes()), shoes(), 300)
    before, handed = read_scores(folder), answers(folder, order[:100])
    assert read_summary(folder)["changes"] is None
    new = shoes()[:30].set_axis(range(300, 330))
    new = new.assign(name=[f"shoe-{row}" for row in new.index], f=9.0)
    frame = pd.concat([shoes().drop(order[:3]), new])
    spoilt = next(row for row in order[200:] if not WRONG[row] and not before["flagged"][row])
    frame.loc[spoilt, "label"] = CLASSES[(TRUE[spoilt] + 1) % 3]
    deliver(tmp_path, frame, decisions=[handed])
    now, summary = audited(folder, frame, 327), read_summary(folder)
    assert [row for row in now if row < 300] == order[3:]
    assert sum(row >= 300 for row in now[:109]) == 10
    assert (summary["verified"], summary["audited"]) == (97, 97)
    assert "changed or gone, and are not used" in summary["warnings"][-1]
    found = {name: set(frame.index[rows]) for name, rows in Results.open(folder).changes.items()}
    assert (found["new"], found["relabelled"]) == (set(new.index), {spoilt})
    assert found["newly_flagged"] >= {spoilt, *new.index[WRONG[:30]]}
    assert not found["newly_flagged"] & set(before.index[before["flagged"]])
    assert summary["changes"] == {"gone": 3} | {name: len(rows) for name, rows in found.items()}


def test_the_audit_of_a_corrected_file_speaks_of_the_errors_that_are_left(tmp_path):
    order = audited(folder := deliver(tmp_path, shoes()), shoes())
    frame = apply_and_read(folder, str(answers(folder, order)))
    deliver(tmp_path, frame)
    scores, summary = read_scores(folder), read_summary(folder)
    left = frame["label"].to_numpy() != CLASSES[TRUE]
    low, high = summary["noise_rate_interval"]
    assert (audited(folder, frame), summary["audited"]) == (order, 100)
    assert 0.05 < low <= left.mean() <= high
    assert scores["flagged"][left].mean() > 0.9
    assert (summary["flagged"], summary["corrected"]) == (scores["flagged"].sum(), 0)
    assert not scores["flagged"][order].any()
    session = ReviewSession(folder)
    session.learn()
    session.learning.wait()
    assert session.status("ann")["interval"] == pytest.approx([low, high])
    assert session.status("ann")["recent"]["checked"] == 0
    shutil.rmtree(folder / "work")
    assert ReviewSession(folder).status("ann")["interval"] == [low, high]


def test_labels_that_changed_unchecked_widen_the_interval(tmp_path):
    order = audited(folder := deliver(tmp_path, shoes()), shoes())
    deliver(tmp_path, shoes().assign(label=CLASSES[TRUE]), decisions=[answers(folder, order)])
    summary = read_summary(folder)
    assert (summary["audited"], summary["noise_rate_interval"][0]) == (100, 0)
    assert summary["noise_rate"] < 0.03
    assert "widens its interval" in " ".join(summary["warnings"])


def test_a_label_that_changed_elsewhere_needs_a_new_look_but_a_drop_holds(tmp_path):
    session = ReviewSession(folder := deliver(tmp_path, shoes()))
    for row, action in [(1, "drop"), (1, "keep"), (2, "drop")]:
        decide(session, row, action)
    frame = shoes()
    frame.loc[[1, 2], "label"] = CLASSES[(TRUE[[1, 2]] + 1) % 3]
    assert verified(deliver(tmp_path, frame), frame) == [2]
    assert "changed or gone: 1." in read_summary(folder)["warnings"][-1]


def test_a_late_answer_disputes_a_correction_that_has_been_applied(tmp_path):
    folder = deliver(tmp_path, shoes())
    run = read_summary(folder)["run_id"]
    late = write_files(tmp_path, {"late.csv": f"id,decision,run\nshoe-000,keep,{run}\n"})
    decide(folder, 0, "relabel", CLASSES[TRUE[0]])
    frame = apply_and_read(folder)
    with pytest.raises(GeldError, match="the decisions conflict: 'shoe-000'"):
        deliver(tmp_path, frame, decisions=[late / "late.csv"])


def test_equal_rows_keep_their_own_decisions_when_one_is_dropped(tmp_path):
    frame = shoes()
    frame.loc[[8, 9], [*"abcdef", "label"]] = frame.loc[7, [*"abcdef", "label"]].to_numpy()
    frame = frame.drop(columns="name")
    decide(folder := deliver(tmp_path, frame, id=None), 7, "drop")
    decide(folder, 9, "keep")
    assert verified(deliver(tmp_path, frame.drop(7), id=None), frame.drop(7)) == [9]


def test_an_ignored_column_tells_equal_rows_apart(tmp_path):
    frame = shoes().assign(**{name: shoes()[name] > 0 for name in "abcdef"})
    decide(deliver(tmp_path, frame, id=None, ignore=["name"]), 7, "drop")
    frame = frame.iloc[SHUFFLED]
    assert verified(deliver(tmp_path, frame, id=None, ignore=["name"]), frame) == [7]


def test_another_column_of_labels_is_another_question(tmp_path):
    frame = shoes().assign(second=np.roll(shoes()["label"], 1))
    same = int(frame.index[frame["second"] == frame["label"]][0])
    decide(deliver(tmp_path, frame), same, "keep")
    assert verified(deliver(tmp_path, frame, label="second"), frame) == []


def test_images_are_known_again_in_the_folders_that_they_were_moved_to(tmp_path):
    true = np.arange(30) // 10
    images = coloured_images(true, side=16)
    files = {f"{true[n]}/{n:02}.png": encoded(images[n]) for n in range(30)}
    folder = scored(write_files(tmp_path / "photos", files), tmp_path / "out", true)
    decide(folder, 0, "relabel", "2")
    decide(folder, 1, "drop")
    assert main(["apply", str(folder), "--out", str(tmp_path / "new")]) == 0
    shutil.rmtree(tmp_path / "photos")
    scores = read_scores(scored(tmp_path / "new", folder, np.repeat([0, 1, 2], [8, 10, 11])))
    assert scores["id"][scores["verified"]].tolist() == ["2/00.png"]


@pytest.mark.parametrize("width", [6, 385])
def test_vectors_are_known_again(tmp_path, width):
    X, y = blobs(60, width=width)
    np.savez(source := tmp_path / "t.npz", X=X, y=y)
    decide(folder := scored(source, tmp_path / "out", y), 3, "keep")
    np.savez(source, X=X[:1:-1], y=y[:1:-1])
    assert np.flatnonzero(read_scores(scored(source, folder, y[:1:-1]))["verified"]) == [56]


def test_a_file_is_stored_once_and_a_later_version_changes_only_what_it_changes(tmp_path, capsys):
    folder, path = deliver(tmp_path, shoes()), tmp_path / "d.csv"
    first = "id,decision\nshoe-001,drop\nshoe-002,drop\nshoe-003,drop\nno-such-shoe,drop\n"
    path.write_text(first)
    assert changes(folder, path) == changes(folder) == dict.fromkeys([1, 2, 3])
    assert "not in the scores, and not used: 'no-such-shoe'" in capsys.readouterr().err
    decide(folder, 1, "keep", overrules=["../d.csv"])
    path.write_text("id,decision\nshoe-001,drop\nshoe-002,keep\n")
    assert changes(folder, path) == {3: None}
    assert "had earlier and no longer has: 1." in capsys.readouterr().err
    path.write_text(first)
    assert changes(folder, path) == {2: None, 3: None}


def test_a_file_that_was_loaded_and_undone_counts_again_when_it_is_handed_in(tmp_path):
    session = ReviewSession(folder := deliver(tmp_path, shoes()))
    (path := tmp_path / "d.csv").write_text("id,decision\nshoe-001,drop\n")
    session.journal.load("ann", path, "d.csv")
    session.journal.undo("ann")
    assert changes(folder) is None
    assert changes(folder, path) == changes(folder) == {1: None}


@pytest.mark.parametrize(
    ("task", "label"), [("classification", "boot"), ("multilabel", "calm; new")]
)
def test_a_new_class_or_tag_is_in_the_scores(tmp_path, task, label):
    def score():
        return scored_task(tmp_path, task) if task == "multilabel" else deliver(tmp_path, numbered)

    numbered = shoes().assign(label=TRUE)
    decide(score(), 0, "relabel", label, added=True)
    line = pd.read_csv(score() / "scores.csv", dtype=str).iloc[0]
    assert line[["verified", "flagged", "suggested_label"]].tolist() == ["True", "True", label]
    assert line.get("best_label", label) == label


def test_corrected_tags_are_no_longer_called_missing(tmp_path):
    folder, (_, true, flags) = scored_task(tmp_path, "multilabel"), task_table("multilabel")
    scores = read_scores(folder)
    row = int(scores["missing_tags"].map(len).argmax())
    decide(folder, row, "relabel", "; ".join(scores["suggested_label"][row]))
    assert main(["apply", str(folder), "--out", str(tmp_path / "new.csv")]) == 0
    frame = pd.read_csv(tmp_path / "new.csv", dtype=str, keep_default_na=False)
    after = read_scores(scored_table(tmp_path, frame, true, **flags)).iloc[row]
    assert (after["verified"], after["flagged"], len(after["missing_tags"])) == (True, False, 0)


def results_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "work" not in path.parts)
    return {path: path.read_bytes() for path in files}


def test_a_run_that_fails_changes_nothing(tmp_path, monkeypatch):
    decide(folder := deliver(tmp_path, shoes()), 0, "drop")
    before, handed = results_in(folder), answers(folder, [1, 2])
    monkeypatch.setattr("geld.reviewing.results.scoring.write_summary", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        deliver(tmp_path, shoes()[::-1], decisions=[handed])
    assert results_in(folder) == before


def test_an_ignored_column_is_in_nothing_that_is_made_to_be_sent(tmp_path):
    frame = shoes().assign(ssn=[f"SECRET-{row}" for row in range(300)], old_label="sneaker")
    folder = deliver(tmp_path, frame, ignore=["ssn", "old_label"])
    sent = [report(folder), *(folder / "report_pages").iterdir()]
    for tool, name in (("label-studio", "tasks.json"), ("fiftyone", "queue")):
        assert main(["export", str(folder), "--to", tool, "--out", str(tmp_path / name)]) == 0
    sent += [tmp_path / "tasks.json", *(tmp_path / "queue").rglob("*.*")]
    assert not [path for path in sent if b"SECRET" in path.read_bytes()]
    tasks = json.loads((tmp_path / "tasks.json").read_bytes())
    checks = [task["data"]["geld_check"] for task in tasks]
    other = deliver(tmp_path, frame.assign(ssn="x"), out="other", ignore=["ssn", "old_label"])
    assert set(checks) <= set(Results.open(other).catalogue.checks(range(300)))
    sheet = pd.read_csv(folder / "scores.csv", dtype=str, keep_default_na=False)
    sheet[:1].assign(decision="relabel").to_csv(tmp_path / "d.csv", index=False)
    assert changes(folder, tmp_path / "d.csv") == {0: "ankle boot"}


@pytest.mark.parametrize(
    ("mode", "folder_mode", "expected"),
    [(0o600, 0o755, 0o600), (0o640, 0o755, 0o640), (0o644, 0o700, 0o600), (0o444, 0o755, 0o644)],
)
def test_results_are_no_more_readable_than_their_input(tmp_path, mode, folder_mode, expected):
    usual = os.umask(0o022)
    try:
        (tmp_path / "in").mkdir(folder_mode)
        shoes().to_csv(source := tmp_path / "in" / "t.csv", index=False)
        source.chmod(mode)
        decide(folder := scored(source, tmp_path / "out", TRUE, id="name"), 0, "drop")
        assert main(["apply", str(folder), "--out", str(tmp_path / "new.csv")]) == 0
        assert main(["export", str(folder), "--to=label-studio", f"--out={tmp_path}/t.json"]) == 0
        made = [*results_in(folder), tmp_path / "new.csv", tmp_path / "t.json"]
        assert {stat.S_IMODE(path.stat().st_mode) for path in made} == {expected}
        assert (folder / "work").stat().st_mode & 0o644 == expected
    finally:
        assert os.umask(usual) == 0o022
