"""Tables as people save them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from geld.base.errors import GeldError
from geld.data.encoders.table import TableEncoder
from geld.data.preparation import prepare
from samples import read, write_files

CLEAN = """id,size,colour,kind
007,1234.5,red,NA
7,2.25,dark blue,?
1e3,?,red,007
x,-4,dark blue,NA
y,5,red,?
z,6,red,007
"""
SIZES = [1234.5, 2.25, 5, -4, 5, 6]  # The missing one is the median.


def prepared(tmp_path, text, **flags):
    path = write_files(tmp_path, {"table [1].data": text}) / "table [1].data"
    return prepare(read(path, **{"label": "kind", "id": "id"} | flags), None, folds=2)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "   ").replace("dark blue", '"dark blue"'),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,5").replace("2.25", "2,25"),
        CLEAN.replace("1234.5", '"1,234.5"'),
        CLEAN.replace("id,size,colour,kind", "ID ,Size,COLOUR,Kind "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("kind\n", "kind,\n"),
        CLEAN.replace("y,5,red", "y, 5 ,RED ").replace("1e3,?", "1e3,#N/A"),
        CLEAN.replace("\nx", "\n\n  \n,,,\nx") + ",,,\n\n",
        "The kind of each pet\n\n" + CLEAN,
        "Exported:,today,,\nkind,,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_resaved_table_gives_the_values_of_the_clean_one(tmp_path, text):
    result = prepared(tmp_path, text)
    assert result.manifest.rows["id"].tolist() == ["007", "7", "1e3", "x", "y", "z"]
    assert result.rows.target.names[result.data.labels].tolist() == ["NA", "?", "007"] * 2
    colour, size, size_missing = result.data.features.T.tolist()
    assert (colour, size, size_missing) == ([1, 0, 1, 0, 1, 1], SIZES, [0, 0, 1, 0, 0, 0])


def test_without_a_header_columns_are_positions(tmp_path):
    result = prepared(tmp_path, CLEAN.partition("\n")[2], header=False, label=4, id=1)
    assert result.manifest.columns == {
        "1": "id",
        "2": "number, 1 missing",
        "3": "category, 2 values",
        "4": "label",
    }
    assert len(result.data) == 6


def test_rows_that_cannot_be_scored_stay_with_a_note(tmp_path):
    manifest = prepared(tmp_path, CLEAN + "u,1,red, \n,total,,\nv,2\n").manifest
    assert manifest.rows["note"].tolist()[6:] == [
        "missing label",
        "total of other rows",
        "too few fields",
    ]


def test_id_group_and_ignored_columns_are_never_features(tmp_path):
    rows = "".join(f"{n},{n // 2},{n % 3},{n * n},{n % 2}\n" for n in range(12))
    result = prepared(tmp_path, "id,g,skip,x,kind\n" + rows, group="g", ignore=["skip"])
    assert result.data.features.T.tolist() == [[n * n for n in range(12)]]
    assert result.rows.groups.tolist() == [n // 2 for n in range(12)]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("", {}, "is empty"),
        ("id,size,kind\n", {}, "no rows"),
        (CLEAN, {"label": "kinds"}, "no column 'kinds' for --label. Did you mean 'kind'"),
        (CLEAN, {"label": "NA"}, "no column 'NA'"),
        (CLEAN, {"label": "4"}, "add --no-header"),
        ("3,4,5,0\n4,5,6,1\n", {"label": "4"}, "add --no-header"),
        ("id,file,kind\n1,a.png,a\n2,b.png,b\n", {}, "images of column 'file' were not found"),
        (CLEAN, {"header": False}, "position from 1 to 4"),
        (CLEAN, {"ignore": ["kind"]}, "is the label"),
        (CLEAN, {"ignore": ["size", "colour"]}, "no column is left"),
        (CLEAN, {"sheet": "a"}, "not a workbook"),
        (CLEAN.replace("colour", "kind"), {}, "columns 3 and 4 are both named 'kind'"),
        (CLEAN.replace("2.25", "2,25"), {}, "line 3 has 5 fields"),
        (CLEAN.replace("x,-4,", 'x,-4,"'), {}, "line 5 has a quotation mark"),
        (CLEAN.replace("\nx", "\ny"), {}, "repeated: 'y'"),
        (CLEAN.replace("\nx", "\n"), {}, "row 4 has no id"),
        (CLEAN.replace("red", "café").encode("cp1252"), {}, "not UTF-8"),
        ("id,x,kind\n1,1,a\n2,2,a\n", {}, "only the class 'a'"),
        ("id,x,kind\n" + "".join(f"{n},{n},{n % 30}.5\n" for n in range(99)), {}, "continuous"),
    ],
)
def test_a_table_that_cannot_be_scored_is_refused_with_its_cause(tmp_path, text, flags, message):
    with pytest.raises(GeldError, match=message):
        prepared(tmp_path, text, **flags)


def test_limits_are_enforced(tmp_path, monkeypatch):
    monkeypatch.setattr("geld.data.readers.grid.MOST_ROWS", 5)
    with pytest.raises(GeldError, match="more than 5 rows"):
        prepared(tmp_path, CLEAN)


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_finds_its_sheet_and_its_table_or_asks(tmp_path):
    rows = [["A title"], [], [None, "x", "label"], [None, 1.5, "007"], [None, "?", 7], [None, 2]]
    samples = read(workbook(tmp_path / "a.XLSX", notes=[["label"], ["is what we want"]], data=rows))
    assert samples.rows[["label", "note"]].to_numpy().tolist() == [
        ["007", ""],
        ["7", ""],
        ["", "missing label"],
    ]
    both = workbook(tmp_path / "b.xlsx", first=rows, second=rows[:4])
    with pytest.raises(GeldError, match=r"'first', 'second'\. Give --sheet"):
        read(both)
    assert len(read(both, sheet="Second").rows) == 1


def test_parquet_parts_keep_their_types_partitions_and_long_ids(tmp_path):
    long = 2**60 + 1
    for label, ids in [("cat", [long, None]), ("dog", [3, 4])]:
        (tmp_path / f"label={label}").mkdir()
        frame = pd.DataFrame({"key": pd.array(ids, "Int64"), "x": [0.5, 1.5]})
        frame.to_parquet(tmp_path / f"label={label}" / "part-0.parquet")
    rows = read(tmp_path, id="key").rows
    assert rows["label"].tolist() == ["cat", "cat", "dog", "dog"]
    assert rows["id"][0] == long


def encoded(values, **others):
    return TableEncoder.fit(pd.DataFrame({"a": values, **others}))[1]["a"]


@pytest.mark.parametrize(
    "texts",
    [
        ["1200", "-3.5", "40"],
        ["1.2e3", "\u22123.5", "\uff14\uff10"],
        ["1 200", "-3,5", "40,0"],
        ["$1,200", "-$3.50", "$40"],
        ["$1,200", "($3.50)", "$40"],
        ["1200", "3,5-", "40"],
        ["1200 kg", "-3.5 kg", "40 kg"],
        ["0", "1200%", "-3.5%", "40%"],
        ["NA", "1.2e3", "-3.5", "40"],
        ["?", "1200%", "-3.5%", "40%"],
    ],
)
def test_numbers_are_read_however_they_are_written(texts):
    assert encoded(texts).values[-3:, 0].tolist() == [1200, -3.5, 40]


def test_other_columns_settle_an_unclear_comma_and_otherwise_the_user_is_told():
    unclear = ["1,234", "2,500", "7"]
    assert encoded(unclear, b=["0,5", "1,5", "2"]).values[:, 0] == pytest.approx([1.234, 2.5, 7])
    alone = encoded(unclear)
    assert alone.values[:, 0].tolist() == [1234, 2500, 7]
    assert "'1,234' was read as 1234" in alone.warnings[0]
    assert "read as 1.2." in encoded(["950", "1.200"]).warnings[0]
    assert not encoded(["1.125", "1.250"]).warnings


def test_a_slip_among_numbers_is_missing_and_reported():
    column = encoded([*map(str, range(30)), "about 5"])
    assert column.use == "number, 1 missing"
    assert "'about 5'" in column.warnings[0]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%d %b %Y",
        "%d-%b-%y",
        "%b %d, %Y",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y %H:%M",
        "%Y-%m-%d %H:%M:%S UTC",
    ],
)
def test_dates_are_read_however_they_are_written(form):
    dates = pd.Series(pd.to_datetime(["2024-02-01", "2024-01-31", "2023-12-05"]))
    column = encoded(dates.dt.strftime(form))
    assert (column.use, column.warnings) == ("date", [])
    assert [19754, 19753, 19696] in column.values.T.tolist()
    assert np.array_equal(column.values, encoded(dates).values)


def test_dates_whose_order_is_unclear_are_reported():
    assert "month first" in encoded(["01/02/2024", "03/04/2024"]).warnings[0]


def test_free_text_puts_texts_of_one_topic_together():
    rng = np.random.default_rng(0)
    topics = [["goal", "match", "team", "score", "ball"], ["vote", "law", "party", "tax", "bill"]]
    column = encoded([" ".join(rng.choice(topics[n % 2], 6)) for n in range(80)])
    similarity = column.values @ column.values[0]
    assert column.use == "text"
    assert similarity[::2].min() > similarity[1::2].max()


def test_large_close_numbers_stay_distinct():
    assert len(np.unique(encoded(1.7e12 + np.arange(50)).values)) == 50


def test_a_placeholder_date_is_missing():
    assert encoded(["2024-01-31", "9999-12-31", "2023-05-06"]).use == "date, 1 missing"


def test_a_missing_vector_is_filled_in():
    assert encoded([[1.0, 2.0], None, [3.0, 6.0]]).values[1, :2].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('"I never close\tx\nplain\ty\nit is 15"\tz\n"Jaws" is fine\tw\n', "xyzw"),
        ('"two\nlines"\tx\n"a ""b"""\t"y"\n', "xy"),
        ("a; b,x\nc; d,y\n", "xy"),
        ("1,5;x\n2,5;y\n", "xy"),
        ("yes, a;x\nno, b;y\n", "xy"),
    ],
)
def test_quotes_and_separators_inside_cells_lose_no_row(tmp_path, text, labels):
    path = write_files(tmp_path, {"t.txt": text}) / "t.txt"
    assert read(path, header=False, label=2).rows["label"].tolist() == list(labels)


@pytest.mark.parametrize("name", ["", "PassengerId", "No", "line"])
def test_a_row_counter_is_no_feature_and_hides_no_copy(tmp_path, name):
    values = np.random.default_rng(0).normal(size=(20, 2))
    rows = "".join(f"{n},{values[n % 20, 0]},{values[n % 20, 1]},{n % 2}\n" for n in range(40))
    manifest = prepared(tmp_path, f"{name},a,b,kind\n{rows}", id=None).manifest
    assert manifest.duplicates["rows"] == 40


def test_codes_that_look_like_decimals_are_classes(tmp_path):
    rows = "".join(f"{n},{n % 7},{250 + 7 * (n % 25)}.{n % 5}\n" for n in range(1000))
    assert len(prepared(tmp_path, "id,x,kind\n" + rows).rows.target.names) == 25


def test_parts_named_after_splits_are_splits_and_a_hidden_label_is_reported(tmp_path):
    pd.DataFrame({"x": [0.1, 0.2], "label": [0, 1]}).to_parquet(tmp_path / "train-0.parquet")
    pd.DataFrame({"x": [0.1, 0.4], "label": -1}).to_parquet(tmp_path / "test-0.parquet")
    manifest = prepare(read(tmp_path), None, 2).manifest
    assert manifest.duplicates["cross_split_groups"] == 1
    assert "split 'test' has the label '-1'" in manifest.warnings[0]
