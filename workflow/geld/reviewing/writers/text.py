"""Delimited text, JSON and ARFF. Lines that no correction touches are copied as they are."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError
from geld.base.files import atomic
from geld.base.text import cell_text
from geld.data.readers.grid import Table
from geld.data.readers.records import Record, fields, open_records
from geld.data.readers.streams import create_text, read_lines
from geld.reviewing.writers.edits import Edits


@contextmanager
def _created(out: Path, table: Table) -> Iterator[io.TextIOWrapper]:
    try:
        with atomic(out) as scratch, create_text(scratch, out, table.encoding) as stream:
            yield stream
    except UnicodeEncodeError as error:
        raise GeldError(
            f"the input's encoding {table.encoding} has no {error.object[error.start]!r}. Spell "
            "the new label without it, or save the input as UTF-8 and score that."
        ) from None


def write_lines(out: Path, table: Table, lines: Iterable[str]) -> None:
    """Writes text that an adapter has made, in the encoding of its `table`."""
    with _created(out, table) as stream:
        stream.writelines(lines)


def _without_ending(line: str) -> tuple[str, str]:
    """A line's text, and its line ending."""
    text = line.rstrip("\r\n")
    return text, line[len(text) :]


def write_delimited(out: Path, source: Path, table: Table, edits: Edits) -> None:
    """Titles, empty lines, quotation marks and line endings stay, and so do the other fields."""
    added = edits.added_to(table.frame.columns)
    places = {name: at for at, name in enumerate([*table.frame.columns, *added])}
    changed, keep = edits.changed_rows(), edits.keep.tolist()
    width, row = len(table.frame.columns), -1
    with _created(out, table) as stream:
        for number, is_filled, text in _raw_rows(source, table):
            if number == table.header_line and added:
                named = len(table.top_row or table.frame.columns)
                text = _with_fields(text, dict(enumerate(added, start=named)), named, table.dialect)
            elif number > table.header_line and is_filled:
                row += 1
                if not keep[row]:
                    continue
                if row in changed or added:
                    cells = dict.fromkeys(added) | edits.of_row(row)
                    by_place = {places[name]: cell for name, cell in cells.items()}
                    text = _with_fields(text, by_place, width, table.dialect)
            stream.write(text)


def _raw_rows(source: Path, table: Table) -> Iterator[tuple[int, bool, str]]:
    """The number of each row's first line, whether it has any content, and its exact text."""
    held: list[str] = []

    def lines() -> Iterator[str]:
        for line in read_lines(source, table.encoding):
            held.append(line)
            yield line

    number = 1
    for cells in csv.reader(lines(), **table.dialect):
        yield number, any(map(str.strip, cells)), "".join(held)
        number += len(held)
        held.clear()


def _with_fields(
    line: str, cells: Mapping[int, Any], width: int, dialect: Mapping[str, Any]
) -> str:
    """The line with these cells in place. Those from `width` on belong to new columns."""
    separator, quotes = dialect["delimiter"], dialect.get("quoting") != csv.QUOTE_NONE
    padding = " *" if dialect.get("skipinitialspace") else ""
    quoted = '"(?:[^"]|"")*"|' if quotes else ""
    text, ending = _without_ending(line)
    between = re.escape(separator)
    old = re.findall(f"({padding})({quoted}[^{between}]*){between}", text + separator)
    old += [("", "")] * (min(max(cells) + 1, width) - len(old))
    old[width:width] = [("", "") for place in cells if place >= width]
    for place, cell in cells.items():
        space, before = old[place]
        new = "" if cell is None else str(cell)
        is_special = re.search(f"[{between}\r\n]", new)
        if is_special and not quotes:
            raise GeldError(f"the input quotes nothing, so it cannot hold the label {new!r}.")
        would_vanish = (padding and new.startswith(" ")) or (separator == " " and not new)
        if quotes and (is_special or would_vanish or '"' in new or before.startswith('"')):
            new = '"' + new.replace('"', '""') + '"'
        old[place] = space, new
    return str(separator.join(space + field for space, field in old)) + ending


def write_records(out: Path, source: Path, table: Table, edits: Edits) -> None:
    records = open_records(source, table.encoding)
    escaped = all(map(str.isascii, read_lines(source, table.encoding)))
    keys, changed = _key_paths(source, table, edits), edits.changed_rows()

    def edited(row: int, record: Record) -> Record:
        for name, cell in edits.of_row(row).items():
            holder, (*above, key) = record, keys.get(name, (name,))
            for step in above:
                holder[step] = holder.get(step) or {}
                holder = holder[step]
            holder[key] = cell
        return record

    with _created(out, table) as stream:
        if table.encoding.lower().startswith("utf"):  # Half an emoji stays the escape that it was.
            stream.reconfigure(errors="backslashreplace")
        if isinstance(records.rows, list):
            rows = enumerate(records.rows)
            records.rows[:] = [edited(row, record) for row, record in rows if edits.keep[row]]
            json.dump(records.document, stream, ensure_ascii=escaped, indent=1)
            return
        row = -1
        for line in read_lines(source, table.encoding):
            if line.strip():
                row += 1
                if not edits.keep[row]:
                    continue
                if row in changed:
                    text, ending = _without_ending(line)
                    line = json.dumps(edited(row, json.loads(text)), ensure_ascii=escaped) + ending
            stream.write(line)


def _key_paths(source: Path, table: Table, edits: Edits) -> dict[str, tuple[str, ...]]:
    """The keys that lead to each changed column. A record that has no label may lack them."""
    paths: dict[str, tuple[str, ...]] = {}
    wanted = edits.cells.keys() & set(table.frame.columns)
    for record in open_records(source, table.encoding).rows:
        paths |= {".".join(keys): keys for keys, _ in fields(record)}
        if paths.keys() >= wanted:
            break
    return paths


def write_arff(out: Path, source: Path, table: Table, edits: Edits) -> None:
    """An attribute is declared anew if its type cannot hold the new labels."""
    from geld.data.readers.weka import ATTRIBUTE, decode_arff

    added = edits.added_to(table.frame.columns)
    content = decode_arff(read_lines(source, table.encoding))
    lines, attributes = read_lines(source, table.encoding), iter(content["attributes"])
    with _created(out, table) as stream:
        for line in lines:
            if found := ATTRIBUTE.match(line):
                name, kind = next(attributes)
                if wider := _wider_type(kind, list(edits.cells.get(name, {}).values())):
                    line = f"@attribute {found[1]} {wider}\n"
            if line.strip().lower().startswith("@data"):
                for name in added:
                    kind = _wider_type([], list(edits.cells[name].values()))
                    stream.write(f"@attribute {_arff_cell(name)} {kind or 'string'}\n")
                stream.write(line)
                break
            stream.write(line)
        row = -1
        for line in lines:
            if line.strip() and not line.lstrip().startswith("%"):
                row, old = row + 1, next(content["data"])
                if not edits.keep[row]:
                    continue
                if changes := dict.fromkeys(added) | edits.of_row(row):
                    cells = dict(zip(table.frame.columns, old, strict=True)) | changes
                    line = ",".join(map(_arff_cell, cells.values())) + _without_ending(line)[1]
            stream.write(line)


def _wider_type(kind: str | list[str], cells: list[Any]) -> str | None:
    """The type that an attribute needs for these cells, or None if its own holds them."""
    if isinstance(kind, list):
        values = dict.fromkeys(kind + [cell_text(cell) for cell in cells if cell is not None])
        return f"{{{','.join(map(_arff_cell, values))}}}" if len(values) > len(kind) else None
    if kind in ("NUMERIC", "REAL", "INTEGER") and str in map(type, cells):
        return "string"
    return "numeric" if kind == "INTEGER" and float in map(type, cells) else None


def _arff_cell(cell: Any) -> str:
    import arff

    if cell is None:
        return "?"
    return f"'{cell}'" if cell in ("", "?") else str(arff.encode_string(cell_text(cell)))
