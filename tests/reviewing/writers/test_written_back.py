"""Corrected numbers and tags are written as the file writes its own."""

import json
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.reviewing.writers import Corrections, write_file, write_tree
from samples import read, write_files

NUMBERS, TAGS = {"task": "regression"}, {"task": "multilabel"}
MARKS = TAGS | {"label": "t_*"}


def corrected(source, labels, dropped=(), **flags):
    """The new file, which must read as the decided labels and otherwise as before."""
    samples, out = read(source, **flags), source.with_name(f"new-{source.name}")
    keep = ~samples.rows.index.isin(dropped)
    write_file(out, source, Corrections(samples, labels, keep, flags.get("missing_label", ())))
    expected = [labels.get(row, old) for row, old in enumerate(as_text(samples.rows["label"]))]
    assert as_text(read(out, **flags).rows["label"]).tolist() == np.array(expected)[keep].tolist()
    return out


def text_file(folder, text, name="t.csv"):
    return write_files(folder, {name: text}) / name


@pytest.mark.parametrize(
    ("flags", "cells", "label", "expected"),
    [
        (NUMBERS, ["1", "2", "3"], "3.5", "3.5"),
        (NUMBERS, ["1,5", "2,25", "3"], "-0.125", "-0,125"),
        (NUMBERS, ["1,50 kg", "2,25 kg", "3,00 kg"], "7", "7,00 kg"),
        (NUMBERS, ["$1,200.50", "$2.25", "($3.00)"], "-12345.5", "-$12,345.50"),
        (NUMBERS, ["n/a", "1.200,5 €", "2,25 €"], "4000", "4.000 €"),
        (NUMBERS, ["5%", "7.5%", "1e2%"], "1e-07", "0.0000001%"),
        (TAGS, ["c|a", "a", "b", "c"], "a; b; c", "c|a|b"),
        (TAGS, ["a", "a, b c", "b c"], "b c; new", "b c, new"),
        (TAGS, ["a", "a b", "b", "b a"], "[]", ""),
        (TAGS | {"missing_label": [""]}, ["a", "a b", "b", "b a", ""], "[]", "[]"),
        (TAGS, ["a", "b", "c"], "a; b", "a|b"),
        (TAGS, ["['a']", "['a', 'b']", "[]"], "b; it's", "['b', \"it's\"]"),
        (TAGS, ['["a"]', '["a","b"]', '["b"]'], '["a", "x;y"]', '["a","x;y"]'),
        (TAGS, ["['a']", "['a' 'b']", "['b']"], "a; c", "['a' 'c']"),
        (TAGS, ["{a}", "{a,b}", "{b}"], "[]", "{}"),
        (TAGS, ["[3]", "[3 12]", "[12]"], "3; 7", "[3 7]"),
        (TAGS, ["[0, 1, 0]", "[1, 1, 0]", "[0, 0, 1]"], "0; 2", "[1, 0, 1]"),
    ],
)
def test_a_cell_of_text_is_written_like_the_others(tmp_path, flags, cells, label, expected):
    pd.DataFrame({"x": range(len(cells)), "label": cells}).to_csv(tmp_path / "t.csv", index=False)
    out = corrected(tmp_path / "t.csv", {0: label}, **flags)
    after = pd.read_csv(out, dtype=str, keep_default_na=False)["label"].tolist()
    assert after == [expected, *cells[1:]]


@pytest.mark.parametrize(
    ("flags", "before", "labels", "after"),
    [
        (MARKS, "x,t_a,t_b 1,1,0 2,0,1", {0: "t_b"}, "x,t_a,t_b 1,0,1 2,0,1"),
        (MARKS, "x,t_a,t_b 1,x, 2,x,", {0: "t_b"}, "x,t_a,t_b 1,,x 2,x,"),
        (MARKS, "x,t_a,t_b 1,, 2,Yes,No", {0: "t_b"}, "x,t_a,t_b 1,No,Yes 2,Yes,No"),
        (MARKS, "x,t_a,t_b 1,T,F 2,F,T", {0: "t_a; t_c"}, "x,t_a,t_b,t_c 1,T,F,T 2,F,T,F"),
        (MARKS, "x,t_a\t,t_b 1,1,0 2,0,1", {0: "t_b"}, "x,t_a ,t_b 1,0,1 2,0,1"),
    ],
)
def test_columns_of_marks_keep_their_signs(tmp_path, flags, before, labels, after):
    source = text_file(tmp_path, before.replace(" ", "\n"))
    assert corrected(source, labels, **flags).read_text().split() == after.split()


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
@pytest.mark.parametrize(
    ("flags", "cells", "kind", "label", "new", "new_kind"),
    [
        (NUMBERS, [1, 2, None], pa.int8(), "7", 7, None),
        (NUMBERS, [1, 2, 3], pa.int8(), "700", 700, pa.int64()),
        (NUMBERS, [1, 2, 3], pa.int32(), "3.5", 3.5, pa.float64()),
        (NUMBERS, [0.25, 2, 3], pa.float32(), "3.5", 3.5, None),
        (NUMBERS, [Decimal(n) for n in "123"], pa.decimal128(5, 2), "3.5", Decimal("3.5"), None),
        (TAGS, [["b"], [], None], pa.list_(pa.string()), "a; b", ["b", "a"], None),
        (TAGS, [[4], [4, 9], [2]], pa.list_(pa.int16()), "4; 7", [4, 7], None),
        (TAGS, [[4], [4, 9], [2]], pa.list_(pa.int16()), "4; x", ["4", "x"], pa.list_(pa.string())),
        (TAGS, [[1, 0], [1, 1], [0, 0]], pa.list_(pa.int8(), 2), "1", [0, 1], None),
    ],
)
def test_a_column_keeps_its_type_if_it_can(
    tmp_path, suffix, flags, cells, kind, label, new, new_kind
):
    table, source = (
        pa.table({"x": [1, 2, 3], "label": pa.array(cells, kind)}),
        tmp_path / f"t.{suffix}",
    )
    if suffix == "parquet":
        pq.write_table(table, source)
    else:
        with pa.ipc.new_file(source, table.schema) as writer:
            writer.write_table(table)
    out = corrected(source, {0: label}, **flags)
    after = pq.read_table(out) if suffix == "parquet" else pa.ipc.open_file(out).read_all()
    assert (after["label"][0].as_py(), after["label"].type) == (new, new_kind or kind)


def test_a_new_tag_gets_a_column_like_the_others(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 3], "t_a": [True, False, True], "t_b": [False] * 3})
    frame.to_parquet(tmp_path / "t.parquet")
    out = corrected(tmp_path / "t.parquet", {0: "t_b; t_c"}, [1], **MARKS)
    assert pd.read_parquet(out).to_numpy().tolist() == [
        [1, False, True, True],
        [3, True, False, False],
    ]


@pytest.mark.parametrize(
    ("flags", "records", "label", "expected"),
    [
        (NUMBERS, [{"label": 1}, {"label": 2}], "3.5", {"label": 3.5}),
        (TAGS, [{"label": ["a"]}, {"label": ["b", "a"]}], "[]", {"label": []}),
        (MARKS, [{"t_a": True}, {"t_b": True}], "t_b", {"t_a": None, "t_b": True}),
    ],
)
def test_records_keep_their_types(tmp_path, flags, records, label, expected):
    source = text_file(tmp_path, json.dumps([each | {"x": 0} for each in records]), "t.json")
    after = json.loads(corrected(source, {0: label}, **flags).read_text())
    assert after == [each | {"x": 0} for each in (expected, records[1])]


@pytest.mark.parametrize(
    ("flags", "rows", "label", "expected"),
    [
        (NUMBERS, [["label"], [1], [2]], "3.5", (3.5,)),
        (TAGS, [["label"], ["a"], ["a;b"]], "=1+1; a", ("a;=1+1",)),
        (MARKS, [["t_a", "t_b"], [1, 0], [0, 1]], "t_b; t_c", (0, 1, 1)),
    ],
)
def test_a_sheet_keeps_its_types(tmp_path, flags, rows, label, expected):
    book = openpyxl.Workbook()
    for number, row in enumerate(rows):
        book.active.append([*row, number or "x"])
    book.save(tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(corrected(tmp_path / "t.xlsx", {0: label}, **flags)).active
    assert (
        tuple(cell for at, cell in enumerate(list(sheet.values)[1]) if at != len(rows[0]))
        == expected
    )


ARFF = "@relation r\n@attribute x real\n@attribute t_a {0,1}\n@attribute t_b {0,1}\n"
ARFF += "@attribute label integer\n@data\n1.5,1,0,4\n2.5,0,1,5\n"


def test_arff_declares_what_its_corrected_cells_are(tmp_path):
    source = text_file(tmp_path, ARFF, "t.arff")
    expected = ARFF.replace("integer", "numeric").replace("1,0,4", "1,0,3.5")
    assert corrected(source, {0: "3.5"}, **NUMBERS).read_text() == expected
    assert corrected(source, {0: "t_b"}, **MARKS).read_text() == ARFF.replace("1,0,4", "0,1,4")
    assert "@attribute t_c {1,0}\n@data" in corrected(source, {0: "t_c"}, **MARKS).read_text()


@pytest.mark.parametrize(
    ("flags", "labels", "label", "new", "kind"),
    [
        (NUMBERS, np.array([1, 2, 3], "int16"), "3.5", 3.5, "float64"),
        (NUMBERS, np.array([1, 2, 3], "float32"), "0.1", np.float32(0.1), "float32"),
        (TAGS, np.array([[1, 0], [1, 1], [0, 0]], bool), "1", [False, True], "bool"),
        (TAGS, np.array(["a|b", "a", "b"]), "a; long", "a|long", "<U6"),
        ({}, np.eye(3, dtype="uint8"), "2", [0, 0, 1], "uint8"),
    ],
)
def test_an_array_keeps_its_type_if_it_can(tmp_path, flags, labels, label, new, kind):
    np.savez(tmp_path / "t.npz", X=np.eye(3, 4), y=labels)
    after = np.load(corrected(tmp_path / "t.npz", {0: label}, **flags))["y"]
    np.testing.assert_array_equal(after, np.array([new, *labels[1:]], kind), strict=True)


def test_the_metadata_of_images_takes_a_new_tag_in_each_part(tmp_path):
    table = "file_name,t_a,t_b\na.png,1,0\n"
    files = {
        f"{split}/{name}": text
        for split in ("test", "train")
        for name, text in (("metadata.csv", table), ("a.png", ""))
    }
    out = corrected(write_files(tmp_path / "set", files), {1: "t_c"}, **MARKS)
    assert (out / "test/metadata.csv").read_text() == "file_name,t_a,t_b,t_c\na.png,1,0,0\n"


def test_a_batch_that_came_without_labels_gets_their_column_or_their_folders(tmp_path):
    source = text_file(tmp_path, "x,y\n1,0\n2,0\n")
    out = corrected(source, {1: "2.5"}, reference=source, **NUMBERS)
    assert out.read_text() == "x,y,label\n1,0,\n2,0,2.5\n"
    source = write_files(tmp_path / "set", {"1.png": ""})
    samples = read(source, reference=source)
    write_tree(tmp_path / "new", source, Corrections(samples, {0: "cat"}, np.ones(1, bool)))
    assert (tmp_path / "new/cat/1.png").is_file()


def test_a_folder_is_named_like_the_others(tmp_path):
    source = write_files(tmp_path / "set", dict.fromkeys(["a/1.png", "a,b/2.png", "b/3.png"], ""))
    samples = read(source, **TAGS)
    row = samples.rows["id"].tolist().index("a/1.png")
    write_tree(tmp_path / "new", source, Corrections(samples, {row: "a; b"}, samples.usable))
    assert (tmp_path / "new/a,b/1.png").is_file()


@pytest.mark.parametrize(
    ("name", "text", "flags", "label", "message"),
    [
        ("t.csv", "x,label\n1,a b\n2,a\n3,b\n", TAGS, "two words", "cannot be told apart"),
        ("t.csv", "x,label\n1,[0 1]\n2,[1 1]\n", TAGS, "new", "no place for the tag 'new'"),
        ("t.csv", "x,t_a,t_b\n1,0,1\n2,1,1\n", MARKS, "x", "column 'x', and that name is taken"),
    ],
)
def test_a_tag_that_the_file_cannot_hold_is_refused(tmp_path, name, text, flags, label, message):
    with pytest.raises(GeldError, match=message):
        corrected(text_file(tmp_path, text, name), {0: label}, **flags)
    assert [path.name for path in tmp_path.iterdir()] == [name]
