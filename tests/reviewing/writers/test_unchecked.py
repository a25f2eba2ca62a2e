"""`geld apply --best-labels` and `--drop-flagged`, which change rows that nobody has checked."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from geld.base.text import as_text
from geld.cli import main
from geld.reviewing.results.opening import read_scores
from geld.reviewing.session.session import ReviewSession
from geld.reviewing.writers.corrected import Options, work_out
from reviews import (
    CLASSES,
    TRUE,
    WRONG,
    applied,
    changes,
    decide,
    scored_table,
    scored_task,
    shoes,
    task_table,
)
from samples import read


def audit(folder, count=100):
    session, rows = ReviewSession(folder), read_scores(folder)["audit_order"].argsort()[:count]
    for row in rows.tolist():
        decide(session, row, "relabel", CLASSES[TRUE[row]])
    return set(rows)


def test_flagged_rows_are_dropped_without_decisions_but_never_against_one(folder, capsys):
    flagged = np.flatnonzero(read_scores(folder)["flagged"]).tolist()
    assert changes(folder, "--drop-flagged") == dict.fromkeys(flagged)
    assert f"dropped unchecked: {len(flagged)}." in capsys.readouterr().out
    decide(folder, 0, "keep")
    decide(folder, 5, "relabel", CLASSES[TRUE[5]])
    decide(folder, 10, "unsure")
    found = changes(folder, "--drop-flagged")
    assert (0 in found, found[5], found[10]) == (False, CLASSES[TRUE[5]], None)


def test_best_labels_learn_from_the_review_and_say_how_many_are_right(folder, capsys):
    checked = audit(folder)
    stubborn = next(row for row in np.flatnonzero(WRONG).tolist() if row not in checked)
    decide(folder, stubborn, "keep")
    found = changes(folder, "--best-labels")
    unchecked = {row: label for row, label in found.items() if row not in checked}
    right = sum(label == CLASSES[TRUE[row]] for row, label in unchecked.items())
    said = re.search(r"changed unchecked: (\d+)\. About (\d+) of", capsys.readouterr().out)
    assert stubborn not in found
    assert right > 0.8 * (WRONG.sum() - WRONG[list(checked)].sum())
    assert int(said[1]) == len(unchecked)
    assert int(said[2]) == pytest.approx(right, rel=0.2)


def test_without_an_audit_no_share_is_claimed_and_unlabelled_rows_are_filled(tmp_path, capsys):
    frame = shoes()
    frame.loc[[1, 2], "label"] = ""
    labels = applied(scored_table(tmp_path, frame), "--best-labels")
    assert [labels["shoe-001"], labels["shoe-002"]] == CLASSES[TRUE[[1, 2]]].tolist()
    said = capsys.readouterr().out
    assert "Unlabelled rows that got a label: 2." in said
    assert "About" not in said


def test_a_folder_without_its_cache_says_that_it_has_not_learnt(folder, capsys):
    decide(folder, 0, "keep")
    shutil.rmtree(folder / "work")
    assert 0 not in changes(folder, "--drop-flagged")
    assert "Score the input again" in capsys.readouterr().err


@pytest.mark.parametrize("task", ["regression", "multilabel", "votes"])
def test_every_task_takes_its_best_labels(tmp_path, task):
    folder, out = scored_task(tmp_path, task), tmp_path / "new.csv"
    assert main(["apply", str(folder), "--best-labels", "--out", str(out)]) == 0
    best = as_text(read_scores(folder)["best_label"]).tolist()
    assert work_out(folder, Options(best_labels=True)).labels().tolist() == best
    written = read(out, **task_table(task)[2]).rows["label"]
    if task == "votes":
        written = pd.read_csv(out)["consensus_label"]
    assert as_text(written).tolist() == best
