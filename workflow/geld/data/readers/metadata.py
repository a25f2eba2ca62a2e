"""Images whose labels are in a metadata file beside them, as on the Hugging Face hub."""

from pathlib import Path, PurePosixPath

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, normalise
from geld.data.readers.grid import Table
from geld.data.readers.image_names import find_images, names_image
from geld.data.readers.splits import split_in
from geld.data.readers.tables import find_column, read_table

NAMES = ("metadata.csv", "metadata.jsonl", "metadata.parquet")


def files(others: list[PurePosixPath]) -> list[PurePosixPath]:
    return [file for file in others if file.name.lower() in NAMES]


def read_metadata(
    root: Path, lists: list[PurePosixPath], label: str | None, encoding: str | None
) -> Table:
    """Joins the metadata files into one table. A split may lack the labels."""
    parts = {root / file: read_table(root / file, label, encoding=encoding) for file in lists}
    frames = [part.frame for part in parts.values()]
    table = Table(pd.concat(frames, ignore_index=True), parts=parts)
    splits = [split_in(str(file.parent)) for file in lists]
    if all(splits):
        table.splits = [split for split, f in zip(splits, frames, strict=True) for _ in f.index]
    for part in parts.values():
        table.class_names |= part.class_names
        table.warnings += part.warnings
    return table


def listed_images(table: Table, name: str | None) -> tuple[str, list[str]]:
    """Returns the column of images and their paths, which start from each part's own folder."""
    heads = table.frame.head(10)
    columns = [find_column(table, name, "--image")] if name else []
    columns += [each for each in heads.columns if normalise(each) == "file_name"]
    columns += [each for each in heads.columns if any(map(names_image, heads[each]))]
    if not columns:
        raise GeldError("its metadata has no column file_name. Name the images' with --image.")
    names, paths = as_text(table.frame[columns[0]]).str.strip().tolist(), list[str]()
    for file, part in table.parts.items():
        paths += find_images(names[len(paths) : len(paths) + len(part.frame)], [file.parent])
    return columns[0], paths
