"""Reads a table in any of its formats, and finds its columns by name."""

import re
import zipfile
from pathlib import Path
from typing import Literal

from geld.base.errors import GeldError, suggest
from geld.base.files import reading
from geld.base.text import normalise
from geld.data.readers import arrow, streams
from geld.data.readers.delimited import read_delimited
from geld.data.readers.grid import Table, column_names
from geld.data.readers.records import read_records

Format = Literal["text", "json", "arff", "xlsx", "parquet", "arrow"]
SUFFIXES: dict[Format, tuple[str, ...]] = {
    "text": (".csv", ".tsv"),
    "json": (".json", ".jsonl", ".ndjson"),
    "arff": (".arff",),
    "xlsx": (".xlsx", ".xlsm"),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather", ".ipc", ".arrows"),
}
_OTHER_FORMATS = (".ods", ".numbers", ".npy", ".pkl", ".pickle", ".pt", ".h5", ".rds", ".mat")
_ARCHIVES = (".tar", ".tgz", ".7z", ".rar")
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


def named_format(suffix: str) -> Format | None:
    return next((kind for kind, endings in SUFFIXES.items() if suffix.lower() in endings), None)


def table_format(path: Path) -> Format:
    """Tells the format by the content where it can, since tables come with any extension."""
    if path.is_dir():
        return "arrow" if arrow.shards(path) else "parquet"
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"\xd0\xcf\x11\xe0" or path.suffix.lower() in _OTHER_FORMATS:
        raise GeldError("is in a format that is not read. Save it as CSV, .xlsx or Parquet.")
    if start == b"PAR1" or arrow.form(path):
        return "parquet" if start == b"PAR1" else "arrow"
    if streams.compression(path) == ".zip":
        with zipfile.ZipFile(path) as archive:
            if "[Content_Types].xml" in archive.namelist():
                return "xlsx"
    return _text_format(path)


def _text_format(path: Path) -> Format:
    named = named_format(suffix := streams.inner_suffix(path))
    with streams.open_bytes(path) as stream:
        start = stream.read(100)
    binary = (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", arrow.FILE, arrow.STREAM)
    if suffix in _ARCHIVES + _OTHER_FORMATS or start.startswith(binary):
        raise GeldError("is an archive, and not compressed text. Unpack it.")
    if named in ("json", "arff"):
        return named
    return "json" if named is None and _JSON.match(start) else "text"


def read_table(
    path: Path,
    label: str | None,
    sheet: str | None = None,
    most_rows: int | None = None,
    encoding: str | None = None,
) -> Table:
    """Reads a table. `label` is a column that its header has, or None if it has no header."""
    with reading(path, "a table"):
        kind = table_format(path)
        if kind == "xlsx":
            from geld.data.readers.workbook import read_workbook

            return read_workbook(path, label, sheet, most_rows)
        if kind in ("parquet", "arrow"):
            from geld.data.readers.columnar import read_arrow, read_parquet

            return (read_parquet if kind == "parquet" else read_arrow)(path, most_rows)
        streams.check_compressed(path)
        with streams.decoding(encoding):
            table = _read_text(kind, path, label, most_rows, encoding)
        table.encoding = streams.text_encoding(path, encoding)
        return table


def _read_text(
    kind: Format, path: Path, label: str | None, most_rows: int | None, encoding: str | None
) -> Table:
    if kind == "text":
        return read_delimited(path, label, most_rows, encoding)
    if kind == "json":
        return read_records(path, encoding, most_rows)
    from geld.data.readers.weka import read_arff

    return read_arff(path, encoding, most_rows)


def find_column(table: Table, name: str, flag: str) -> str:
    """The column of that name, whatever its letter case, or at that position from 1."""
    names = list(table.frame.columns)
    written = table.header or names
    matches = [at for at, each in enumerate(written) if each == name] or [
        at
        for at, spellings in enumerate(zip(written, column_names(written), strict=True))
        if normalise(name) in map(normalise, spellings)
    ]
    if len(matches) > 1:
        places = " and ".join(str(at + 1) for at in matches)
        raise GeldError(f"columns {places} are both named '{name}'. Rename one.")
    if matches:
        return names[matches[0]]
    if name in names:
        return name
    if names == [str(at + 1) for at in range(len(names))]:
        raise GeldError(f"has no column names, so {flag} takes a position from 1 to {len(names)}.")
    hint = " If the table has no column names, add --no-header." if name.isdigit() else ""
    raise GeldError(f"has no column '{name}' for {flag}. {suggest(name, names)}{hint}")
