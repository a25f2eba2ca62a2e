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
from geld.data.encoders.sparse import is_sparse
from geld.data.readers.images import decode
from geld.data.samples import Samples
from geld.data.sources.frames import is_dataset, names_columns
from geld.data.sources.python import plain


@dataclass
class Form:
    """How the data came in. The summary keeps it as `python`."""

    kind: str
    """`pandas`, `polars`, `arrow`, `dataset`, `list` or `array`."""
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


def store(X: Any, y: Any, groups: Any, samples: Samples, stem: Path) -> tuple[Path, Form]:
    """Writes `stem` as Parquet or, for an array, as `.npz`. `samples` are of the same data."""
    named, values = names_columns(X, y), plain(X)
    groups = None if isinstance(groups, str) else groups
    if is_sparse(values):
        raise GeldError("out= cannot keep a sparse matrix. Score it without, or make it dense.")
    if not named and getattr(values, "ndim", 0) > 1 and not isinstance(values, pd.DataFrame):
        arrays = {"X": values, "y": np.asarray(plain(y))} | (
            {} if groups is None else {"groups": np.asarray(groups)}
        )
        arrays = {
            key: each.astype(str) if _are_texts(each) else each for key, each in arrays.items()
        }
        if all(each.dtype != object for each in arrays.values()):
            save_arrays(stem.with_suffix(".npz"), arrays)
            return stem.with_suffix(".npz"), Form("array", ["y"], apart=True)
    form = Form(_kind(X), apart=not named)
    table = _as_table(X, values, samples, form)
    if named:
        form.label = [y] if isinstance(y, str) else list(y)
    elif y is not None:
        labels = plain(y)
        labels = (
            pd.DataFrame(labels)
            if getattr(labels, "ndim", 1) == 2
            else pd.DataFrame({"label": list(labels)})
        )
        for name, column in labels.items():
            form.label.append(_unused(str(name), table))
            table = table.append_column(form.label[-1], _column(column))
    if groups is not None:
        form.group = _unused("group", table)
        table = table.append_column(form.group, _column(pd.Series(list(plain(groups)))))
    pq.write_table(table, stem.with_suffix(".parquet"))
    return stem.with_suffix(".parquet"), form


def restore(path: Path, form: Form) -> Any:
    """The data of a file that `store` or `geld apply` wrote. Labels that came apart stay apart."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return arrays["X"], arrays["y"]
    table = pq.read_table(path).drop_columns([form.group] if form.group else [])
    if not form.apart:
        return _from_table(table, form)
    names = [name for name in table.column_names if name in form.label] or table.column_names[-1:]
    data, labels = _from_table(table.drop_columns(names), form), table.select(names)
    y = labels.to_pandas(ignore_metadata=True)
    if isinstance(data, pd.DataFrame) and len(data) == len(y):
        y.index = data.index
    return data, y if y.shape[1] > 1 else y.iloc[:, 0]


def _kind(X: Any) -> str:
    if is_dataset(X):
        return "dataset"
    library = type(X).__module__.partition(".")[0]
    is_table = hasattr(X, "columns") or isinstance(X, dict)
    if not is_table:
        return "array" if getattr(X, "ndim", 1) > 1 else "list"
    return {"polars": "polars", "pyarrow": "arrow"}.get(library, "pandas")


def _as_table(X: Any, values: Any, samples: Samples, form: Form) -> Any:
    if form.kind == "dataset":
        return X.with_format("arrow")[:].replace_schema_metadata(X.features.arrow_schema.metadata)
    if X is None:
        frame = pd.DataFrame(index=range(len(samples.rows)))
    elif form.kind == "list":
        frame = pd.DataFrame({"sample": np.fromiter(values, object, len(samples.rows))})
    else:
        frame = pd.DataFrame(values).copy(deep=False)
    frame = _with_portable_images(frame, samples, form)
    if form.kind in ("polars", "arrow") and samples.kind != "images":
        return pa.table(X.collect() if hasattr(X, "collect") else X)
    for name in frame.columns:
        if frame[name].dtype == object and _is_mixed(frame[name]):
            frame[name] = as_text(frame[name])
    table = pa.Table.from_pandas(frame, preserve_index=form.kind == "pandas" or X is None)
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
        frame[name] = [str(getattr(each, "path", each)) for each in samples.content]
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
    if form.images:
        cells = (cell["bytes"] for cell in frame[form.images])
        frame[form.images] = [Image.open(io.BytesIO(cell)) if cell else None for cell in cells]
    if form.kind == "list":
        return frame["sample"].tolist() if "sample" in frame else None
    return frame.to_numpy() if form.kind == "array" else frame


def _are_texts(array: Any) -> bool:
    return array.dtype == object and all(isinstance(cell, str) for cell in array.flat)


def _is_mixed(column: "pd.Series[Any]") -> bool:
    """Whether its cells are of several types, which no column of a file can be."""
    try:
        pa.array(column, from_pandas=True)
    except pa.ArrowException:
        return True
    return False


def _column(values: "pd.Series[Any]") -> Any:
    return pa.array(as_text(values) if _is_mixed(values) else values, from_pandas=True)


def _unused(name: str, table: Any) -> str:
    while name in table.column_names:
        name += "_"
    return name
