"""Votes are never changed: the output gains their consensus."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from geld.cli import main
from geld.reviewing.results.opening import read_scores
from geld.reviewing.writers import Corrections, write_file
from geld.reviewing.writers.corrected import Options, work_out
from reviews import decide, scored_table, scored_task, task_table
from samples import read, write_files
from tasks import CLASSES

WIDE = {"task": "votes", "label": "v*"}
LONG = {"task": "votes", "id": "item", "annotator": "who", "label": "vote"}
VOTES = pd.DataFrame({"x": [0.5, 1.5, 2.5], "v1": [1, 2, 1], "v2": [2, 2, 1]})


def written(source, labels, dropped=(), **flags):
    samples, out = read(source, **flags), source.with_name(f"new-{source.name}")
    write_file(out, source, Corrections(samples, labels, ~samples.rows.index.isin(dropped)))
    return out


@pytest.mark.parametrize(
    ("suffix", "save", "load"),
    [
        ("csv", lambda path: VOTES.to_csv(path, index=False), pd.read_csv),
        ("parquet", VOTES.to_parquet, pd.read_parquet),
        ("feather", VOTES.to_feather, pd.read_feather),
        ("xlsx", lambda path: VOTES.to_excel(path, index=False), pd.read_excel),
        ("json", lambda path: VOTES.to_json(path, orient="records"), pd.read_json),
    ],
)
def test_a_wide_table_gains_one_column(tmp_path, suffix, save, load):
    save(source := tmp_path / f"t.{suffix}")
    after = load(written(source, {0: "3", 1: "2", 2: "1"}, [1], **WIDE))
    expected = VOTES.assign(consensus_label=[3, 2, 1]).drop(1).reset_index(drop=True)
    pd.testing.assert_frame_equal(after, expected)


def test_a_new_class_among_numbers_makes_the_column_text(tmp_path):
    VOTES.to_parquet(source := tmp_path / "t.parquet")
    after = pd.read_parquet(written(source, {0: "other", 1: "2", 2: "1"}, **WIDE))
    assert after["consensus_label"].tolist() == ["other", "2", "1"]


def test_each_line_of_a_sample_gets_its_label_or_is_dropped(tmp_path):
    lines = "item,who,vote,x p,ann,a,1 q,ann,b,2 p,bob,b,1 r,bob,a,3 q,bob,b,2 s,cy,,4"
    source = write_files(tmp_path, {"t.csv": lines.replace(" ", "\n")}) / "t.csv"
    after = written(source, {0: "c", 1: "b", 2: "a"}, [1], **LONG).read_text()
    expected = "item,who,vote,x,consensus_label p,ann,a,1,c p,bob,b,1,c r,bob,a,3,a s,cy,,4,"
    assert after.split() == expected.split()


def test_an_archive_gains_an_array(tmp_path):
    votes = np.array([[1, np.nan], [1, 1], [0, 0]])
    np.savez(source := tmp_path / "t.npz", X=np.eye(3, 4), y=votes)
    after = np.load(written(source, {0: "0", 1: "1", 2: "0"}, [2], task="votes"))
    np.testing.assert_array_equal(after["y"], votes[:2])
    assert after["consensus_label"].tolist() == [0, 1]


def apply(folder, name, *flags):
    assert main(["apply", str(folder), "--out", str(folder.parent / name), *flags]) == 0
    return folder.parent / name


def test_the_consensus_is_the_persons_answer_where_there_is_one(tmp_path, capsys):
    folder = scored_task(tmp_path, "votes")
    scores, (frame, true, flags) = read_scores(folder), task_table("votes")
    untouched = pd.read_csv(apply(folder, "first.csv"))
    assert untouched["consensus_label"].tolist() == scores["consensus_label"].tolist()
    overruled = scores.index[scores["consensus_label"] != scores["label"]][0]
    decide(folder, int(overruled), "keep")
    decide(folder, int(overruled) + 1, "relabel", "other", added=True)
    after = pd.read_csv(apply(folder, "second.csv"))
    pd.testing.assert_frame_equal(after.iloc[:, :-1], pd.read_csv(tmp_path / "out.csv"))
    wanted = [scores["label"][overruled], "other"]
    assert after["consensus_label"][overruled : overruled + 2].tolist() == wanted
    assert (after["consensus_label"] == CLASSES[true]).mean() > 0.9

    scored_table(tmp_path, after, true, **flags)
    assert read(tmp_path / "out.csv", id="name", **flags).cells.shape[1] == 3
    again = pd.read_csv(apply(folder, "third.csv"))
    assert list(again.columns) == [*frame.columns, "consensus_label"]
    assert again["consensus_label"][overruled : overruled + 2].tolist() == wanted
    assert "which the output replaces" in capsys.readouterr().err


def test_per_sample_has_a_line_for_each_sample_and_no_votes(tmp_path, capsys):
    wide, true, _ = task_table("votes")
    features = [name for name in wide if not name.startswith("vote_")]
    long = wide.melt(features, var_name="who", value_name="label").dropna().sort_values("name")
    long["seconds"] = np.arange(len(long))
    folder = scored_table(tmp_path, long, true, task="votes", annotator="who")
    decide(folder, 0, "relabel", "=other", added=True)
    decide(folder, 1, "drop")
    after = pd.read_csv(apply(folder, "new.csv", "--per-sample"))
    pd.testing.assert_frame_equal(after[features], wide[features].drop(1).reset_index(drop=True))
    assert list(after.columns) == [*features, "consensus_label"]
    labels = after["consensus_label"].tolist()
    assert labels[0] == "=other"
    lines = apply(folder, "new.jsonl", "--per-sample").read_text().splitlines()
    assert [json.loads(line)["consensus_label"] for line in lines] == labels
    assert pd.read_parquet(apply(folder, "new.parquet", "--per-sample")).shape == after.shape
    sheet = openpyxl.load_workbook(apply(folder, "new.xlsx", "--per-sample")).active
    assert sheet.cell(2, after.shape[1]).data_type == "s"
    assert len(work_out(folder, Options()).frame()) == (long["name"] != "row-001").sum()
    assert main(["apply", str(folder), "--per-sample", "--out", str(tmp_path / "new.npz")]) == 1
    assert "must end in one of" in capsys.readouterr().err
