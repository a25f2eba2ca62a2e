"""`geld apply`, on results that are made in process."""

import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

from geld.base.text import as_text
from geld.cli import main
from geld.data.input_files import content_checksum
from geld.data.settings import Score
from geld.reviewing.decisions.spreadsheet import write_scores_csv
from geld.reviewing.results.folder import write_summary
from samples import coloured_images, encoded, read, write_files

TABLE = """id;note;kind
007;"a;b";01
7;=1+1;01
12345678901234567;-2.5;-x
1-2;'quoted;2
@home;;
"""


class Review:
    """A results folder in which the last class is suggested for every row."""

    def __init__(self, source, capsys, **flags):
        self.folder, self.capsys = source.parent / "out", capsys
        samples = read(source, **flags)
        classes = sorted(set(as_text(samples.rows["label"])) - {""})
        scores = samples.rows[["id", "label", "note"]].assign(suggested_label=classes[-1])
        scores["audit_order"] = 1 + scores.index
        write_scores_csv(self.folder / "scores.csv", scores, samples, "r1")
        scores.to_parquet(self.folder / "scores.parquet")
        summary = {"format": "summary", "version": 1, "classes": classes, "run_id": "r1"}
        summary["columns"] = [{"name": name, "use": use} for name, use in samples.roles.items()]
        summary["config"] = Score(input=source, **flags).model_dump(mode="json")
        summary["input"] = {"kind": samples.kind, "sha256": content_checksum(source)}
        write_summary(self.folder / "summary.json", summary)

    def apply(self, *texts, out="new.csv", flag=None):
        """The path that was written, or the one line of the refusal."""
        files = {f"reviewer-{number}.csv": text for number, text in enumerate(texts)}
        paths = [str(write_files(self.folder, files) / name) for name in files]
        paths += [flag] if flag else []
        target = self.folder.parent / out
        if main(["apply", str(self.folder), *paths, "--out", str(target)]) == 0:
            return target
        (line,) = self.capsys.readouterr().err.splitlines()
        return line


@pytest.fixture
def review(tmp_path, capsys):
    return Review(write_files(tmp_path, {"t.csv": TABLE}) / "t.csv", capsys, label="kind", id="id")


def test_scores_csv_carries_the_inputs_columns_and_no_live_formula(review):
    sheet = pd.read_csv(review.folder / "scores.csv", dtype=str, keep_default_na=False)
    assert list(sheet.columns[-6:]) == ["decision", "new_label", "row", "run", "input_note", "kind"]
    assert sheet["input_note"].tolist() == ["a;b", "'=1+1", "-2.5", "''quoted", ""]
    assert (sheet["id"][4], sheet["label"][2], set(sheet["decision"])) == ("'@home", "'-x", {""})


def test_decisions_of_several_reviewers_change_their_rows_and_nothing_else(review):
    first = "id,decision,new_label\n007,relabel,'-x\n1-2,drop,\n"
    second = "ID;Decision\n1-2; Drop\n'@home;RELABEL\n12345678901234567;keep\n"
    assert review.apply(first, second).read_text().splitlines() == [
        "id;note;kind",
        '007;"a;b";-x',
        "7;=1+1;01",
        "12345678901234567;-2.5;-x",
        "@home;;2",
    ]


def test_ids_and_labels_that_a_spreadsheet_has_changed_are_recovered(review):
    sheet = "id,label,decision,new_label,row\n2-Jan,2,,1,3\n7,1,drop,,0\n7,1,,,1\n"
    written = review.apply(sheet + "1.23457E+16,-x,relabel,,2\n")
    rows = read(written, label="kind", id="id").rows
    assert dict(zip(rows["id"], rows["label"], strict=True)) == {
        "7": "01",
        "12345678901234567": "2",
        "1-2": "01",
        "@home": "",
    }


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["id,decision,row\nnobody,drop,0\n8,drop,1\n"], "not in the scores: 'nobody', '8'"),
        (["id,decision\n7,drop\n"], "could be '007', '7'"),
        (["id,decision\n007,drop\n", "id,decision\n007,keep\n"], "'007' is dropped in"),
        (["id,decision\n007,dorp\n"], "Did you mean 'drop'"),
        (["id,decision,new_label\n007,relabel,3\n"], "new_label '3': '3' is not one class"),
        (["id,decision,new_label\n007,keep,2\n"], "Clear one"),
        (["id,decision\n1-2,relabel\n"], "Fill in its new_label"),
        (["id,label,decision,row\n007,2,,0\n"], "into the column new_label"),
        (["id,kind,decision,row\n007,2,relabel,0\n"], "into the column new_label"),
        (["id,decision,row\n3-4,drop,3\n"], "not in the scores: '3-4'"),
        (["id,decision\n007,\n"], "no row has a decision"),
        (["id,verdict\n007,drop\n"], "no column 'decision'"),
    ],
)
def test_unclear_decisions_are_refused_by_name_and_nothing_is_written(review, texts, message):
    assert message in review.apply(*texts)
    assert not (review.folder.parent / "new.csv").exists()


def test_neither_the_input_nor_another_file_is_overwritten_and_a_changed_input_is_noticed(review):
    decision, source = "id,decision\n007,drop\n", review.folder.parent / "t.csv"
    assert "exists already" in review.apply(decision, out="t.csv")
    assert "must be a .csv file" in review.apply(decision, out="new.parquet")
    assert source.read_text() == TABLE
    source.write_text(TABLE.replace("a;b", "b;a"))
    assert "has changed since" in review.apply(decision)


DECISIONS = "id,decision\n0,relabel\n1,drop\n"


def test_a_stale_row_number_never_overrules_an_id(tmp_path, capsys):
    table = "id,x,label\ncase-0,1,a\ncase-1,2,b\ncase-2,3,c\n"
    review = Review(write_files(tmp_path, {"t.csv": table}) / "t.csv", capsys, id="id")
    sheet = "id,suggested_label,decision,row,run\ncase-1,,drop,0,\ncase-0,b,relabel,2,r0\n"
    assert review.apply(sheet).read_text().split() == ["id,x,label", "case-0,1,b", "case-2,3,c"]


def test_row_numbers_from_the_scores_of_another_input_are_refused(tmp_path, capsys):
    review = Review(write_files(tmp_path, {"t.csv": "x,label\n1,a\n2,b\n"}) / "t.csv", capsys)
    assert "another input" in review.apply("id,decision,row,run\n1,drop,1,r0\n")


def test_unquoted_tabs_and_a_byte_order_mark_are_written_back(tmp_path, capsys):
    table = '\ufefftext\tlabel\n"open\ta\nplain\ta\n15" screen\tb\n'
    written = Review(write_files(tmp_path, {"t.csv": table}) / "t.csv", capsys).apply(DECISIONS)
    assert written.read_bytes().decode() == '\ufefftext\tlabel\n"open\tb\n15" screen\tb\n'


def test_parquet_keeps_its_schema(tmp_path, capsys):
    frame = pd.DataFrame({"label": np.array([1, 1, 5], "int8"), "v": [[1.5], [2.5], [3.5]]})
    frame["image"] = [{"bytes": encoded(image)} for image in coloured_images(np.arange(3))]
    frame.to_parquet(tmp_path / "t.parquet")
    written = Review(tmp_path / "t.parquet", capsys).apply(DECISIONS, out="new.parquet")
    frame.loc[0, "label"] = 5
    pd.testing.assert_frame_equal(pd.read_parquet(written), frame.drop(1).reset_index(drop=True))


def test_a_workbook_keeps_its_types_and_gains_no_formula(tmp_path, capsys):
    book = openpyxl.Workbook()
    for row in [["x", "label"], [0.5, 1], [1.5, 1], ["=A1", 5]]:
        book.active.append(row)
    book.active["A4"].data_type = "s"
    book.save(tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(
        Review(tmp_path / "t.xlsx", capsys).apply(DECISIONS, out="n.xlsx")
    ).active
    assert list(sheet.values) == [("x", "label"), (0.5, 5), ("=A1", 5)]
    assert sheet["A3"].data_type == "s"


def test_npz_keeps_its_arrays_in_step(tmp_path, capsys):
    np.savez(tmp_path / "t.npz", X=np.eye(3), y=["a", "a", "b"], groups=[7, 8, 9])
    arrays = np.load(Review(tmp_path / "t.npz", capsys).apply(DECISIONS, out="new.npz"))
    assert (arrays["y"].tolist(), arrays["groups"].tolist()) == (["b", "b"], [7, 9])
    assert arrays["X"].tolist() == [[1, 0, 0], [0, 0, 1]]


def test_a_table_of_paths_still_finds_its_images_from_another_folder(tmp_path, capsys):
    files = {"t.csv": "file,label\na.png,x\na.png,x\na.png,y\n", "a.png": b""}
    written = Review(write_files(tmp_path, files) / "t.csv", capsys).apply(
        DECISIONS, out="far/t.csv"
    )
    assert written.read_text().splitlines() == ["file,label", "../a.png,y", "../a.png,y"]


def test_a_tree_is_copied_within_its_splits_and_equal_names_do_not_collide(tmp_path, capsys):
    names = ["train/cat/1.png", "train/cat/2.png", "train/dog/1.png", "val/cat/1.png"]
    source = write_files(tmp_path / "images", {name: name for name in names})
    decisions = "id,decision\ntrain/cat/1.png,relabel\ntrain/cat/2.png,drop\n"
    tree = Review(source, capsys).apply(decisions, out="tree")
    shutil.rmtree(source)
    assert contents(tree) == {
        "train/dog/1-2.png": "train/cat/1.png",
        "train/dog/1.png": "train/dog/1.png",
        "val/cat/1.png": "val/cat/1.png",
    }
    assert not (tree / "train" / "cat").exists()  # ImageFolder refuses an empty class folder.


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_sidecars_follow_their_images_and_every_other_file_stays(tmp_path, capsys):
    moving = ["cat/1.png", "cat/1.json", "cat/1.png.xmp", "cat/2.png", "cat/2.txt"]
    shared = ["cat/3.png", "cat/3.jpg", "cat/3.txt"]
    staying = ["dog/1.png", "dog/1.json", "stray.png", "LICENSE", ".gitattributes", "doc/a.md"]
    source = write_files(tmp_path / "images", {name: name for name in moving + shared + staying})
    (source / "dog/linked.png").symlink_to(write_files(tmp_path, {"far.png": "far"}) / "far.png")
    decisions = "id,decision\ncat/1.png,relabel\ncat/2.png,drop\ncat/3.png,relabel\n"
    tree = Review(source, capsys).apply(decisions, out="tree")
    assert not any(path.is_symlink() for path in tree.rglob("*"))
    assert contents(tree) == {name: name for name in staying + shared[1:]} | {
        "dog/1-2.png": "cat/1.png",
        "dog/1-2.json": "cat/1.json",
        "dog/1-2.png.xmp": "cat/1.png.xmp",
        "dog/3.png": "cat/3.png",
        "dog/3.txt": "cat/3.txt",
        "dog/linked.png": "far",
    }


def test_links_lead_to_the_images_and_all_else_is_copied(tmp_path, capsys):
    source = write_files(tmp_path / "images", dict.fromkeys(["a/1.png", "a/1.txt", "b/2.png"], ""))
    tree = Review(source, capsys).apply("id,decision\na/1.png,relabel\n", out="t", flag="--links")
    assert (tree / "b/1.png").readlink() == source / "a/1.png"
    assert not (tree / "b/1.txt").is_symlink()


def test_listed_images_are_copied_with_their_other_files(tmp_path, capsys):
    files = {"metadata.csv": "file_name,label\n0.png,a\n1.png,a\n2.png,b\n", "README.md": "r"}
    files |= dict.fromkeys(["0.png", "1.png", "1.txt", "2.png", "unlisted.png"], "")
    tree = Review(write_files(tmp_path / "set", files), capsys).apply(DECISIONS, out="new")
    del files["1.png"], files["1.txt"]
    assert contents(tree) == files | {"metadata.csv": "file_name,label\n0.png,b\n2.png,b\n"}
    assert not (tree / "0.png").is_symlink()


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "t.csv",
            ["Export,,\r\n\r\nx,y,label\r\n", '"1","p\nq","{}"\r\n,,\r\n', "2,r,a\n", '3,"s",b'],
        ),
        ("t.csv", ["x, y, label\n", '1, "p, q", {}\n', "2, r, a\n", "3, s, b\n\n"]),
        ("t.txt", ["x    y label\n", "1    p {}\n", "22   q a\n", "333  r b\n"]),
        (
            "t.jsonl",
            ["", '{"x": 1, "label": "{}"}\n\n', '{"label":"a"}\n', '{"x":1.50,"label":"b"}'],
        ),
    ],
)
def test_text_that_no_decision_touches_stays_to_the_byte(tmp_path, capsys, name, lines):
    head, relabelled, dropped, rest = lines
    text = head + relabelled.replace("{}", "a") + dropped + rest
    review = Review(write_files(tmp_path, {name: text.encode()}) / name, capsys)
    written = review.apply(DECISIONS, out=f"new-{name}").read_bytes().decode()
    assert written == head + relabelled.replace("{}", "b") + rest


def test_parts_that_become_one_file_keep_their_splits(tmp_path, capsys):
    (source := tmp_path / "set").mkdir()
    pd.DataFrame({"x": [1, 2], "label": ["a", "a"]}).to_parquet(source / "test.parquet")
    pd.DataFrame({"x": [3], "label": ["b"]}).to_parquet(source / "train.parquet")
    written = pd.read_parquet(Review(source, capsys).apply(DECISIONS, out="new.parquet"))
    assert written.to_numpy().tolist() == [[1, "b", "test"], [3, "b", "train"]]
