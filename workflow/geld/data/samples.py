"""Any input as rows with an id, a label, and a table's cells, a vector or an image."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Mask, blocks
from geld.base.errors import GeldError
from geld.base.files import reading
from geld.base.limits import MOST_COLUMNS, MOST_ROWS, check_size
from geld.base.text import as_text, is_blank, listing, normalise
from geld.core.prepared import Rows
from geld.data.readers import folders, images, parquet
from geld.data.readers.grid import Table, distinct_names
from geld.data.readers.images import ImageRef
from geld.data.readers.npz import named_array, open_npz
from geld.data.readers.tables import find_column, read_table
from geld.data.settings import Score

EMBEDDING_WIDTH = 100
"""An array with at least this many columns is taken for embeddings, a narrower one for a table."""

Layout = Literal["folders", "npz", "table"]


@dataclass
class Samples:
    rows: pd.DataFrame
    """`id`, `label` and `note`, and perhaps `group` and `split`. A row with a note is left out."""
    content: pd.DataFrame | Array | list[ImageRef]
    """What a learner may use: the feature columns of a table, an array, or images."""
    table: Table | None = None
    """The whole table, if the input is one."""
    roles: dict[str, str] = field(default_factory=dict)
    """The columns of that table which are not features, and what they are instead."""
    warnings: list[str] = field(default_factory=list)
    stated: Rows | None = None
    """The ids, target and groups of a source that defines them. `label` is then encoded already."""

    @property
    def kind(self) -> Literal["table", "images", "embeddings"]:
        if isinstance(self.content, pd.DataFrame):
            return "table"
        return "images" if isinstance(self.content, list) else "embeddings"

    @property
    def usable(self) -> Mask:
        return (self.rows["note"] == "").to_numpy()

    def leave_out(self, rows: Any, note: str) -> None:
        self.rows.loc[np.asarray(rows) & self.usable, "note"] = note


def layout(path: Path) -> Layout:
    if path.is_dir():
        return "folders" if folders.holds_images(path) or not parquet.parts(path) else "table"
    return "npz" if path.suffix.lower() == ".npz" else "table"


def read_samples(settings: Score, path: Path, most_rows: int | None = None) -> Samples:
    """The input, or the trusted set, for which ids and groups are optional.

    `most_rows` stops the reading of a table early.
    """
    kind = layout(path)
    if kind == "table":
        label = settings.label or "label"
        table = read_table(
            path, label if settings.header else None, settings.sheet, most_rows, settings.encoding
        )
        with reading(path, "a table"):
            if settings.sheet is not None and table.sheet is None and path == settings.input:
                raise GeldError("is not a workbook, so --sheet does not apply.")
            return _from_table(table, settings, path)
    with reading(path, "a folder of images" if kind == "folders" else "a .npz file"):
        for key in ("label", "id", "group", "image", "ignore", "sheet"):
            if getattr(settings, key):
                raise GeldError(f"is not a table, so --{key} does not apply.")
        return _from_folders(path) if kind == "folders" else _from_npz(path)


def from_arrays(features: Any, labels: Any, ids: Any = None, groups: Any = None) -> Samples:
    """Rows are matched by position, whatever index they have."""
    if hasattr(features, "toarray"):
        raise GeldError("X is sparse. Reduce it first, for example with TruncatedSVD.")
    content = features if isinstance(features, pd.DataFrame) else np.asarray(features)
    if content.ndim == 1 and content.dtype.kind in "OUT":
        content = pd.DataFrame({"text": content})
    if content.ndim < 2 or not content.size:
        raise GeldError(f"X has shape {content.shape}. It needs a row of features for each sample.")
    check_size(len(content), MOST_ROWS, "rows")
    is_pixels = content.ndim == 4 and content.dtype == np.uint8
    if isinstance(content, np.ndarray) and not is_pixels:
        content = content.reshape(len(content), -1)
        numeric = content.dtype.kind in "biuf"
        # Embeddings have no gaps, but for the odd failure.
        gappy = numeric and np.isnan(content[:: max(len(content) // 1000, 1)]).any(1).mean() > 0.05
        if content.shape[1] < EMBEDDING_WIDTH or gappy or not numeric:
            content = pd.DataFrame(content).infer_objects()
    if isinstance(content, pd.DataFrame):
        check_size(content.shape[1], MOST_COLUMNS, "columns")
        content = content.set_axis(distinct_names(content.columns), axis=1).reset_index(drop=True)
    named = {"y": labels, "ids": ids, "groups": groups}
    columns = {name: _series(name, values, len(content)) for name, values in named.items()}
    samples = _samples(content, columns["y"], columns["ids"], columns["groups"])
    if isinstance(content, np.ndarray) and content.dtype.kind == "f":
        with np.errstate(over="ignore"):
            sound = [
                np.isfinite(content[block].astype(np.float32, copy=False)).all(axis=1)
                for block in blocks(len(content), 2048)
            ]
        samples.leave_out(~np.concatenate(sound), "missing or infinite features")
    return samples


def _series(name: str, values: Any, length: int) -> "pd.Series[Any] | None":
    if values is None:
        return None
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = pd.DataFrame(values).iloc[:, 0]
    if np.shape(values) != (length,):
        raise GeldError(f"{name} has shape {np.shape(values)}, but X has {length} rows.")
    return pd.Series(values).reset_index(drop=True)


def _samples(content: Any, labels: Any, ids: Any, groups: Any) -> Samples:
    if labels is None:
        raise GeldError("there are no labels.")
    rows = pd.DataFrame({"id": range(len(labels)) if ids is None else ids, "label": labels})
    samples = Samples(rows.assign(note=""), content)
    if groups is not None:
        samples.rows["group"] = as_text(groups)
    samples.leave_out(is_blank(as_text(labels)), "missing label")
    return samples


def _from_npz(path: Path) -> Samples:
    with open_npz(path) as archive:
        optional = {
            name: named_array(archive, name) for name in ("ids", "groups") if name in archive
        }
        return from_arrays(named_array(archive, "X"), named_array(archive, "y"), **optional)


def _from_folders(root: Path) -> Samples:
    tree = folders.scan(root)
    if not tree.images:
        raise GeldError("holds no images and no Parquet files.")
    if not any(map(tree.label, tree.images)):
        raise GeldError("has no folder for each class. Make them, or give a table of image paths.")

    def column(values: Any) -> "pd.Series[str]":
        return pd.Series(list(map(folders.printable, values)), dtype=str)

    refs = [ImageRef(str(root / image)) for image in tree.images]
    samples = _samples(refs, column(map(tree.label, tree.images)), column(tree.images), None)
    if tree.has_splits:
        samples.rows["split"] = column(map(tree.split, tree.images))
    if shared := tree.shared_subfolders():
        samples.warnings.append(
            f"The top folders are the classes, though each holds {listing(shared, 3)}. If those "
            "are the classes, name the top folders train, val and test."
        )
    if tree.others:
        others = listing(list(map(folders.printable, tree.others)), 3)
        samples.warnings.append(f"Files that are not images were left alone: {others}.")
    return samples


def _from_table(table: Table, settings: Score, path: Path) -> Samples:
    frame = table.frame
    roles: dict[str, str] = {}
    found: dict[str, Any] = {}
    wanted = [("label", settings.label or "label"), ("id", settings.id), ("group", settings.group)]
    wanted += [("image", settings.image), *(("ignore", name) for name in settings.ignore)]
    for role, name in wanted:
        if name is None:
            continue
        try:
            column = find_column(table, name, f"--{role}")
        except GeldError:
            if path == settings.input or role in ("label", "image"):
                raise
            continue
        if roles.get(column) == "label":
            raise GeldError(f"column '{column}' is the label, so it cannot be --{role} too.")
        roles.setdefault(column, "ignored" if role == "ignore" else role)
        # A sheet's cells are of mixed types, which no other format could hold.
        mixed = frame[column].dtype == object and role != "image"
        found[role] = as_text(frame[column]) if mixed else frame[column]
    if "image" not in found and (name := _image_column(frame.drop(columns=list(roles)), path)):
        roles[name], found["image"] = "image", frame[name]
    for column in frame.columns.difference(list(roles)):
        if normalise(column) in ("split", "set", "subset"):
            names = as_text(frame[column])
            if all(map(folders.is_split, names.unique())):
                roles[column], found["split"] = "split", names
    content: Any = frame.drop(columns=list(roles))
    if "image" in found:
        roles |= dict.fromkeys(content.columns, "left out: the images are the features")
        content = _image_refs(found["image"], path.parent)
    samples = _samples(content, found["label"], found.get("id"), found.get("group"))
    samples.table, samples.roles, samples.warnings = table, roles, list(table.warnings)
    if table.cut_short is not None:
        samples.rows.loc[table.cut_short, "note"] = "too few fields"
    if (splits := found.get("split", table.splits)) is not None:
        samples.rows["split"] = splits
    return samples


def _image_column(frame: pd.DataFrame, path: Path) -> str | None:
    """The one column whose first cells are encoded images, or name image files."""

    def names_image(cell: object) -> bool:
        return isinstance(cell, str) and Path(cell.strip()).suffix.lower() in images.SUFFIXES

    def is_image(cell: object) -> bool:
        if names_image(cell):
            return os.path.isfile(path.parent / str(cell).strip())  # noqa: PTH113 (never raises)
        return isinstance(cell, ImageRef) and not isinstance(
            next(images.load_images([cell], 8)), str
        )

    names = [name for name in frame.columns if any(map(is_image, frame[name].head(10)))]
    # Without their files, the names would be scored as text.
    names = names or [name for name in frame.columns if all(map(names_image, frame[name].head(10)))]
    if len(names) > 1:
        raise GeldError(f"the columns {listing(names)} all hold images. Choose with --image.")
    return names[0] if names else None


def _image_refs(column: "pd.Series[Any]", base: Path) -> list[ImageRef]:
    if isinstance(column.iloc[0], ImageRef):
        return column.tolist()
    names = as_text(column).str.strip().tolist()
    refs = [ImageRef(str(base / name) if name else "") for name in names]
    if not any(Path(ref.path).is_file() for ref in refs[:: max(len(refs) // 100, 1)]):
        raise GeldError(
            f"the images of column '{column.name}' were not found, such as {refs[0].path!r}. "
            "Paths start from the table's folder, unless they are absolute. To score the other "
            "columns, --ignore this one."
        )
    return refs
