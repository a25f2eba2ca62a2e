"""Labels and columns that are not what they first seem, and warnings that must be true."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from threadpoolctl import threadpool_limits

from geld.base.errors import GeldError
from geld.core.prepared import Rows
from geld.data.encoders.table import TableEncoder
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from samples import blobs, read

FEATURES, CODES = blobs(120, width=20)


def prepared(tmp_path, labels, **flags):
    labels = labels * 6
    frame = pd.DataFrame({"x": np.sqrt(np.arange(len(labels))), "label": labels})
    frame.to_csv(tmp_path / "t.csv", index=False)
    return prepare(read(tmp_path / "t.csv", **flags), None, 2)


def classes(result):
    return result.rows.target.names.tolist()


def test_spellings_of_a_whole_number_are_one_class_and_codes_are_not(tmp_path):
    labels = ["2", "2.00", "2,0", "10", "1.0e+01", "3.0", "02", "1.1", "1.10", "2,000"]
    result = prepared(tmp_path, labels)
    assert set(classes(result)) == {"2", "10", "3.0", "02", "1.1", "1.10", "2,000"}
    assert "one class: '2', '2,0', '2.00'" in result.manifest.warnings[0]
    assert classes(prepare(from_arrays(FEATURES[:30], [1, "1.0", 2.0] * 10), None, 2)) == ["1", "2"]


def test_a_trusted_set_may_spell_a_number_in_its_own_way():
    trusted = from_arrays(FEATURES[:3] + 1, ["0.0", "1.0", "2"])
    assert prepare(from_arrays(FEATURES, CODES), trusted, 2).data.labels[-3:].tolist() == [0, 1, 2]


@pytest.mark.parametrize("label", ["N/A", "?", "-1", "-1.0", "None", "unlabeled"])
def test_a_label_that_may_mean_missing_is_a_class_until_it_is_declared(tmp_path, label):
    result = prepared(tmp_path, ["a", "b", label])
    assert label in classes(result)
    assert any("--missing-label" in each and label in each for each in result.manifest.warnings)
    declared = prepared(tmp_path, ["a", "b", label], missing_label=[label.removesuffix(".0")])
    assert (classes(declared), declared.manifest.rows["note"][2]) == (["a", "b"], "missing label")
    assert not declared.manifest.warnings


def test_minus_one_and_one_are_two_classes_and_a_spreadsheets_error_is_none(tmp_path):
    result = prepared(tmp_path, ["-1", "1", "#REF!", "#N/A"])
    assert (classes(result), result.manifest.warnings) == (["-1", "1"], [])


def test_a_declared_label_leaves_the_others_their_type(tmp_path):
    np.savez(tmp_path / "t.npz", X=FEATURES, y=CODES - 1)
    assert read(tmp_path / "t.npz", missing_label=[-1]).rows["label"].tolist()[:3] == [pd.NA, 0, 1]


def test_the_hubs_class_names_stay_distinct_and_must_cover_the_labels(tmp_path):
    names = {"y": {"_type": "ClassLabel", "names": ["crane", "0", "crane"]}, "x": [{}]}
    header = {"huggingface": json.dumps({"info": {"features": names}})}
    table = pa.table({"x": range(6), "y": [0, 1, 2, -1, None, 9]}, metadata=header)
    pq.write_table(table, source := tmp_path / "t.parquet")
    with pytest.raises(GeldError, match="--missing-label 9"):
        read(source, label="y")
    labels = read(source, label="y", missing_label=["9"]).rows["label"]
    assert labels.tolist() == ["crane", "0", "crane (3)", "", "", ""]


@pytest.mark.parametrize(
    "labels",
    [
        ["['a']", "['a', 'b']"],
        ['["a","b"]', '["b","c"]'],
        ["['a' 'b']", "[]"],
        ["('a',)", "('a', 'b')"],
        ["[1]", "[1, 4]"],
        ["{a}", "{a,b}"],
    ],
)
def test_written_lists_of_tags_are_refused(tmp_path, labels):
    with pytest.raises(GeldError, match="multilabel"):
        prepared(tmp_path, labels)


def test_ranges_are_classes_and_joined_tags_get_a_warning(tmp_path):
    assert not prepared(tmp_path, ["[0, 10]", "[10, 20]", "(20, 30]"]).manifest.warnings
    assert "multilabel" in prepared(tmp_path, ["a", "b", "a|b"]).manifest.warnings[0]


def test_lists_in_parquet_are_classes_only_if_each_has_one(tmp_path):
    def labels(cells):
        pd.DataFrame({"x": [1, 2, 3], "label": cells}).to_parquet(tmp_path / "t.parquet")
        return read(tmp_path / "t.parquet").rows["label"].tolist()

    assert labels([["a"], [], ["b"]]) == ["a", pd.NA, "b"]
    assert labels([[0, 1], [1, 0], None]) == [1, 0, pd.NA]
    with pytest.raises(GeldError, match="multilabel"):
        labels([["a"], ["a", "b"], ["b"]])


def column_of(cells):
    return TableEncoder.fit(pd.DataFrame({"v": cells}))[1]["v"]


@pytest.mark.parametrize(
    "spell",
    [
        str,
        repr,
        lambda row: json.dumps(row.tolist(), separators=(",", ":")),
        lambda row: str(list(row)),
        lambda row: str(tuple(row.tolist())),
        lambda row: f"tensor([{row.tolist()}], device='cuda:0', grad_fn=<AddBackward0>)",
        lambda row: "{" + ",".join(map(str, row)) + "}",
        lambda row: " ".join(map("{:e}".format, row)),
        lambda row: ";".join(map(str, row)),
    ],
)
def test_a_vector_saved_as_text_is_that_vector(spell):
    column = column_of([spell(row) for row in FEATURES])
    assert (column.use, column.warnings) == ("vector", [])
    np.testing.assert_allclose(column.values, FEATURES, atol=1e-5)
    assert np.array_equal(
        column.encoder.transform(pd.Series([spell(FEATURES[7])]))[0], column.values[[7]]
    )


def test_damaged_vectors_are_never_read_as_words():
    texts = [str(row.tolist()) for row in FEATURES]
    column = column_of([texts[0][:50], "", *texts[2:]])
    assert column.use == "vector, 2 missing"
    assert "1 of its cells do not" in column.warnings[0]
    ragged = [str(row[: 17 + at % 3].tolist()) for at, row in enumerate(FEATURES)]
    assert "different lengths" in column_of(ragged).warnings[0]
    with pytest.raises(GeldError, match="cut short"):
        column_of([str(np.tile(row, 60)) for row in FEATURES])


@pytest.mark.parametrize("form", ["01 23 45 67 {}", "(555) 010 {}", "10.0.0.{}", "[{}]", "1,2,{}x"])
def test_other_text_with_numbers_is_no_vector(form):
    assert column_of([form.format(n) for n in range(50)]).use != "vector"


@pytest.mark.parametrize("rows_each", [2, 6])
def test_too_many_classes_are_called_that(rows_each):
    labels = np.arange(10_001 * rows_each) // rows_each
    with pytest.raises(GeldError, match="10,001 classes, and the limit is 10,000"):
        prepare(from_arrays(np.zeros((len(labels), 1)), labels), None, 2)


def test_many_small_numbered_classes_are_no_continuous_target():
    assert len(classes(prepare(from_arrays(blobs(300)[0], np.arange(300) // 3), None, 2))) == 100


@threadpool_limits.wrap(limits=1)  # Each further thread holds a block of its own.
def test_one_long_label_or_text_does_not_pad_the_others(tmp_path):
    labels = ["x" * 20_000, *(f"class {n % 500}" for n in range(2999))]
    features = blobs(3000, width=100)[0]
    tracemalloc.start()
    from_arrays(labels, labels)
    prepare(from_arrays(features, labels), None, 2, group_copies=False).rows.save(tmp_path / "r")
    names = Rows.load(tmp_path / "r").target.names
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert labels[0] in names.tolist()
    assert peak < 501 * 20_000  # A quarter of what just the padded class names would take.
