"""Cells that hold lists and records, whether as Python's objects or saved as text."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from geld.core.targets.votes.lists import is_gap, unpacked
from geld.data.readers.records import fields, records_frame

_FIRST_CELLS = 50


def as_list(cell: Any) -> list[Any]:
    """The items of a list. A gap has none, and any other value is the only one."""
    cell = unpacked(cell)
    if isinstance(cell, list | tuple):
        return list(cell)
    return [] if is_gap(cell) else [cell]


def first_item(cells: Iterable[Any]) -> Any:
    """The first item in a column of lists, or the first value in any other column."""
    return next((item for cell in cells for item in as_list(cell)), None)


def holds_lists(column: "pd.Series[Any]") -> bool:
    cells = (unpacked(cell) for cell in column if not is_gap(cell))
    return isinstance(next(cells, None), list | tuple)


def nested_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The first rows of the columns that may hold lists or records."""
    return frame.head(_FIRST_CELLS).select_dtypes(include=["object", "string"])


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """Gives a column of records the columns that it would have if it were read from JSON."""
    for name, head in nested_columns(frame).items():
        first = unpacked(next((cell for cell in head if not is_gap(cell)), None))
        if not isinstance(first, dict) or "bytes" in first:  # Those are images.
            continue
        cells = [None if is_gap(cell) else unpacked(cell) for cell in frame[name]]
        if all(isinstance(cell, dict | None) for cell in cells):
            inner = records_frame({str(name): cell or {}} for cell in cells).set_axis(frame.index)
            frame = frame.drop(columns=name).assign(**dict(inner.items()))  # type: ignore[arg-type]
    return frame


def with_value(record: Any, column: str, value: Any) -> Any:
    """A copy of the record with a new value under the keys that the dotted `column` names."""
    paths = {".".join(keys): keys for keys, _ in fields(record)}

    def changed(holder: Any, keys: tuple[str, ...]) -> Any:
        if not keys:
            return value
        holder = holder or {}
        return holder | {keys[0]: changed(holder.get(keys[0]), keys[1:])}

    return changed(record, paths.get(column, tuple(column.split("."))))


def nested_again(
    cells: Mapping[str, Mapping[int, Any]], source: pd.DataFrame
) -> dict[str, dict[int, Any]]:
    """Turns new cells of the flattened frame into cells of the `source`, as it writes its own."""
    found: dict[str, dict[int, Any]] = {}
    for name, changes in cells.items():
        holders = (each for each in source.columns if name.startswith(f"{each}."))
        if name in source or (holder := next(holders, None)) is None:
            found.setdefault(name, {}).update(changes)
            continue
        records = found.setdefault(holder, {})
        for line, value in changes.items():
            old = records.get(line) or first_item([source[holder].iloc[line]]) or {}
            records[line] = with_value(old, name.removeprefix(f"{holder}."), value)
    for name in source.select_dtypes("string").columns.intersection(list(found)):
        found[name] = {
            line: _as_written(cell, source[name].iloc[line]) for line, cell in found[name].items()
        }
    return found


def _as_written(cell: Any, old: Any) -> Any:
    """In a column of text, a list or record is JSON, unless the old cell was printed by Python."""
    if not isinstance(cell, list | dict):
        return cell
    if str(old).startswith(("['", "{'", "[{'")):
        return repr(cell)
    return json.dumps(cell, ensure_ascii=False)
