"""A tool's export comes back in its own format, and differs only where a label was corrected."""

import csv
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import exports
from exports import LABELS, MULTILABEL, TAGS, TEXTS, VOTES, Export, by_row, labels_of, votes_of
from geld.reviewing.writers import Corrections, write_file
from geld.reviewing.writers.frames import corrected_frame
from samples import encoded, read, write_files

LABELLED = {
    **{f"classes: {tool}": export for tool, export in exports.WITH_CLASSES.items()},
    **{f"tags: {tool}": export for tool, export in exports.WITH_TAGS.items()},
}


def applied(export, folder, labels=None, dropped=()):
    """The input and the output. Rows are counted in the order of `TEXTS`."""
    source = export.saved(folder)
    samples, out = read(source, **export.flags), source.with_name(f"new-{source.name}")
    rows = by_row(samples)
    keep = ~samples.rows.index.isin([rows[row] for row in dropped])
    decided = {rows[row]: label for row, label in (labels or {}).items()}
    write_file(out, source, Corrections(samples, decided, keep))
    return source, out


def leaves(value, path=()):
    """Every single value in a file or folder, by where it stands."""
    if hasattr(value, "is_dir"):
        value = _parsed(value)
    if isinstance(value, dict | list) and value:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {at: leaf for key, each in items for at, leaf in leaves(each, (*path, key)).items()}
    return {path: value}


def _parsed(path):
    if path.is_dir():
        return {each.name: each for each in path.iterdir()}
    if path.suffix in (".parquet", ".png"):
        return path.read_bytes() if path.suffix == ".png" else pq.read_table(path).to_pylist()
    lines = path.read_bytes().decode().splitlines(keepends=True)
    if path.suffix in (".csv", ".tsv"):
        return list(csv.reader(lines, delimiter="," if path.suffix == ".csv" else "\t"))
    if path.suffix == ".json":
        return json.loads("".join(lines))
    return list(map(json.loads, lines)) if path.suffix == ".jsonl" else lines


def differences(source, out):
    """The old and the new value wherever they differ."""
    old, new = leaves(source), leaves(out)
    return [(old.get(at), new.get(at)) for at in old | new if old.get(at) != new.get(at)]


@pytest.mark.parametrize("tool", LABELLED)
def test_without_decisions_the_output_equals_the_input(tmp_path, tool):
    source, out = applied(LABELLED[tool], tmp_path)
    assert leaves(out) == leaves(source)
    if source.suffix not in ("", ".json", ".parquet"):
        assert out.read_bytes() == source.read_bytes()


@pytest.mark.parametrize("tool", exports.WITH_CLASSES)
def test_with_one_decision_only_that_label_differs(tmp_path, tool):
    export = exports.WITH_CLASSES[tool]
    source, out = applied(export, tmp_path, {1: "red"})
    assert labels_of(read(out, **export.flags)) == [LABELS[0], "red", *LABELS[2:]]
    changed = differences(source, out)
    if tool == "text folders":
        assert set(changed) == {(TEXTS[1], None), (None, TEXTS[1])}
    elif tool == "fiftyone":
        assert changed == [(0, 1)]
    elif tool in ("roboflow", "turk buttons"):
        assert len(changed) == 2
        assert changed[0] == changed[1][::-1]
    else:
        ((old, new),) = changed
        marks = ('false,"rosé":false,"white":true', 'true,"rosé":false,"white":false')
        assert new == old.replace(*(marks if tool == "turk form" else ("white", "red")))


@pytest.mark.parametrize("tool", exports.WITH_CLASSES)
def test_a_new_class_a_first_label_and_a_dropped_row(tmp_path, tool):
    export = exports.WITH_CLASSES[tool]
    _, out = applied(export, tmp_path, {2: "orange", 4: "white"}, dropped=[0])
    first = None if tool.startswith("turk") else "white"  # Its assignment is still rejected.
    assert labels_of(read(out, **export.flags)) == ["white", "orange", "red", first, "white"]
    assert not [at for at in leaves(out) if at[-1] in ("0.rf.png", "im.0.png")]


@pytest.mark.parametrize("tool", exports.WITH_TAGS)
def test_tags_are_added_and_removed(tmp_path, tool):
    export = exports.WITH_TAGS[tool]
    _, out = applied(export, tmp_path, {0: "fig; oak", 1: "plum"})
    assert labels_of(read(out, **export.flags)) == [["fig", "oak"], ["plum"], *TAGS[2:]]


@pytest.mark.parametrize("tool", exports.WITH_VOTES)
def test_votes_stay_and_gain_their_consensus(tmp_path, tool):
    export = exports.WITH_VOTES[tool]
    source, out = applied(export, tmp_path, dict.fromkeys(range(6), "orange"))
    assert {old for old, _ in differences(source, out)} == {None}
    assert {new for _, new in differences(source, out)} - {"", "consensus_label"} == {"orange"}
    again = read(out, **export.flags)
    assert (votes_of(again), again.content.shape[1]) == (VOTES, 1)


def test_a_corrected_frame_is_still_the_tools(tmp_path):
    samples = read(exports.WITH_CLASSES["prodigy choice"].saved(tmp_path))
    frame = corrected_frame(Corrections(samples, {4: "rosé"}, np.ones(6, bool)), per_sample=False)
    assert frame.loc[4, ["accept", "answer", "_input_hash"]].tolist() == [["rosé"], "accept", -69]


def test_label_studio_keeps_its_images_addresses_in_another_folder(tmp_path):
    tasks = json.loads(exports.WITH_CLASSES["label studio"].files["t.json"])
    for row, task in enumerate(tasks):
        task["data"] = {"photo": f"/data/upload/3/0a1b2c3d-{row}.png"}
        write_files(tmp_path, {f"photos/{row}.png": encoded(np.zeros((8, 8, 3), np.uint8))})
    source = Export({"t.json": json.dumps(tasks)}).saved(tmp_path)
    out = tmp_path / "elsewhere" / "t.json"
    write_file(out, source, Corrections(read(source), {}, np.ones(6, bool)))
    assert json.loads(out.read_text()) == tasks


def test_a_new_tag_joins_the_names_of_a_list_of_class_labels(tmp_path):
    tags = {"feature": {"names": ["oak", "plum", "lime"], "_type": "ClassLabel"}, "_type": "List"}
    header = {"huggingface": json.dumps({"info": {"features": {"label": tags}}})}
    table = pa.table({"x": [1, 2], "label": [[1, 0], [0]]}).replace_schema_metadata(header)
    pq.write_table(table, source := tmp_path / "t.parquet")
    corrections = Corrections(read(source, **MULTILABEL), {1: "fig; lime"}, np.ones(2, bool))
    write_file(out := tmp_path / "new.parquet", source, corrections)
    assert pq.read_table(out)["label"].to_pylist() == [[1, 0], [3, 2]]
    assert read(out, **MULTILABEL).rows["label"].tolist() == [["oak", "plum"], ["fig", "lime"]]


def test_a_blank_that_means_absent_stays_blank(tmp_path):
    source = Export({"t.csv": "x,t_a,t_b,t_c\n1,1,,\n2,0,1,0\n"}).saved(tmp_path)
    samples = read(source, label="t_*", **MULTILABEL)
    write_file(
        out := tmp_path / "new.csv", source, Corrections(samples, {0: "t_c"}, np.ones(2, bool))
    )
    assert out.read_text() == "x,t_a,t_b,t_c\n1,0,,1\n2,0,1,0\n"
