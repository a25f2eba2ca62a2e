"""Delimited text, JSON and ARFF, in the input's encoding."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError
from geld.base.files import atomic
from geld.base.text import cell_text
from geld.data.readers.grid import Table
from geld.data.readers.records import Record, fields, open_records
from geld.data.readers.streams import create_text, read_lines
from geld.review.writers.edits import Edits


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


def edited_rows(table: Table, edits: Edits) -> Iterator[list[Any]]:
    """The header, if there is one, and the rows that are kept."""
    added = edits.added_to(table.frame.columns)
    if table.header is not None:
        yield [*(table.top_row or table.header), *added]
    places = {name: at for at, name in enumerate([*table.frame.columns, *added])}
    for row, old in enumerate(table.frame.itertuples(index=False, name=None)):
        if edits.keep[row]:
            cells = [*old, *[None] * len(added)]
            for name, cell in edits.of_row(row).items():
                cells[places[name]] = cell
            yield cells


def write_delimited(out: Path, source: Path, table: Table, edits: Edits) -> None:
    ending = "\r\n" if any("\r" in line for line in read_lines(source, table.encoding)) else "\n"
    with _created(out, table) as stream:
        csv.writer(stream, lineterminator=ending, **table.dialect).writerows(
            edited_rows(table, edits)
        )


def write_records(out: Path, source: Path, table: Table, edits: Edits) -> None:
    records = open_records(source, table.encoding)
    escaped = all(map(str.isascii, read_lines(source, table.encoding)))
    keys = _key_paths(source, table, edits)

    def edited(row: int, record: Record) -> Record:
        for name, cell in edits.of_row(row).items():
            holder, (*above, key) = record, keys.get(name, (name,))
            for step in above:
                holder[step] = holder.get(step) or {}
                holder = holder[step]
            holder[key] = cell
        return record

    kept = (edited(row, record) for row, record in enumerate(records.rows) if edits.keep[row])
    with _created(out, table) as stream:
        if table.encoding.lower().startswith("utf"):  # Half an emoji stays the escape that it was.
            stream.reconfigure(errors="backslashreplace")
        if isinstance(records.rows, list):
            records.rows[:] = list(kept)
            json.dump(records.document, stream, ensure_ascii=escaped, indent=1)
        else:
            stream.writelines(json.dumps(record, ensure_ascii=escaped) + "\n" for record in kept)


def _key_paths(source: Path, table: Table, edits: Edits) -> dict[str, tuple[str, ...]]:
    """The keys that lead to each changed column. A record that has no label may lack them."""
    paths: dict[str, tuple[str, ...]] = {}
    for record in open_records(source, table.encoding).rows:
        paths |= {".".join(keys): keys for keys, _ in fields(record)}
        if paths.keys() >= edits.cells.keys():
            break
    return paths


def write_arff(out: Path, source: Path, table: Table, edits: Edits) -> None:
    """Lines that do not change are copied, comments included."""
    import arff

    from geld.data.readers.weka import ATTRIBUTE, decode_arff

    def encoded(cell: Any) -> str:
        quoted = cell in ("", "?")
        return (
            "?" if cell is None else f"'{cell}'" if quoted else arff.encode_string(cell_text(cell))
        )

    if added := edits.added_to(table.frame.columns):
        raise GeldError(
            f"the input has no attribute {added[0]!r}. Add one and score it again, which keeps "
            "the decisions."
        )
    content, lines = (
        decode_arff(read_lines(source, table.encoding)),
        read_lines(source, table.encoding),
    )
    attributes = iter(content["attributes"])
    with _created(out, table) as stream:
        for line in lines:
            if found := ATTRIBUTE.match(line):
                name, kind = next(attributes)
                new = list(edits.cells.get(name, {}).values())
                if isinstance(kind, list) and set(new) - set(kind):
                    values = ",".join(map(encoded, dict.fromkeys(kind + new)))
                    line = f"@attribute {found[1]} {{{values}}}\n"
                elif kind in ("NUMERIC", "REAL", "INTEGER") and str in map(type, new):
                    line = f"@attribute {found[1]} string\n"
                elif kind == "INTEGER" and float in map(type, new):
                    line = f"@attribute {found[1]} numeric\n"
            stream.write(line)
            if line.strip().lower().startswith("@data"):
                break
        row = -1
        for line in lines:
            if line.strip() and not line.lstrip().startswith("%"):
                row, cells = row + 1, next(content["data"])
                if changes := edits.of_row(row):
                    named = zip(table.frame.columns, cells, strict=True)
                    ending = line[len(line.rstrip("\r\n")) :]
                    line = ",".join(encoded(changes.get(*each)) for each in named) + ending
                line *= bool(edits.keep[row])
            stream.write(line)
