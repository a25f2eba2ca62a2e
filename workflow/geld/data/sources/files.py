"""Samples from a user's file or folder."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.files import reading
from geld.base.text import listing
from geld.data.readers import folders, metadata, unsupported
from geld.data.readers.adapters import file_adapter
from geld.data.readers.images import ImageRef
from geld.data.readers.layouts import layout, table_files
from geld.data.readers.npz import find_keys, named_array, open_npz
from geld.data.readers.tables import read_table, table_format
from geld.data.samples import Samples, labelled
from geld.data.settings import Score
from geld.data.sources.python import from_arrays
from geld.data.sources.tables import from_export, from_table

_TABLE_FLAGS = ("id", "annotator", "group", "image", "text", "ignore", "use", "sheet")


def read_samples(
    settings: Score, path: Path, most_rows: int | None = None, *, may_be_votes: bool = True
) -> Samples:
    """Reads the input, or the trusted set, for which ids and groups are optional.

    `most_rows` stops the reading of a table early. With `may_be_votes`, an export in which several
    annotators labelled one sample is read as votes, though the task is classification.
    """
    with reading(path, "an input"):
        kind = layout(path, settings.first_label)
    with reading(path, "a table"):
        if kind == "table" and (adapter := file_adapter(path, settings, most_rows)):
            return from_export(adapter, settings, path, may_be_votes=may_be_votes)
    if kind in ("table", "metadata"):
        try:
            return _from_tables(settings, path, most_rows, kind == "metadata", may_be_votes)
        except GeldError:
            if path.is_file():
                with reading(path, "a table"):
                    unsupported.refuse_file(path, settings.encoding)
            raise
    with reading(path, "a folder of images" if kind == "folders" else "a .npz file"):
        for key in _TABLE_FLAGS if kind == "npz" else ("label", *_TABLE_FLAGS):
            if getattr(settings, key):
                raise GeldError(f"is not a table, so --{key} does not apply.")
        if len(settings.label_names) > 1:
            raise GeldError("is not a table, so --label names one array, which may be a matrix.")
        return (_from_folders if kind == "folders" else _from_npz)(path, settings)


def _from_tables(
    settings: Score, path: Path, most_rows: int | None, is_listed: bool, may_be_votes: bool
) -> Samples:
    """Reads a table or, if `is_listed`, the metadata files in a folder of images."""
    label = (settings.first_label or "label") if settings.header else None
    if is_listed:
        lists = metadata.files(folders.files_in(path)[1])
        table = metadata.read_metadata(path, lists, label, settings.encoding)
    else:
        table = read_table(path, label, settings.sheet, most_rows, settings.encoding)
    with reading(path, "a table"):
        if settings.sheet is not None and table.sheet is None and path == settings.input:
            raise GeldError("is not a workbook, so --sheet does not apply.")
        samples = from_table(table, settings, path, may_be_votes=may_be_votes)
    if is_listed:
        samples.layout = f"the images that {listing(list(map(folders.printable, lists)))} list"
    elif path.is_dir() and not samples.layout:
        parts = [folders.printable(file.relative_to(path)) for file in table_files(path)]
        samples.layout = f"the {table_format(path).title()} files {listing(parts, 3)}"
    return samples


def _from_npz(path: Path, settings: Score) -> Samples:
    with open_npz(path) as archive:
        sets = find_keys(archive, settings.first_label)

        def joined(role: str) -> Array | None:
            keys = [getattr(each, role) for each in sets.values()]
            arrays = [named_array(archive, key) for key in keys] if all(keys) else []
            return np.concatenate(arrays) if len(arrays) > 1 else next(iter(arrays), None)

        arrays = map(joined, ("features", "labels", "ids", "groups"))
        samples = from_arrays(
            *arrays, missing=settings.missing_label, paths_are_images=False, target=settings.target
        )
        if "" not in sets:
            sizes = [len(archive[each.labels]) for each in sets.values()]
            samples.rows["split"] = np.repeat(list(sets), sizes)
    samples.layout = "; ".join(
        f"features {each.features!r} with labels {each.labels!r}" for each in sets.values()
    )
    samples.columns["label"] = next(iter(sets.values())).labels
    return samples


def _from_folders(root: Path, settings: Score) -> Samples:
    tree = folders.scan(root)
    unsupported.refuse_folder(tree)
    others = listing(list(map(folders.printable, tree.others)), 3)
    if not tree.images:
        hint = f" For a table such as {others}, give the file itself." if others else ""
        raise GeldError(f"holds no images, no class folders of texts and no Parquet files.{hint}")
    if not (tree.classes or settings.reference):
        raise GeldError("has no folder for each class. Make them, or give a table of image paths.")

    def column(values: Any) -> "pd.Series[str]":
        return pd.Series(list(map(folders.printable, values)), dtype=str)

    refs = [ImageRef(str(root / image)) for image in tree.images]
    labels, ids = column(map(tree.label, tree.images)), column(tree.images)
    missing = [*settings.missing_label, *tree.unlabelled]
    samples = labelled(refs, labels.to_frame(), ids, missing=missing, target=settings.target)
    if tree.unlabelled:
        samples.warnings.append(
            f"The images in {listing(tree.unlabelled)} count as having no label. If that is a "
            "class, give its folder another name."
        )
    samples.layout = tree.pattern()
    if tree.has_splits:
        samples.rows["split"] = column(map(tree.split, tree.images))
    elif len(tree.shared) > 1:
        shared = listing(sorted(map(folders.printable, tree.shared)), 3)
        samples.warnings.append(
            f"The top folders are the classes, though each holds {shared}, and all of those are "
            "scored. If those are the classes, name the top folders train, val and test."
        )
    if tree.others:
        has_metadata = metadata.files(tree.others)
        hint = " To take the labels from the metadata, give --label." if has_metadata else ""
        samples.warnings.append(f"Files that are not images were left alone: {others}.{hint}")
    return samples
