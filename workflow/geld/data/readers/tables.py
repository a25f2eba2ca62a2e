"""Reads a table in any of its formats, and finds its columns by name."""

from pathlib import Path
from typing import Literal

from geld.base.errors import GeldError, suggest
from geld.base.files import reading
from geld.base.text import normalise
from geld.data.readers import parquet
from geld.data.readers.delimited import read_delimited
from geld.data.readers.grid import Table

Format = Literal["text", "xlsx", "parquet"]
_OTHER_FORMATS = (".ods", ".numbers", ".gz", ".zip", ".json", ".jsonl", ".npy", ".feather", ".pkl")


def table_format(path: Path) -> Format:
    """By content, since tables come with any extension."""
    if path.is_dir():
        return "parquet"
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"\xd0\xcf\x11\xe0" or path.suffix.lower() in _OTHER_FORMATS:
        raise GeldError("is in a format that is not read. Save it as CSV, .xlsx or Parquet.")
    return "parquet" if start == b"PAR1" else "xlsx" if start == b"PK\x03\x04" else "text"


def read_table(
    path: Path,
    label: str | None,
    sheet: str | None = None,
    most_rows: int | None = None,
    encoding: str | None = None,
) -> Table:
    """`label` is a column that the header has. Without it, the table has no header."""
    with reading(path, "a table"):
        kind = table_format(path)
        if kind == "xlsx":
            from geld.data.readers.workbook import read_workbook

            return read_workbook(path, label, sheet, most_rows)
        return (
            parquet.read_parquet(path, most_rows)
            if kind == "parquet"
            else read_delimited(path, label, most_rows, encoding)
        )


def find_column(table: Table, name: str, flag: str) -> str:
    """The column of that name, whatever its letter case, or at that position from 1."""
    names = list(table.frame.columns)
    written = table.header or names
    matches = [at for at, each in enumerate(written) if each == name] or [
        at for at, each in enumerate(written) if normalise(each) == normalise(name)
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
