"""A corrected workbook keeps all else, and its references follow the rows that move up."""

import re
import zipfile

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from geld.reviewing.writers import Corrections, write_file
from geld.reviewing.writers.sheet_references import RowDeletion
from samples import read

SHEET = "xl/worksheets/sheet1.xml"


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def source(tmp_path):
    """A title, the names in row 3, and six rows, saved with values and a shared formula."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Ann's data"
    for row in [["Trees"], [], ["x", "twice", "label"]]:
        sheet.append(row)
    for row in range(4, 10):
        sheet.append([row, f"=A{row}*2", "ash" if row < 7 else "elm"])
    sheet["C4"].font, sheet["A8"].number_format = Font(bold=True), "0.00"
    sheet["A5"].comment, sheet["A8"].comment = Comment("goes", "a"), Comment("stays", "a")
    sheet["C9"].hyperlink = "https://example.test/"
    sheet.row_dimensions[8].height = 40
    sheet.add_table(Table(displayName="Trees", ref="A3:C9"))
    sheet.add_data_validation(DataValidation("list", '"ash,elm"', sqref="C4:C9"))
    sheet.conditional_formatting.add("A6:A9", FormulaRule(["A6>7"], font=Font(bold=True)))
    book.defined_names["sizes"] = DefinedName("sizes", attr_text="'Ann''s data'!$A$4:$A$9")
    totals = book.create_sheet("totals")
    totals.append(["=SUM('Ann''s data'!A4:A9)+A9", "='Ann''s data'!A5"])
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 1, 9))
    totals.add_chart(chart, "D9")
    book.save(path := tmp_path / "t.xlsx")

    files = parts(path)
    for row in range(4, 10):
        formula = '<f t="shared" si="0"/>'
        if row == 4:
            formula = '<f t="shared" si="0" ref="B4:B9">A4*2</f>'
        old = rf"<f>A{row}\*2</f>(<v ?/>|<v></v>)"
        files[SHEET] = re.sub(old, f"{formula}<v>{2 * row}</v>", files[SHEET])
    other = SHEET.replace("1", "2")
    files[other] = re.sub("<v ?/>|<v></v>", "<v>5</v>", files[other])
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def corrected(source, labels, dropped=()):
    samples, out = read(source), source.with_name("new.xlsx")
    keep = ~samples.rows.index.isin(dropped)
    return out, write_file(out, source, Corrections(samples, labels, keep))


def test_a_relabelling_changes_only_its_cell(source):
    out, warnings = corrected(source, {0: "elm"})
    before, after = parts(source), parts(out)
    assert list(before) == list(after)
    changed = {name for name in before if before[name] != after[name]}
    assert {name for name in changed if not name.endswith(".rels")} == {SHEET, "xl/workbook.xml"}
    sheet = openpyxl.load_workbook(out).active
    assert (sheet["C4"].value, sheet["C4"].font.bold, warnings) == ("elm", True, [])
    assert [cell.value for cell in sheet["B"][3:]] == [f"=A{row}*2" for row in range(4, 10)]
    assert read(out).cells["twice"].tolist() == [8, 10, 12, 14, 16, 18]


def test_all_that_refers_to_the_rows_moves_up_with_them(source):
    out, warnings = corrected(source, {2: "elm"}, dropped=[0, 1])
    book = openpyxl.load_workbook(out)
    sheet = book.active
    assert list(sheet.values)[3:] == [(row + 2, f"=A{row}*2", "elm") for row in range(4, 8)]
    assert (sheet["A1"].value, sheet["A6"].number_format) == ("Trees", "0.00")
    assert {c.coordinate: c.comment.text for c in sheet["A"] if c.comment} == {"A6": "stays"}
    assert (sheet["C7"].hyperlink.target, sheet.row_dimensions[6].height) == (
        "https://example.test/",
        40,
    )
    assert sheet.tables["Trees"].ref == "A3:C7"
    assert str(sheet.data_validations.dataValidation[0].sqref) == "C4:C7"
    (rule,) = sheet.conditional_formatting
    assert (str(rule.sqref), rule.rules[0].formula) == ("A4:A7", ["A4>7"])
    assert book.defined_names["sizes"].attr_text == "'Ann''s data'!$A$4:$A$7"
    assert "$A$4:$A$7" in parts(out)["xl/charts/chart1.xml"]
    assert next(book["totals"].values) == ("=SUM('Ann''s data'!A4:A7)+A9", 5)
    assert warnings == ["Formulas that used a dropped row, and now hold their last value: 1."]


def test_a_rule_for_a_column_outlives_the_dropping_of_its_first_row(source):
    out, _ = corrected(source, {}, dropped=[2])
    (rule,) = openpyxl.load_workbook(out).active.conditional_formatting
    assert (str(rule.sqref), rule.rules[0].formula) == ("A6:A8", ["A6>7"])


@pytest.mark.parametrize(("labels", "dropped"), [({1: "elm"}, []), ({}, [0])])
def test_rows_that_share_a_merged_label_each_keep_theirs(tmp_path, labels, dropped):
    book = openpyxl.Workbook()
    for row in [["x", "label"], [1, "ash"], [2], [3], [4, "elm"], [5]]:
        book.active.append(row)
    for area in ("B2:B4", "B5:B6"):
        book.active.merge_cells(area)
    book.save(tmp_path / "t.xlsx")
    out, _ = corrected(tmp_path / "t.xlsx", labels, dropped)
    expected = [labels.get(row, old) for row, old in enumerate(["ash"] * 3 + ["elm"] * 2)]
    assert read(out).rows["label"].tolist() == np.delete(expected, dropped).tolist()
    assert len(openpyxl.load_workbook(out).active.merged_cells.ranges) == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("SUM(A2:B9)+$C$7+LOG10(A1)", "SUM(A2:B7)+$C$5+LOG10(A1)"),
        ("A3+SUM(A3:A4)+SUM(A3:A5)", "#REF!+SUM(#REF!)+SUM(A3:A3)"),
        ("\"A7\"&data!A7&Other!A7&'Q1 A7'!A7", "\"A7\"&data!A5&Other!A7&'Q1 A7'!A7"),
        ("SUM(A:A,5:9,A5:A1048576)", "SUM(A:A,3:7,A3:A1048576)"),
        ("Trees[[#This Row],[Q7]]+[1]Data!A7+rate_A7+1E5", None),
        ("A5:INDEX(A:A,7)", "A3:INDEX(A:A,7)"),
    ],
)
def test_formulas_change_as_when_rows_3_and_4_are_deleted_by_hand(before, after):
    assert RowDeletion("Data", [3, 4]).formula(before, on_sheet=True) == (after or before)
