"""Keeps the data of a call as a file that the commands can read, and restores its form from one."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from geld.base.errors import GeldError
from geld.base.files import save_arrays
from geld.base.text import as_text
from geld.core.targets.classification.target import ClassificationTarget
from geld.core.targets.votes.edits import CONSENSUS
from geld.data.encoders.sparse import is_sparse
from geld.data.readers.grid import distinct_names
from geld.data.readers.images import decode
from geld.data.samples import Samples
from geld.data.sources.frames import is_dataset, label_columns
from geld.data.sources.python import plain


@dataclass
class Form:
    """How the data came in. The summary keeps it as `python`."""

    kind: str
    """`pandas`, `polars`, `arrow`, `dataset`, `series`, `list` or `array`."""
    label: list[str] = field(default_factory=list)
    """The columns of labels."""
    apart: bool = False
    """Whether the labels came beside the data, and not in it."""
    group: str | None = None
    """The column that was added for groups which came as values."""
    index: list[str] = field(default_factory=list)
    """The columns that hold a pandas frame's index."""
    images: str | None = None
    """The column whose PIL images were encoded."""
    names: dict[str, Any] = field(default_factory=dict)
    """The caller's name for each column that the file calls otherwise, as it must a number."""
    label_kind: str = "pandas"
    """What labels that came apart come back as: `pandas`, `list` or `array`."""


def store(X: Any, y: Any, groups: Any, samples: Samples, stem: Path) -> tuple[Path, Form]:
    """Writes `stem` as Parquet or, for an array, as `.npz`. `samples` are of the same data."""
    named, values = label_columns(X, y), plain(X)
    groups = None if groups is None or isinstance(groups, str) else pd.Series(list(plain(groups)))
    if is_sparse(values):
        raise GeldError("out= cannot keep a sparse matrix. Score it without, or make it dense.")
    form = Form(_kind(X), named, apart=not named, label_kind=_label_kind(y))
    if form.kind == "array":
        if arrays := _as_arrays(values, y, groups):
            form.label = ["y"]
            save_arrays(stem.with_suffix(".npz"), arrays)
            return stem.with_suffix(".npz"), form
        if values.ndim > 2:
            raise GeldError(
                f"out= can keep an array of shape {values.shape} only with an array of labels. "
                "Give y as one, or X as a list of images."
            )
    table = _as_table(X, values, samples, form)
    if form.apart and y is not None:
        for name, column in _label_frame(y, samples).items():
            stored = _unused("label" if name is None else str(name), table)
            form.label.append(stored)
            _note_name(form, stored, name)
            table = table.append_column(stored, pa.array(_storable(column), from_pandas=True))
    if groups is not None:
        form.group = _unused("group", table)
        table = table.append_column(form.group, pa.array(_storable(groups), from_pandas=True))
    pq.write_table(table, stem.with_suffix(".parquet"))
    return stem.with_suffix(".parquet"), form


def restore(path: Path, form: Form) -> Any:
    """The data of a file that `store` or `geld apply` wrote. Labels that came apart stay apart."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            if CONSENSUS in arrays:
                votes = pd.DataFrame(arrays["y"])
                return arrays["X"], votes.assign(**{CONSENSUS: arrays[CONSENSUS]})
            return arrays["X"], arrays["y"].tolist() if form.label_kind == "list" else arrays["y"]
    table = pq.read_table(path).drop_columns([form.group] if form.group else [])
    if not form.apart:
        return _from_table(table, form)
    # The consensus of votes is a label too. A batch that had no labels got them as a last column.
    labels = [*form.label, CONSENSUS] if form.label else table.column_names[-1:]
    names = [name for name in table.column_names if name in labels]
    data = _from_table(table.drop_columns(names), form)
    y = pd.DataFrame({name: _with_whole_numbers(table[name]) for name in names})
    y = _renamed(y, form)
    if isinstance(data, pd.DataFrame | pd.Series):
        y.index = data.index
    if y.shape[1] > 1:
        return data, y.to_numpy() if form.label_kind == "array" and CONSENSUS not in y else y
    if form.label_kind == "list":
        return data, table[names[0]].to_pylist()
    return data, y.iloc[:, 0].to_numpy() if form.label_kind == "array" else y.iloc[:, 0]


def _label_kind(y: Any) -> str:
    if isinstance(y, list | tuple):
        return "list"
    return "array" if isinstance(plain(y), np.ndarray) else "pandas"


def _as_arrays(X: Any, y: Any, groups: "pd.Series[Any] | None") -> dict[str, Any] | None:
    """The arrays of an `.npz` file, unless the labels have headings, gaps or several lengths."""
    y = plain(y)
    if y is None or isinstance(y, pd.DataFrame):
        return None
    try:
        arrays = {"X": X, "y": y.toarray() if is_sparse(y) else np.asarray(y)}
    except ValueError:
        return None
    if groups is not None:
        arrays["groups"] = as_text(groups).to_numpy(dtype=object)
    arrays = {key: each.astype(str) if _are_texts(each) else each for key, each in arrays.items()}
    return arrays if all(each.dtype != object for each in arrays.values()) else None


def _label_frame(y: Any, samples: Samples) -> pd.DataFrame:
    """Labels that came apart, as columns. One-hot labels become a column of their classes."""
    labels = plain(y)
    if isinstance(labels, pd.Series):
        return labels.to_frame(labels.name)
    if getattr(labels, "ndim", 1) < 2:
        return pd.DataFrame({None: list(labels)})
    if labels.shape[1] > 1 and samples.target is ClassificationTarget:
        return samples.rows["label"].to_frame(None)
    return pd.DataFrame(labels.toarray() if is_sparse(labels) else labels)


def _note_name(form: Form, stored: str, name: Any) -> None:
    """The summary is JSON, so a name comes back only if it is made of texts and whole numbers."""
    parts = name if isinstance(name, tuple) else (name,)
    parts = tuple(int(part) if isinstance(part, np.integer) else part for part in parts)
    if all(isinstance(part, str | int) for part in parts) and parts != (stored,):
        form.names[stored] = list(parts) if isinstance(name, tuple) else parts[0]


def _renamed(frame: pd.DataFrame, form: Form) -> pd.DataFrame:
    """The frame with the caller's names for its columns."""
    names = [form.names.get(stored, stored) for stored in frame.columns]
    columns = pd.Index([tuple(name) if isinstance(name, list) else name for name in names])
    return frame.set_axis(columns, axis=1)


def _with_whole_numbers(column: Any) -> Any:
    """An Arrow column as a Series, in which gaps do not turn whole numbers into fractions."""
    has_gaps = pa.types.is_integer(column.type) and column.null_count
    return pd.Series(column.to_pylist(), dtype="Int64") if has_gaps else column.to_pandas()


def _kind(X: Any) -> str:
    if is_dataset(X):
        return "dataset"
    if isinstance(X, pd.Series):
        return "series"
    library = type(X).__module__.partition(".")[0]
    is_table = hasattr(X, "columns") or isinstance(X, dict)
    if not is_table:
        return "array" if getattr(X, "ndim", 1) > 1 else "list"
    return {"polars": "polars", "pyarrow": "arrow"}.get(library, "pandas")


def _as_table(X: Any, values: Any, samples: Samples, form: Form) -> Any:
    if form.kind == "dataset":
        return X.with_format("arrow")[:].replace_schema_metadata(X.features.arrow_schema.metadata)
    if form.kind == "arrow" and samples.kind != "images":
        return pa.table(X)
    if form.kind == "polars" and samples.kind != "images":
        return X.lazy().collect().to_arrow()
    if X is None:
        frame = pd.DataFrame(index=range(len(samples.rows)))
    elif form.kind == "series":
        frame = X.to_frame("sample")
        _note_name(form, "sample", X.name)
    elif form.kind == "list":
        frame = pd.DataFrame({"sample": np.fromiter(values, object, len(samples.rows))})
    else:
        given = pd.DataFrame(values)
        frame = given.set_axis(distinct_names(given.columns), axis=1)
        for stored, name in zip(frame.columns, given.columns, strict=True):
            _note_name(form, stored, name)
    frame = _with_portable_images(frame, samples, form)
    for name in frame.columns:
        if name != form.images:
            frame[name] = _storable(frame[name])
    has_index = form.kind in ("pandas", "series") or X is None
    table = pa.Table.from_pandas(frame, preserve_index=has_index)
    form.index = table.schema.pandas_metadata["index_columns"]
    return table


def _with_portable_images(frame: pd.DataFrame, samples: Samples, form: Form) -> pd.DataFrame:
    """Images in memory are encoded, and paths made absolute, since the file lies elsewhere."""
    if not isinstance(samples.content, list):
        return frame
    others = {*samples.cells.columns, *(n for n, role in samples.roles.items() if role != "image")}
    name, first = (
        next(each for each in frame.columns if str(each) not in others),
        samples.content[0],
    )
    if isinstance(first, Image.Image | np.ndarray):
        form.images = str(name)
        cells = [{"bytes": _png(each), "path": None} for each in samples.content]
        frame[name] = pd.Series(cells, frame.index)
    elif not isinstance(frame[name].iloc[0], dict | bytes):
        paths = (getattr(each, "path", each) for each in samples.content)
        frame[name] = [str(Path(path).absolute()) if path else None for path in paths]
    return frame


def _png(source: Any) -> bytes | None:
    if not isinstance(source, Image.Image | np.ndarray):
        return None
    keeps_its_mode = isinstance(source, Image.Image) and source.mode in (
        "1",
        "L",
        "P",
        "RGB",
        "RGBA",
    )
    (source if keeps_its_mode else decode(source)).save(encoded := io.BytesIO(), "png")  # type: ignore[union-attr]
    return encoded.getvalue()


def _from_table(table: Any, form: Form) -> Any:
    if form.kind == "dataset":
        from datasets import Dataset

        return Dataset(table)
    if form.kind == "polars":
        import polars

        return polars.from_arrow(table)
    if form.kind == "arrow":
        return table
    frame = table.to_pandas()
    notes = table.schema.pandas_metadata or {"index_columns": [], "columns": []}
    if form.index and not notes["index_columns"]:  # `per_sample` writes a new table.
        levels = [None if name.startswith("__index_level_") else name for name in form.index]
        frame = frame.set_index(form.index).rename_axis(levels)
    for note in notes["columns"]:  # Parquet keeps categories only if they are texts.
        if note["pandas_type"] == "categorical" and note["field_name"] in frame:
            frame[note["field_name"]] = frame[note["field_name"]].astype("category")
    if form.images:
        cells = (cell["bytes"] for cell in frame[form.images])
        frame[form.images] = [Image.open(io.BytesIO(cell)) if cell else None for cell in cells]
    if form.kind == "list":
        return frame["sample"].tolist() if "sample" in frame else None
    if form.kind == "series":
        return _renamed(frame, form).iloc[:, 0]
    return frame.to_numpy() if form.kind == "array" else _renamed(frame, form)


def _are_texts(array: Any) -> bool:
    return array.dtype == object and all(isinstance(cell, str) for cell in array.flat)


def _storable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """The column itself, or its text if Parquet cannot hold it, as when its types are mixed."""
    if isinstance(column.dtype, pd.SparseDtype):
        return pd.Series(column.to_numpy(), column.index)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        return column
    try:
        pq.write_table(pa.table({"cells": pa.array(column, from_pandas=True)}), io.BytesIO())
    except (pa.ArrowException, OverflowError):
        return as_text(column).where(column.notna().to_numpy())
    return column


def _unused(name: str, table: Any) -> str:
    while name in table.column_names:
        name += "_"
    return name
