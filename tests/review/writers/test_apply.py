"""`geld apply`, on results that are made in process."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from geld.base.text import as_text
from geld.cli import main
from geld.data.input_files import content_checksum
from geld.data.settings import Score
from geld.review.decisions.spreadsheet import write_scores_csv
from geld.review.results.folder import write_summary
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
        write_scores_csv(self.folder / "scores.csv", scores, samples, "r1")
        scores.to_parquet(self.folder / "scores.parquet")
        summary = {"format": "summary", "version": 1, "classes": classes, "run_id": "r1"}
        summary["columns"] = [{"name": name, "use": use} for name, use in samples.roles.items()]
        summary["config"] = Score(input=source, **flags).model_dump(mode="json")
        summary["input"] = {"sha256": content_checksum(source)}
        write_summary(self.folder / "summary.json", summary)

    def apply(self, *texts, out="new.csv"):
        """The path that was written, or the one line of the refusal."""
        files = {f"reviewer-{number}.csv": text for number, text in enumerate(texts)}
        paths = [str(write_files(self.folder, files) / name) for name in files]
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


def test_a_tree_is_linked_within_its_splits_and_equal_names_do_not_collide(tmp_path, capsys):
    names = ["train/cat/1.png", "train/cat/2.png", "train/dog/1.png", "val/cat/1.png"]
    source = write_files(tmp_path / "images", {name: name for name in names})
    decisions = "id,decision\ntrain/cat/1.png,relabel\ntrain/cat/2.png,drop\n"
    tree = Review(source, capsys).apply(decisions, out="tree")
    links = {name: (tree / name).read_text() for name in read(tree).rows["id"]}
    assert links == {
        "train/dog/1-2.png": "train/cat/1.png",
        "train/dog/1.png": "train/dog/1.png",
        "val/cat/1.png": "val/cat/1.png",
    }
    assert all((tree / name).is_symlink() for name in links)
    assert not (tree / "train" / "cat").exists()  # ImageFolder refuses an empty class folder.
