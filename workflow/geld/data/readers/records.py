"""JSON with an object for each row: one to a line, or all in a list."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.limits import MOST_COLUMNS, MOST_ROWS, check_size
from geld.data.readers.grid import Table, typed_frame
from geld.data.readers.streams import read_lines

Record = dict[str, Any]


@dataclass
class Records:
    rows: Iterable[Record]
    document: Any = None
    """The whole document, if the file is not JSON Lines. `rows` is then a list inside it."""


def open_records(path: Path, encoding: str | None) -> Records:
    lines = (each for each in enumerate(read_lines(path, encoding), start=1) if each[1].strip())
    head = list(islice(lines, 2))
    if not head:
        raise GeldError("is empty.")
    if len(head) == 2 and head[0][1].strip()[0] + head[0][1].strip()[-1] == "{}":
        return Records(_record(_parse(text, at), f"line {at}") for at, text in chain(head, lines))
    rows = document = _parse("".join(read_lines(path, encoding)), 1)
    if isinstance(document, dict):
        lists = [each for each in document.values() if isinstance(each, list) and each]
        lists = [each for each in lists if isinstance(each[0], dict)]
        rows = lists[0] if len(lists) == 1 else None
    if not isinstance(rows, list):
        raise GeldError(
            "is not one list of records. Write an object for each row, as pandas does with "
            "orient='records'."
        )
    for number, row in enumerate(rows, start=1):
        _record(row, f"item {number}")
    return Records(rows, document)


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise GeldError(f"line {line} is not valid JSON ({error.msg}).") from None


def _record(value: Any, place: str) -> Record:
    if not isinstance(value, dict):
        raise GeldError(f"{place} is not an object with a key for each column.")
    return value


def fields(record: Record) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value, and the keys that lead to it. Joined by dots, they name its column."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from (((key, *keys), inner) for keys, inner in fields(value))
        else:
            yield (key,), value


def read_records(path: Path, encoding: str | None, most_rows: int | None) -> Table:
    frame = records_frame(islice(open_records(path, encoding).rows, most_rows))
    if frame.empty:
        raise GeldError("has no rows.")
    return Table(frame)


def records_frame(records: Iterable[Record]) -> pd.DataFrame:
    """A row for each record, and a column `outer.inner` for each nested key."""
    columns: dict[str, dict[int, Any]] = {}
    count = 0
    for count, record in enumerate(records, start=1):
        for keys, value in fields(record):
            columns.setdefault(".".join(map(str, keys)), {})[count - 1] = valid_text(value)
        check_size(len(columns), MOST_COLUMNS, "columns")
        check_size(count, MOST_ROWS, "rows")
    cells = (
        (valid_text(name), pd.Series(list(map(columns[name].get, range(count))), dtype=object))
        for name in columns
    )
    return typed_frame(cells).reindex(range(count))


def valid_text(value: Any) -> Any:
    """Replaces the half of an emoji that is left where a text was cut, and is no character."""
    halved = isinstance(value, str) and not value.isascii()
    return value.encode("utf-8", "replace").decode() if halved else value
