"""Every format gives what the clean table gives, and is written back as it was read."""

import bz2
import gzip
import json
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from geld.base.errors import GeldError
from geld.data.preparation import prepare
from geld.data.readers.images import load_images
from geld.reviewing.writers import Corrections, write_file
from samples import blobs, coloured_images, encoded, read, write_files

FEATURES, CODES = blobs(210, width=3)
NAMES = ["chêne", "érable, d'or", "pin"]
TABLE = pd.DataFrame(FEATURES.astype(float).round(4), columns=["z", "a", "b"]).assign(
    shade=np.array(["dark red", "pale"])[np.arange(210) % 2], label=np.array(NAMES)[CODES]
)
CSV = TABLE.to_csv(index=False).encode()
RECORDS = TABLE.to_dict("records")


def arff(rows):
    def quoted(text):
        return "'" + text.replace("'", "\\'") + "'"

    head = ["% Trees", "@RELATION\tt", *(f"@ATTRIBUTE\t{name}\tREAL" for name in "zab")]
    head += ["@attribute 'shade' string", f"@attribute label {{{','.join(map(quoted, NAMES))}}}"]
    cells = [[*map(str, row[:3]), *map(quoted, row[3:])] for row in TABLE.to_numpy().tolist()]
    return "\r\n".join([*head, "@DATA", "% Rows", *map(rows, cells)]).encode()


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def stream(path, table):
    with pa.ipc.new_stream(str(path), table.schema) as writer:
        writer.write_table(table, 50)


def with_names(table, names=NAMES):
    info = {"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}}
    return table.replace_schema_metadata({"huggingface": json.dumps(info)})


NUMBERED = with_names(pa.Table.from_pandas(TABLE.assign(label=CODES)))


def saved_set(path, table=NUMBERED):
    write_files(path, {"dataset_dict.json": '{"splits": ["train", "test"]}'})
    for split, part in {"train": table[:-3], "test": table[-3:]}.items():
        state = json.dumps({"_data_files": [{"filename": "data-0.arrow"}], "_fingerprint": "f"})
        write_files(path / split, {"state.json": state, "dataset_info.json": "{}"})
        stream(path / split / "data-0.arrow", part)
        stream(path / split / "cache-1.arrow", part)


def polars_file(path):
    import polars

    polars.DataFrame(RECORDS).write_ipc(path)


def numpy_text(separator):
    rows = TABLE.assign(shade='"' + TABLE["shade"] + '"', label='"' + TABLE["label"] + '"')
    options = {"delimiter": separator, "header": separator.join(TABLE), "encoding": "utf-8"}
    return lambda path: np.savetxt(path, rows.to_numpy(), "%s", **options)


FORMATS = {
    "t.CSV.GZ": gzip.compress(CSV),
    "t.tsv.bz2": bz2.compress(TABLE.to_csv(index=False, sep="\t").encode()),
    "t.xz": lzma.compress(b"\xef\xbb\xbf" + CSV),
    "t.csv.zst": pa.compress(CSV, "zstd", asbytes=True),
    "t.csv.lz4": pa.compress(CSV, "lz4", asbytes=True),
    "t.zip": lambda path: zipped(path, {"d/t.csv": CSV, "__MACOSX/d/._t.csv": "x"}),
    "gzip.dat": gzip.compress(CSV),
    "t.ndjson": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "lines.json.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "t.json": "\ufeff" + json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "wrapped.json": json.dumps({"version": 2, "tags": ["a"], "data": RECORDS}),
    "records.txt": json.dumps(RECORDS),
    "t.arff": arff(", ".join),
    "sparse.arff.gz": gzip.compress(
        arff(lambda row: "{" + ", ".join(f"{at} {cell}" for at, cell in enumerate(row)) + "}")
    ),
    "t.feather": lambda path: TABLE.astype({"label": "category"}).to_feather(path, chunksize=64),
    "t.arrows": lambda path: stream(path, NUMBERED),
    "polars.ipc": polars_file,
    "hub.parquet": lambda path: pq.write_table(NUMBERED, path),
    "saved": saved_set,
    "r.txt": lambda path: TABLE.rename("Tree {}".format).to_csv(path, sep=" ", index_label=False),
    "r.tsv": TABLE.rename(float).to_csv(sep="\t", index_label=False).replace("\n", "\t\n"),
    "r.csv": lambda path: TABLE.rename("T{}".format).to_csv(path, quoting=2),
    "numpy.csv": numpy_text(","),
    "numpy.txt": numpy_text(" "),
}


def saved(tmp_path, name):
    if callable(content := FORMATS[name]):
        content(tmp_path / name)
        return tmp_path / name
    return write_files(tmp_path, {name: content}) / name


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return prepare(read(write_files(tmp_path_factory.mktemp("t"), {"t": CSV}) / "t"), None, 2)


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_gives_the_features_and_classes_of_the_clean_table(tmp_path, clean, name):
    result = prepare(read(saved(tmp_path, name)), None, 2)
    assert np.array_equal(result.data.features, clean.data.features)
    assert result.rows.target.names[result.data.labels].tolist() == TABLE["label"].tolist()


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_written_back_with_its_corrections_and_a_new_class(tmp_path, name):
    before = read(source := saved(tmp_path, name))
    out, keep = tmp_path / "new" / name, np.arange(210) != 1
    write_file(out, source, Corrections(before, {0: "pin", 209: "if à baies"}, keep))
    after = read(out)
    assert after.rows["label"].tolist() == ["pin", *TABLE["label"][2:-1], "if à baies"]
    assert after.content.to_numpy().tolist() == before.content[keep].to_numpy().tolist()
    assert (after.table.header, after.table.top_row) == (before.table.header, before.table.top_row)
    assert out.is_dir() == source.is_dir()
    if name.endswith(("GZ", "bz2", "xz", "zst", "lz4", "zip", "gz", "feather", "arrows")):
        assert out.read_bytes()[:3] == source.read_bytes()[:3]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "mac_roman"])
def test_another_encoding_is_never_guessed_and_is_written_back(tmp_path, name, encoding):
    lines = TABLE.to_json(orient="records", lines=True, force_ascii=False)
    text = CSV.decode() if name == "t.csv" else lines
    source = write_files(tmp_path, {name: text.encode(encoding)}) / name
    with pytest.raises(GeldError, match=r"not UTF-8 text.*--encoding.*cp1252"):
        read(source)
    samples = read(source, encoding=encoding)
    assert set(samples.rows["label"]) == set(NAMES)
    write_file(tmp_path / "new" / name, source, Corrections(samples, {}, np.ones(210, bool)))
    assert "chêne" in (tmp_path / "new" / name).read_text(encoding)


def test_an_encoding_must_exist_and_fit(tmp_path):
    source = write_files(tmp_path, {"t.csv": "x,label\n1,a\n".encode("utf-16-le")}) / "t.csv"
    with pytest.raises(GeldError, match="--encoding"):
        read(source)
    with pytest.raises(ValueError, match="'rot13' is no encoding"):
        read(source, encoding="rot13")


def test_json_keeps_long_ids_nested_keys_and_rows_that_lack_the_label(tmp_path):
    long = 2**62 + 1
    lines = [{"k": long, "x": "\ud83d", "m": {"y": 1}}, {"x": "b"}, {"k": 2, "m": {"y": 2}}]
    source = write_files(tmp_path, {"t.jsonl": "\n".join(map(json.dumps, lines))}) / "t.jsonl"
    samples = read(source, label="m.y", id="k")
    assert (samples.rows["id"][0], samples.rows["note"][1]) == (long, "missing label")
    write_file(
        tmp_path / "new.jsonl", source, Corrections(samples, {1: "2", 2: "7"}, np.ones(3, bool))
    )
    written = list(map(json.loads, (tmp_path / "new.jsonl").read_text().splitlines()))
    assert written == [lines[0], {"x": "b", "m": {"y": 2}}, {"k": 2, "m": {"y": 7}}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", '{"label": 1}\n\n{"label": }\n', "line 3 is not valid JSON"),
        ("t.jsonl", '{"label": 1}\n{"label": 1}\n[1]\n', "line 3 is not an object"),
        ("t.json", TABLE.to_json(), "orient='records'"),
        ("t.json", "[" * 100_000, "cannot be read"),
        ("t.arff", "@relation t\n@attribute label {a}\n@data\na\nb\n", "b not found.* line 5"),
        ("t.csv.gz", gzip.compress(CSV)[:-20], "cannot be read"),
        ("t.csv.xz", lzma.compress(CSV)[:99] + b"x" * 99, "cannot be read"),
        ("t.tar.gz", gzip.compress(b"x"), "Unpack it"),
        ("t.feather", b"ARROW1 and no more", "cannot be read"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_malformed_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(GeldError, match=message):
        read(write_files(tmp_path, {name: content}) / name)


def test_compressed_input_past_a_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr("geld.base.limits.MOST_UNPACKED", 10_000)
    monkeypatch.setattr("geld.data.readers.streams.MOST_ROWS", 100)
    monkeypatch.setattr("geld.data.readers.npz.MOST_ROWS", 100)
    write_files(tmp_path, {"a.gz": gzip.compress(b"," * 10**6), "b.bz2": bz2.compress(CSV)})
    zipped(tmp_path / "c.xlsx", {"[Content_Types].xml": " " * 10**6})
    zipped(tmp_path / "d.zip", {"train.csv": CSV, "test.csv": CSV})
    np.savez_compressed(tmp_path / "e.npz", X=FEATURES, y=CODES)
    messages = ["200 times", "100 lines", "200 times", "not one table", "100 rows"]
    for path, message in zip(sorted(tmp_path.iterdir()), messages, strict=True):
        with pytest.raises(GeldError, match=message):
            read(path)


def test_images_in_a_saved_set_are_read_across_its_shards(tmp_path):
    images = coloured_images(np.arange(60), side=8)
    cells = [{"bytes": encoded(image), "path": None} for image in images]
    saved_set(tmp_path, with_names(pa.table({"image": cells, "label": CODES[:60]})))
    samples = read(tmp_path)
    assert np.array_equal(list(load_images(samples.content[48:], None)), images[48:])
    assert samples.rows["split"].tolist()[-4:] == ["train", "test", "test", "test"]


@pytest.mark.parametrize(
    "arrays",
    [
        {"arr_0": FEATURES, "arr_1": CODES},
        {"Target": CODES, "feats": FEATURES, "weights": FEATURES[:, 0], "names": np.array(NAMES)},
        {
            "x_train": FEATURES[:99],
            "y_train": CODES[:99],
            "xTest": FEATURES[99:],
            "yTest": CODES[99:],
        },
        {"data": FEATURES, "pca": FEATURES[:, :2], "labels": np.eye(3)[CODES]},
    ],
)
def test_the_arrays_of_an_archive_are_told_by_name_or_shape_and_written_back(tmp_path, arrays):
    np.savez(source := tmp_path / "t.npz", **arrays)
    samples = read(source)
    assert np.array_equal(samples.content, FEATURES)
    assert samples.rows["label"].tolist() == CODES.tolist()
    write_file(tmp_path / "new.npz", source, Corrections(samples, {209: "0"}, np.arange(210) != 0))
    assert read(tmp_path / "new.npz").rows["label"].tolist() == [*CODES[1:-1], 0]
    assert list(np.load(tmp_path / "new.npz")) == list(arrays)


def test_an_archive_whose_roles_are_not_plain_shows_its_arrays(tmp_path):
    np.savez(source := tmp_path / "t.npz", v=FEATURES, noisy=CODES, clean=CODES[::-1])
    with pytest.raises(GeldError, match=r"'v' \(210, 3\), 'noisy' \(210,\)"):
        read(source)
    assert read(source, label="clean").rows["label"][0] == 2


def sheet(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def test_a_merged_cell_is_that_of_each_of_its_rows(tmp_path):
    rows = [["Trees"], ["label", "Size"], [None, "x", "y"], ["oak", 1, 2], [None, 3, 4], ["elm", 5]]
    samples = read(sheet(tmp_path / "t.xlsx", rows, ["A1:C1", "A2:A3", "B2:C2", "A4:A5", "C5:C6"]))
    assert samples.table.header == ["label", "x", "y"]
    assert samples.table.frame.to_numpy().tolist() == [["oak", 1, 2], ["oak", 3, 4], ["elm", 5, 4]]


@pytest.mark.parametrize("value", [b"<v />", b"<v>0</v>"])
def test_a_formula_that_was_never_computed_is_named(tmp_path, value):
    rows = [["x", "twice", "label"], [1, 2, "a"], [2, "=A3*2", "b"]]
    with zipfile.ZipFile(sheet(tmp_path / "t.xlsx", rows)) as book:
        members = {name: book.read(name).replace(b"<v />", value) for name in book.namelist()}
    source = zipped(tmp_path / "t.xlsx", members)
    assert "'twice' has formulas that were saved without their values" in read(source).warnings[0]
    assert not read(source, ignore=["twice"]).warnings
    with pytest.raises(GeldError, match="cell B3"):
        read(source, label="twice")
