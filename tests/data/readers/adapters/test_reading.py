"""Every tool's export of one data set reads as that data set."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import exports
from exports import (
    AS_VOTES,
    LABELS,
    MULTILABEL,
    TAGS,
    TEXTS,
    VOTES,
    Export,
    by_row,
    labels_of,
    lines,
    votes_of,
)
from geld.base.errors import GeldError
from geld.core.targets.tasks import TARGETS
from geld.data.readers.grid import Table
from geld.data.settings import Score
from geld.data.sources.python import from_arrays
from geld.data.sources.tables import from_table
from samples import read


def opened(export, folder):
    return read(export.saved(folder), **export.flags)


def check_features(samples):
    """Nothing that the tool added is a feature, since it could vouch for a label."""
    if samples.kind == "images":
        assert all(Path(ref.path).is_file() for ref in samples.content)
        assert samples.beside.shape[1] == 0
    else:
        assert samples.content.iloc[by_row(samples)].to_numpy().tolist() == [[t] for t in TEXTS]


@pytest.mark.parametrize("tool", exports.WITH_CLASSES)
def test_classes(tmp_path, tool):
    samples = opened(exports.WITH_CLASSES[tool], tmp_path)
    assert (samples.target.task, labels_of(samples)) == ("classification", LABELS)
    check_features(samples)


@pytest.mark.parametrize("tool", exports.WITH_TAGS)
def test_tags(tmp_path, tool):
    samples = opened(exports.WITH_TAGS[tool], tmp_path)
    assert labels_of(samples) == TAGS
    check_features(samples)


@pytest.mark.parametrize("tool", exports.WITH_VOTES)
def test_votes_keep_their_annotators(tmp_path, tool):
    samples = opened(exports.WITH_VOTES[tool], tmp_path)
    assert (samples.target.task, votes_of(samples)) == ("votes", VOTES)
    assert labels_of(samples) == LABELS
    check_features(samples)


@pytest.mark.parametrize("tool", ["label studio", "argilla"])
def test_a_frame_in_memory_reads_as_its_file(tmp_path, tool):
    frame = pd.read_json(exports.WITH_VOTES[tool].saved(tmp_path))
    samples = from_table(Table(frame), Score(input=tmp_path), tmp_path)
    assert votes_of(samples) == VOTES
    check_features(samples)


def test_answers_that_do_not_count_are_reported_and_the_tools_ids_are_kept(tmp_path):
    samples = opened(exports.WITH_CLASSES["label studio"], tmp_path)
    assert samples.warnings == ["1 answers were skipped (was_cancelled), so they are not labels."]
    assert samples.rows["id"].tolist() == [90, 89, 88, 87, 86, 85]


def test_of_several_questions_the_user_chooses_one(tmp_path):
    tasks = json.loads(exports.WITH_CLASSES["label studio"].files["t.json"])
    for row, task in enumerate(tasks):
        stars = {"from_name": "stars", "type": "rating", "value": {"rating": row}}
        task["annotations"][0]["result"].append(stars)
    path = Export({"t.json": json.dumps(tasks)}).saved(tmp_path)
    with pytest.raises(GeldError, match=r"'colour', 'stars'\. Choose one with --label"):
        read(path)
    with pytest.raises(GeldError, match="Did you mean 'stars'"):
        read(path, label="star")
    assert labels_of(read(path, label="Stars", task="regression")) == [0, 1, 2, 3, None, 5]


def test_tags_by_several_annotators_are_scored_by_the_last_answer(tmp_path):
    samples = read(exports.WITH_VOTES["argilla"].saved(tmp_path), **MULTILABEL)
    assert labels_of(samples) == [[*votes.values()][-1:] or None for votes in VOTES]
    assert "4 rows have several answers" in samples.warnings[0]


def test_the_lines_of_one_sample_stay_in_one_fold_if_they_are_not_votes(tmp_path):
    samples = read(exports.WITH_VOTES["turk"].saved(tmp_path), **MULTILABEL)
    assert samples.rows["group"].tolist()[:4] == ["3K0", "3K0", "3K0", "3K1"]


def test_prodigys_answers_about_a_single_label_are_the_classes(tmp_path):
    answers = ["accept", "reject", "reject", "accept", "ignore", "accept"]
    records = [
        {"text": t, "label": "DRY", "answer": a} for t, a in zip(TEXTS, answers, strict=True)
    ]
    samples = opened(Export({"t.jsonl": lines(records)}), tmp_path)
    assert labels_of(samples) == [None if each == "ignore" else each for each in answers]


@pytest.mark.parametrize(
    "export",
    [
        Export({"all.csv": "id,text,label,Comments\n1,x,C##Java,\n2,y,C#,\n3,z,,\n"}, MULTILABEL),
        Export({"t.txt": "__label__C# __label__Java , x\n\ny __label__C#\nz\n"}, MULTILABEL),
    ],
)
def test_an_example_without_tags_has_none(tmp_path, export):
    samples = opened(export, tmp_path)
    assert samples.rows["label"].tolist() == [["C#", "Java"], ["C#"], []]
    assert samples.content["text"].tolist() == ["x", "y", "z"]


@pytest.mark.parametrize(
    "text",
    [
        "label\ttext\n__label__a\tx\n__label__b\ty\n__label__a\tz\n",
        "text,answer,label\nx,Paris,__label__a\ny,accept,__label__b\nz,Rome,__label__a\n",
        "id,text,Comments,label\n1,x,ok,__label__a\n2,y,,__label__b\n3,z,,__label__a\n",
    ],
)
def test_a_plain_table_that_resembles_an_export_stays_plain(tmp_path, text):
    samples = opened(Export({"t.txt": text}), tmp_path)
    assert samples.export is None
    assert samples.rows["label"].tolist() == ["__label__a", "__label__b", "__label__a"]


def test_a_reply_that_is_being_judged_stays_in_the_text():
    chats = [
        [{"role": "user", "parts": [{"text": "Why?"}]}, {"role": "model", "parts": [{"text": t}]}]
        for t in TEXTS
    ]
    samples = from_arrays(chats, ["a", "b"] * 3)
    assert samples.content["text"].tolist() == [f"user: Why?\nmodel: {text}" for text in TEXTS]


def test_a_text_file_in_another_encoding_is_named(tmp_path):
    files = {f"set/{v}/{r}.txt": TEXTS[r].encode("cp1252") for r, v in enumerate("aabbcc")}
    path = Export(files).saved(tmp_path)
    with pytest.raises(GeldError, match=r"a/0\.txt: is not UTF-8 text.*--encoding"):
        read(path)
    check_features(read(path, encoding="cp1252"))


@pytest.mark.parametrize("name", ["no_label", "_unlabeled", "Unlabelled", "not labeled"])
def test_a_folder_of_unlabelled_images_is_no_class(tmp_path, name):
    files = {f"set/{label}/{row}.png": "" for row, label in enumerate(["cat", "dog", name])}
    samples = opened(Export(files), tmp_path)
    assert samples.rows.loc[samples.usable, "label"].tolist() == ["cat", "dog"]
    assert name in samples.warnings[0]


def test_votes_and_voters_must_pair_up(tmp_path):
    path = Export({"t.jsonl": lines([{"x": 1, "label": ["a", "b"], "who": ["kai"]}] * 2)}).saved(
        tmp_path
    )
    with pytest.raises(GeldError, match="row 1 has 2 votes in 'label', but 1 annotators in 'who'"):
        read(path, annotator="who", **AS_VOTES)


def test_places_in_a_list_are_annotators_only_if_gaps_show_it(tmp_path):
    def annotators(*lists):
        path = Export({"t.jsonl": lines({"x": 1, "label": each} for each in lists)}).saved(tmp_path)
        return read(path, **AS_VOTES).detail["annotator"].tolist()

    assert annotators(["a", "b"], ["b", "b"]) == ["(anonymous)"] * 4
    assert annotators(["a", None], ["b", "b"]) == ["0", "0", "1"]


def test_python_takes_records_of_votes_and_choices():
    records = [[{"user": who, "label": vote} for who, vote in own.items()] for own in VOTES]
    for y in (records, VOTES):
        assert votes_of(from_arrays(TEXTS, y, target=TARGETS["votes"])) == VOTES
    choices = [tags and ({"choices": tags} if tags[1:] else tags[0]) for tags in TAGS]
    assert labels_of(from_arrays(TEXTS, choices, target=TARGETS["multilabel"])) == TAGS


@pytest.mark.parametrize("kind", ["List", "Sequence", None])
def test_a_list_of_class_labels_gives_the_tags_their_names(tmp_path, kind):
    feature = {"names": ["oak", "plum"], "_type": "ClassLabel"}
    features = {"label": {"feature": feature, "_type": kind} if kind else [feature]}
    table = pa.table({"x": [1, 2], "label": [[1, 0], [0, 1]]})
    header = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(table.replace_schema_metadata(header), tmp_path / "t.parquet")
    assert (
        read(tmp_path / "t.parquet", **MULTILABEL).rows["label"].tolist() == [["oak", "plum"]] * 2
    )


@pytest.mark.parametrize("key", ["choices", "tags"])
@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_tags_inside_a_record(tmp_path, key, name):
    records = [
        {"note": text, "label": tags and {key: tags}}
        for text, tags in zip(TEXTS, TAGS, strict=True)
    ]
    write = {"t.csv": exports.table, "t.jsonl": lines, "t.parquet": exports.parquet}[name]
    assert labels_of(opened(Export({name: write(records)}, MULTILABEL), tmp_path)) == TAGS


def test_another_record_is_not_taken_for_tags(tmp_path):
    path = Export({"t.csv": 'x,label\n1,oak\n2,"{""mine"": [""oak""]}"\n'}).saved(tmp_path)
    with pytest.raises(GeldError, match="is a record"):
        read(path, **MULTILABEL)


def test_the_parts_of_a_table_are_not_doccanos_members(tmp_path):
    parts = {f"set/{name}.csv": f"id,text,label\n1,{name} one,x\n2,{name} two,y\n" for name in "ab"}
    with pytest.raises(GeldError, match="give the file itself"):
        read(Export(parts).saved(tmp_path))


@pytest.mark.parametrize(
    ("column", "cells"), [("Status", "done Skipped"), ("was_cancelled", "0 1")]
)
def test_a_plain_table_that_marks_skipped_answers_gets_a_warning(tmp_path, column, cells):
    rows = [{"x": 1, column: cell, "label": "a"} for cell in cells.split()]
    (warning,) = opened(Export({"t.csv": exports.table(rows)}), tmp_path).warnings
    assert warning.startswith(f"Column '{column}' has")


@pytest.mark.parametrize("tool", exports.WITH_VOTES)
def test_the_first_lines_of_an_export_may_have_no_answers(tmp_path, tool):
    """A run is planned from those alone."""
    export = exports.WITH_VOTES[tool]
    samples = opened(export, tmp_path)
    if samples.lines is None:
        frame = samples.export.source.frame.iloc[[4]].reset_index(drop=True)
        head = from_table(Table(frame), Score(input=tmp_path, **export.flags), tmp_path)
        assert not head.usable.any()
