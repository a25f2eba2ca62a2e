"""What kind of input a path is, and the files that make it up."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Literal

from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.data.readers import arrow, folders, metadata, parquet
from geld.data.readers.adapters import export_files
from geld.data.readers.tables import find_column

Layout = Literal["folders", "metadata", "npz", "table"]
_FEWEST_IMAGES = 20
"""Fewer images than this beside Parquet parts are taken for the pictures of a README."""


def layout(path: Path, label: str | None = None) -> Layout:
    """Tells the kinds of input apart. A folder that an adapter reads counts as a table.

    `label` is the column that the user has named, which only a table can have.
    """
    if not path.is_dir():
        return "npz" if path.suffix.lower() == ".npz" else "table"
    if arrow.shards(path) or export_files(path):
        return "table"
    if not any(map(_is_table, (name for *_, names in os.walk(path) for name in names))):
        return "folders"
    images, others = folders.files_in(path)
    if images and (lists := metadata.files(others)):
        if label or not _has_classes(path, 2) or _relabels(path, lists):
            return "metadata"
        return "folders"
    if not parquet.parts(path):
        return "folders"
    return "folders" if not label and _has_classes(path, _FEWEST_IMAGES) else "table"


def _is_table(name: str) -> bool:
    return name.lower() in metadata.NAMES or name.lower().endswith(parquet.SUFFIXES)


def _has_classes(path: Path, fewest_images: int) -> bool:
    with suppress(GeldError):
        tree = folders.scan(path)
        return len(tree.classes) > 1 and len(tree.images) >= fewest_images
    return False


def _relabels(path: Path, lists: list[PurePosixPath]) -> bool:
    """Whether the metadata has labels that are not just other names for the class folders."""
    tree = folders.scan(path)
    by_name = {str(path / image): tree.label(image) for image in tree.images}
    try:
        table = metadata.read_metadata(path, lists, "label", None)
        labels = as_text(table.frame[find_column(table, "label", "--label")])
        _, paths = metadata.listed_images(table, None)
    except GeldError:
        return False
    pairs = {(by_name[p], label) for p, label in zip(paths, labels, strict=True) if p in by_name}
    return any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True))


def table_files(path: Path) -> list[Path]:
    """The files of a table, which is one file, a folder of parts, or a tool's export."""
    return arrow.shards(path) or export_files(path) or parquet.parts(path)
