"""Parquet: a file, or a folder of parts."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geld.base.errors import GeldError
from geld.base.files import natural
from geld.base.limits import MOST_ROWS, check_size

if TYPE_CHECKING:
    from geld.data.readers.grid import Table

SUFFIXES = (".parquet", ".pq")


def parts(path: Path) -> list[Path]:
    """The file itself, or the parts in a folder and below it, in the natural order of names."""
    if not path.is_dir():
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name[0] not in "._"]
        files = (Path(folder, name) for name in names if name[0] not in "._")
        found += [file for file in files if file.suffix.lower() in SUFFIXES]
    return sorted(found, key=lambda file: natural(str(file)))


def dataset(path: Path) -> Any:
    """All parts as one. A folder named `key=value` gives its rows that column."""
    import pyarrow as pa
    import pyarrow.dataset as ds
    import pyarrow.parquet as pq

    files = parts(path)
    try:
        # By itself Arrow takes the columns of the first part, and drops those that it lacks.
        schema = pa.unify_schemas(map(pq.read_schema, files), promote_options="permissive")
    except pa.ArrowTypeError as error:
        raise GeldError(f"its parts have columns of different types ({error}).") from None
    folders = (
        folder for file in files if file != path for folder in file.relative_to(path).parts[:-1]
    )
    keys = dict.fromkeys(folder.partition("=")[0] for folder in folders if "=" in folder)
    partitions = [pa.field(key, pa.string()) for key in keys if key not in schema.names]
    return ds.dataset(
        list(map(str, files)),
        schema=pa.schema([*schema, *partitions], schema.metadata),
        partitioning=ds.partitioning(pa.schema(partitions), flavor="hive"),
        partition_base_dir=str(path),
    )


def read_parquet(path: Path, most_rows: int | None) -> "Table":
    """Columns of bytes stay on disk: their cells are the row's (part, number in that part)."""
    import pandas as pd
    import pyarrow as pa

    from geld.data.readers.folders import split_in
    from geld.data.readers.grid import Table
    from geld.data.readers.images import ImageRef

    data = dataset(path)
    sizes = {fragment.path: fragment.count_rows() for fragment in data.get_fragments()}
    check_size(sum(sizes.values()), MOST_ROWS, "rows")
    if not sum(sizes.values()):
        raise GeldError("has no rows.")

    def holds_bytes(kind: Any) -> bool:
        if pa.types.is_struct(kind):
            return bool(kind.get_field_index("bytes") >= 0)
        return kind in (pa.binary(), pa.large_binary(), pa.binary_view())

    columns: dict[str, Any] = {}
    for field in data.schema:
        if holds_bytes(field.type) and _is_large(data, field.name):
            refs = [
                ImageRef(f, row, field.name)
                for f, size in sizes.items()
                for row in range(size)[:most_rows]
            ][:most_rows]
            columns[field.name] = pd.Series(refs, dtype=object)
        else:
            column = data.head(most_rows or MOST_ROWS, columns=[field.name]).column(0)
            # Whole numbers with gaps must not pass through floats, which would round long ids.
            exact = pa.types.is_integer(field.type) and column.null_count
            columns[field.name] = column.to_pandas(types_mapper=pd.ArrowDtype if exact else None)
    names = {part: split_in(os.path.relpath(part, path)) for part in sizes}
    splits = [names[part] for part, size in sizes.items() for _ in range(size)[:most_rows]]
    return Table(pd.DataFrame(columns), splits=splits[:most_rows] if all(names.values()) else None)


def _is_large(data: Any, column: str) -> bool:
    """Tells encoded files from short binary values such as ids."""
    cells = data.head(20, columns=[column]).column(0).to_pylist()
    return any(isinstance(cell, dict) or len(cell or b"") > 40 for cell in cells)
