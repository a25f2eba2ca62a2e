"""From Parquet or Arrow to a table. Columns of bytes stay on disk, and their cells point there."""

import json
import os
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from geld.base.errors import GeldError
from geld.base.limits import MOST_COLUMNS, MOST_ROWS, check_size
from geld.data.readers import arrow, parquet
from geld.data.readers.grid import Table
from geld.data.readers.images import ImageRef, image_sources
from geld.data.readers.splits import split_in

HUB_KEY = b"huggingface"


def read_parquet(path: Path, most_rows: int | None) -> Table:
    data = parquet.dataset(path)
    sizes = {fragment.path: fragment.count_rows() for fragment in data.get_fragments()}
    return _table(data, sizes, path, most_rows)


def read_arrow(path: Path, most_rows: int | None) -> Table:
    if not (tables := arrow.tables(path)):
        raise GeldError("has no rows.")
    sizes = {file: len(table) for file, table in tables.items()}
    return _table(ds.dataset(joined(list(tables.values()))), sizes, path, most_rows)


def joined(tables: list[Any]) -> Any:
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowTypeError as error:
        raise GeldError(f"its parts have columns of different types ({error}).") from None


def _table(data: Any, sizes: dict[str, int], path: Path, most_rows: int | None) -> Table:
    check_size(sum(sizes.values()), MOST_ROWS, "rows")
    check_size(len(data.schema), MOST_COLUMNS, "columns")
    if not sum(sizes.values()):
        raise GeldError("has no rows.")
    columns: dict[str, Any] = {}
    for field in data.schema:
        if _holds_bytes(field.type) and _is_large(data, field.name):
            refs = [
                ImageRef(f, row, field.name)
                for f, size in sizes.items()
                for row in range(size)[:most_rows]
            ][:most_rows]
            columns[field.name] = pd.Series(_linked(data, refs), dtype=object)
        else:
            column = data.head(most_rows or MOST_ROWS, columns=[field.name]).column(0)
            # Whole numbers with gaps must not pass through floats, which would round long ids.
            exact = pa.types.is_integer(field.type) and column.null_count
            columns[field.name] = column.to_pandas(types_mapper=pd.ArrowDtype if exact else None)
    names = {part: split_in(os.path.relpath(part, path)) for part in sizes}
    table = Table(pd.DataFrame(columns, copy=False))
    if all(names.values()):
        splits = [names[part] for part, size in sizes.items() for _ in range(size)[:most_rows]]
        table.splits = splits[:most_rows]
    table.class_names = class_names_in(data.schema)
    return table


def class_names_in(schema: Any) -> dict[str, list[str]]:
    """What the numbers stand for, in each column that Hugging Face's metadata gives classes."""
    features = class_labels(hub_features(hub_header(schema)))
    return {name: feature["names"] for name, feature in features.items()}


def hub_header(schema: Any) -> Any:
    """The metadata that Hugging Face's `datasets` stores in a schema."""
    return json.loads((schema.metadata or {}).get(HUB_KEY, b"{}"))


def hub_features(header: Any) -> dict[str, Any]:
    return header.get("info", {}).get("features") or {}


def class_labels(features: Any, path: tuple[str, ...] = ()) -> dict[str, Any]:
    """Each `ClassLabel` among the features, by its column. It may be inside a list or a record."""
    if isinstance(features, list) and features:
        return class_labels(features[0], path)
    if not isinstance(features, dict):
        return {}
    if features.get("_type") == "ClassLabel":
        return {".".join(path): features}
    if "_type" in features:
        return class_labels(features.get("feature"), path)
    inner = (class_labels(feature, (*path, key)) for key, feature in features.items())
    return {name: feature for each in inner for name, feature in each.items()}


def _linked(data: Any, refs: list[ImageRef]) -> list[ImageRef]:
    """Points to the files themselves where cells hold only paths.

    Those files can change while the table does not, so their own times must be watched.
    """
    first = data.head(1, columns=[refs[0].column]).column(0)[0].as_py()
    if not isinstance(first, dict) or first["bytes"]:
        return refs
    pairs = zip(refs, image_sources(refs), strict=True)
    return [ImageRef(str(cell)) if isinstance(cell, Path) else ref for ref, cell in pairs]


def _holds_bytes(kind: Any) -> bool:
    if pa.types.is_struct(kind):
        return bool(kind.get_field_index("bytes") >= 0)
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def _is_large(data: Any, column: str) -> bool:
    """Tells encoded files from short binary values such as ids."""
    cells = data.head(20, columns=[column]).column(0).to_pylist()
    return any(isinstance(cell, dict) or len(cell or b"") > 40 for cell in cells)
