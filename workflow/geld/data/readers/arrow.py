"""Arrow: a Feather or IPC file, or a folder that Hugging Face's `save_to_disk` wrote."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError
from geld.base.limits import MOST_ROWS, check_size

FILE, STREAM, OLD_FEATHER = b"ARROW1", b"\xff\xff\xff\xff", b"FEA1"
"""The first bytes of each of Arrow's three file forms."""


def form(path: Path) -> bytes | None:
    with path.open("rb") as stream:
        start = stream.read(6)
    return next(filter(start.startswith, (FILE, STREAM, OLD_FEATHER)), None)


def shards(path: Path) -> list[Path]:
    """Returns the file itself, or those that the folder's index lists, which leaves caches out."""
    if not path.is_dir():
        return [path]
    if (splits := path / "dataset_dict.json").is_file():
        names = json.loads(splits.read_bytes())["splits"]
        return [file for name in names for file in shards(_inside(path, name))]
    if (state := path / "state.json").is_file() and (path / "dataset_info.json").is_file():
        files = json.loads(state.read_bytes())["_data_files"]
        return [_inside(path, each["filename"]) for each in files]
    return []


def _inside(folder: Path, name: str) -> Path:
    if name not in (each.name for each in folder.iterdir()):
        raise GeldError(f"lacks {name!r}, which its index lists. Save it again.")
    return folder / name


def batches(file: Path) -> Iterator[Any]:
    """Yields the record batches. The file is mapped, so what is not compressed takes no memory."""
    import pyarrow as pa
    import pyarrow.feather

    if (kind := form(file)) == OLD_FEATHER:
        yield from pyarrow.feather.read_table(file).to_batches()
    elif kind == FILE:
        reader = pa.ipc.open_file(pa.memory_map(str(file)))
        yield from map(reader.get_batch, range(reader.num_record_batches))
    else:
        yield from pa.ipc.open_stream(pa.memory_map(str(file)))


def tables(path: Path) -> dict[str, Any]:
    """The table of each shard that has rows, by the shard's path."""
    import pyarrow as pa
    import pyarrow.dataset as ds

    found, count = {}, 0
    for file in shards(path):
        if form(file) == FILE:  # It states its length, so nothing need be unpacked.
            check_size(count + ds.dataset(file, format="ipc").count_rows(), MOST_ROWS, "rows")
        parts = []
        for batch in batches(file):
            check_size(count := count + len(batch), MOST_ROWS, "rows")
            parts.append(batch)
        if parts:
            found[str(file)] = pa.Table.from_batches(parts)
    return found
