"""Writes Parquet and Arrow, keeping their schemas."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from geld.base.arrays import Mask
from geld.base.files import atomic, digest, file_checksum, save_text
from geld.base.text import cell_text
from geld.data.readers import arrow, parquet
from geld.data.readers.grid import Table, distinct_names
from geld.reviewing.writers.edits import Edits
from geld.reviewing.writers.tree import copy_tree


def write_parquet(out: Path, source: Path, table: Table, edits: Edits) -> None:
    """Writes all parts as one file, with a column for the splits that their names gave."""
    import pyarrow.parquet as pq

    data = parquet.dataset(source)
    if table.splits and len(set(table.splits)) > 1 and "split" not in data.schema.names:
        edits = replace(edits, cells=edits.cells | {"split": dict(enumerate(table.splits))})
    schema, columns = _changes(data, edits)
    with atomic(out) as scratch, pq.ParquetWriter(scratch, schema) as writer:
        for each in _edited(data.to_batches(batch_size=8192), schema, columns, edits.keep):
            writer.write_table(each)


def write_arrow(out: Path, source: Path, table: Table, edits: Edits) -> None:
    with atomic(out) as scratch:
        _write_shards({source: scratch}, source, edits)


def write_saved_set(out: Path, source: Path, edits: Edits) -> None:
    """Writes a folder that Hugging Face's `load_from_disk` opens."""
    from geld.data.readers.columnar import hub_features, hub_header

    targets = {file: out / file.relative_to(source) for file in arrow.shards(source)}
    # The library's caches hold results that it worked out from the old labels.
    replaced = [*targets, *source.rglob("cache-*.arrow")]
    copy_tree(source, out, {PurePosixPath(file.relative_to(source)): () for file in replaced})
    for target in targets.values():
        target.parent.mkdir(parents=True, exist_ok=True)
    features = hub_features(hub_header(_write_shards(targets, source, edits)))
    for folder in {file.parent for file in targets.values()}:
        # The library finds its cached results by the fingerprint.
        fingerprint = digest(map(file_checksum, sorted(folder.glob("*.arrow"))))[:16]
        _update(folder / "state.json", {"_fingerprint": fingerprint})
        _update(folder / "dataset_info.json", {"features": features or None})


def _update(path: Path, values: dict[str, Any]) -> None:
    save_text(path, json.dumps(json.loads(path.read_bytes()) | values, indent=2))


def _write_shards(targets: dict[Path, Path], source: Path, edits: Edits) -> Any:
    import pyarrow.dataset as ds

    from geld.data.readers.columnar import joined

    tables = arrow.tables(source)
    whole = joined(list(tables.values())).unify_dictionaries()
    (schema, columns), start = _changes(ds.dataset(whole), edits), 0
    for file, target in targets.items():
        rows = slice(start, start + len(tables.get(str(file), ())))
        start = rows.stop
        own = {name: column[rows] for name, column in columns.items()}
        create = pa.ipc.new_stream if arrow.form(file) == arrow.STREAM else pa.ipc.new_file
        with create(str(target), schema) as writer:
            for each in _edited(whole[rows].to_batches(8192), schema, own, edits.keep[rows]):
                writer.write_table(each)
    return schema


def _edited(
    batches: Iterable[Any], schema: Any, columns: dict[str, Any], keep: Mask
) -> Iterator[Any]:
    start = 0
    for batch in batches:
        rows = slice(start, start + len(batch))
        start = rows.stop
        cells = [columns[n][rows] if n in columns else batch[n] for n in schema.names]
        whole = pa.Table.from_arrays(cells, schema=schema)
        # Arrow cannot filter every type, but it can slice them all.
        runs = np.flatnonzero(np.diff(keep[rows], prepend=False, append=False)).reshape(-1, 2)
        if len(runs):
            yield pa.concat_tables([whole[first:end] for first, end in runs]).combine_chunks()


def _changes(data: Any, edits: Edits) -> tuple[Any, dict[str, Any]]:
    """The new schema, and the whole of each column that changes."""
    schema, columns = data.schema, {}
    for name, cells in edits.cells.items():
        if not cells:
            continue
        if name not in schema.names:
            columns[name] = pa.array(list(map(cells.get, range(len(edits.keep)))))
            schema = _described(schema.append(pa.field(name, columns[name].type)), name)
            continue
        schema, coded = _with_codes(schema, name, cells)
        columns[name] = _column(data.to_table(columns=[name]).column(0), coded)
        field = schema.field(name)
        if columns[name].type != field.type:
            at = schema.get_field_index(name)
            schema = _described(schema.set(at, field.with_type(columns[name].type)), name)
    return schema, columns


def _described(schema: Any, column: str) -> Any:
    """The schema, with what pandas and Hugging Face note of a column brought up to its type."""
    from geld.data.readers.columnar import HUB_KEY, hub_features, hub_header

    notes = dict(schema.metadata or {})
    if layout := schema.pandas_metadata:
        layout["columns"] = [each for each in layout["columns"] if each["field_name"] != column]
        notes[b"pandas"] = json.dumps(layout)
    header = hub_header(schema)
    if features := hub_features(header):
        features[column] = _hub_feature(schema.field(column).type)
        notes[HUB_KEY] = json.dumps(header)
    return schema.with_metadata(notes)


def _hub_feature(kind: Any) -> dict[str, Any]:
    if pa.types.is_list(kind):
        return {"feature": _hub_feature(kind.value_type), "_type": "Sequence"}
    return {"dtype": "float64" if kind == pa.float64() else str(kind), "_type": "Value"}


def _with_codes(schema: Any, column: str, cells: dict[int, Any]) -> tuple[Any, dict[int, Any]]:
    """Turns names into numbers where the file numbers its classes. A new class gets the next."""
    from geld.data.readers.columnar import HUB_KEY, class_labels, hub_features, hub_header

    header = hub_header(schema)
    if (feature := class_labels(hub_features(header)).get(column)) is None:
        return schema, cells
    codes = {name: code for code, name in enumerate(distinct_names(feature["names"]))}

    def coded(cell: Any) -> Any:
        if isinstance(cell, list):
            return list(map(coded, cell))
        if isinstance(cell, str) and cell not in codes:
            codes[cell] = len(codes)
            feature["names"].append(cell)
        return codes[cell] if isinstance(cell, str) else cell

    cells = {row: coded(cell) for row, cell in cells.items()}
    return schema.with_metadata(schema.metadata | {HUB_KEY: json.dumps(header)}), cells


def _column(old: Any, changes: dict[int, Any]) -> Any:
    """The column with its changes, in its own type or the nearest that holds them."""
    kind, cells = old.type, old.to_pylist()
    for row, cell in changes.items():
        is_image_path = pa.types.is_struct(kind) and isinstance(cell, str)
        cells[row] = cells[row] | {"path": cell} if is_image_path else cell
    if pa.types.is_integer(kind) and any(type(cell) is float for cell in changes.values()):
        kind = pa.float64()  # Arrow would cut the fraction off.
    try:
        if not pa.types.is_dictionary(kind):
            return pa.array(cells, kind)
        # The categories keep their order, and new ones follow.
        levels = old.combine_chunks().dictionary.to_pylist()
        levels = [each for each in dict.fromkeys(levels + cells) if each is not None]
        places = {level: at for at, level in enumerate(levels)}
        indices = pa.array(list(map(places.get, cells)), kind.index_type)
        levels = pa.array(levels, kind.value_type)
        return pa.DictionaryArray.from_arrays(indices, levels, ordered=kind.ordered)
    except (pa.ArrowException, OverflowError):  # A new label does not fit the column's type.
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(cells)
        return pa.array(list(map(_as_text, cells)))


def _as_text(cell: Any) -> Any:
    if isinstance(cell, list):
        return list(map(_as_text, cell))
    return cell if cell is None else cell_text(cell)
