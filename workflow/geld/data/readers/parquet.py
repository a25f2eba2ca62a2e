"""Parquet: a file, or a folder of parts."""

import os
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError
from geld.base.files import natural

SUFFIXES = (".parquet", ".pq")


def parts(path: Path) -> list[Path]:
    """The file itself, or the parts in a folder and below it, in the natural order of names."""
    if not path.is_dir():
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name[0] not in "._"]
        visible = (name for name in names if name[0] not in "._")
        found += [Path(folder, name) for name in visible if name.lower().endswith(SUFFIXES)]
    return sorted(found, key=lambda file: natural(str(file)))


def dataset(path: Path) -> Any:
    """Opens all parts as one data set. A folder named `key=value` gives its rows that column."""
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
