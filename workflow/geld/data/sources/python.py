"""Samples from arrays, frames, tensors and lists."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from geld.base.arrays import blocks
from geld.base.errors import GeldError
from geld.base.limits import MOST_COLUMNS, MOST_ROWS, check_size
from geld.base.text import as_text, listing
from geld.core.targets.base import Target
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.columns.roles import split_columns
from geld.data.encoders.sparse import is_sparse
from geld.data.readers import unsupported
from geld.data.readers.adapters.chat import is_message, with_transcripts
from geld.data.readers.adapters.label_studio import choices_in, has_choices
from geld.data.readers.adapters.nesting import as_list, first_item
from geld.data.readers.grid import distinct_names
from geld.data.readers.image_names import find_images, names_image
from geld.data.samples import Samples, labelled
from geld.data.sources.tables import is_image_file

EMBEDDING_WIDTH = 100
"""An array with at least this many columns is taken for embeddings, a narrower one for a table."""
_SPARSE_WIDTH = 1000
"""A frame with at least this many columns, all of them sparse, is taken for a sparse matrix."""


def from_arrays(
    features: Any,
    labels: Any,
    ids: Any = None,
    groups: Any = None,
    *,
    missing: Sequence[str] = (),
    paths_are_images: bool = True,
    target: type[Target] = ClassificationTarget,
) -> Samples:
    """Rows are matched by position, whatever index they have. Features or labels may be None."""
    if features is None:
        labels = plain(labels)
        labels = labels if hasattr(labels, "__len__") else [labels]
        content = pd.DataFrame(index=range(labels.shape[0] if is_sparse(labels) else len(labels)))
    else:
        content = _content(plain(features))
    length = content.shape[0]
    columns = pd.DataFrame(index=range(length))
    if labels is not None:
        columns = _label_columns(labels, length, target)
        unsupported.refuse_labels(columns, content, {})
        unsupported.refuse_image_labels(columns)
    beside, splits = None, pd.DataFrame()
    if isinstance(content, pd.DataFrame):
        splits = content[split_columns(content)]
        content = content.drop(columns=splits.columns)
    if isinstance(content, pd.DataFrame) and content.size and paths_are_images:
        content = content.drop(columns=unsupported.recording_columns(content))
        given = columns.iloc[:, 0].tolist() if columns.shape[1] else [None] * length
        content, beside = _images_or_table(with_transcripts(content, given))
    samples = labelled(
        content,
        columns,
        _series("ids", ids, length),
        _series("groups", groups, length),
        missing=missing,
        target=target,
    )
    samples.beside = beside
    for name, column in splits.items():
        samples.roles[str(name)], samples.rows["split"] = "split", as_text(column)
    if is_sparse(content):
        rows = np.repeat(np.arange(length), np.diff(content.indptr))[~np.isfinite(content.data)]
        samples.lack_features(np.isin(np.arange(length), rows), "missing or infinite features")
    elif isinstance(content, np.ndarray) and content.dtype.kind == "f":
        with np.errstate(over="ignore"):
            sound = [
                np.isfinite(content[block].astype(np.float32, copy=False)).all(axis=1)
                for block in blocks(length, 2048)
            ]
        samples.lack_features(~np.concatenate(sound), "missing or infinite features")
    return samples


def plain(values: Any) -> Any:
    """Converts other libraries' objects, also inside a list, to those of NumPy, SciPy or pandas."""
    torch = sys.modules.get("torch")
    if torch and isinstance(values, torch.Tensor):
        return _from_tensor(values.detach().cpu(), torch)
    if isinstance(values, list | tuple):
        return (
            [plain(each) for each in values] if values and hasattr(values[0], "detach") else values
        )
    if isinstance(values, pd.DataFrame | pd.Series):
        return values
    if hasattr(values, "collect_schema") and hasattr(values, "collect"):  # A lazy frame of polars.
        values = values.collect()
    if hasattr(values, "to_pandas"):
        return values.to_pandas()
    if isinstance(values, dict) or getattr(getattr(values, "dtype", None), "names", None):
        return pd.DataFrame(values)
    narrow = str(getattr(values, "dtype", "")).startswith(("bfloat", "float8"))
    return np.asarray(values, dtype=np.float32) if narrow else values


def _from_tensor(tensor: Any, torch: Any) -> Any:
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.is_floating_point() and tensor.dtype not in (torch.float16, torch.float64):
        tensor = tensor.float()
    if tensor.layout == torch.strided:
        return tensor.numpy() if tensor.ndim else tensor.item()
    from scipy.sparse import coo_matrix

    tensor = tensor.to_sparse_coo().coalesce()
    return coo_matrix((tensor.values().numpy(), tuple(tensor.indices().numpy())), tensor.shape)


def _content(features: Any) -> Any:
    if isinstance(features, pd.DataFrame) and features.shape[1] >= _SPARSE_WIDTH:
        kinds = features.dtypes
        if all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
            features = features.sparse.to_coo()  # type: ignore[attr-defined]
    content = features if is_sparse(features) else _array_or_frame(features)
    if content.ndim < 2 or 0 in content.shape:
        raise GeldError(f"X has shape {content.shape}. It needs a row of features for each sample.")
    check_size(content.shape[0], MOST_ROWS, "rows")
    if is_sparse(content):
        return content.tocsr()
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
    return content


def _array_or_frame(features: Any) -> Any:
    if isinstance(features, pd.DataFrame):
        return features
    listed = isinstance(features, list | tuple) and len(features)
    if listed and isinstance(features[0], dict) and not _is_image(features[0]):
        return pd.DataFrame(features)
    # NumPy would pad each text to the longest, and take an image for its pixels.
    if listed and (not _are_alike(features) or is_message(first_item(features[:1]))):
        return pd.DataFrame({"text": _objects(features)}).infer_objects()
    has_text = listed and any(isinstance(cell, str) for cell in np.array(features[0], object).flat)
    content = np.asarray(features, dtype=object if has_text else None)
    return (
        pd.DataFrame({"text": content})
        if content.ndim == 1 and content.dtype.kind in "OUT"
        else content
    )


def _are_alike(rows: Sequence[Any]) -> bool:
    """Whether they are all numbers, or all lists or arrays of one shape."""
    if all(isinstance(row, int | float | np.number) for row in rows):
        return True
    sized = all(pd.api.types.is_list_like(row) and not isinstance(row, dict | set) for row in rows)
    return sized and len({getattr(row, "shape", None) or (len(row),) for row in rows}) == 1


def _objects(values: Sequence[Any]) -> "pd.Series[Any]":
    return pd.Series(np.fromiter(values, dtype=object, count=len(values)), dtype=object)


def _is_image(cell: object) -> bool:
    return isinstance(cell, Image.Image) or (isinstance(cell, dict) and "bytes" in cell)


def _are_images(cells: "pd.Series[Any]") -> bool:
    """Whether the cells are images to embed. Pixel arrays of one shape are features already."""
    first = cells.iloc[0]
    if isinstance(first, np.ndarray) and first.dtype == np.uint8 and first.ndim in (2, 3):
        return len({cell.shape for cell in cells if isinstance(cell, np.ndarray)}) > 1
    return any(map(_is_image, cells.head(10)))


def held_images(frame: pd.DataFrame) -> tuple[str, list[Any]] | None:
    """The column whose cells are images themselves, and those images, if there is one."""
    names = [n for n in frame.columns if frame[n].dtype == object and _are_images(frame[n])]
    if len(names) > 1:
        raise GeldError(f"the columns {listing(names)} all hold images. Give one of them.")
    return (str(names[0]), [_linked(cell) for cell in frame[names[0]]]) if names else None


def _images_or_table(frame: pd.DataFrame) -> tuple[Any, pd.DataFrame | None]:
    """The table, or its images and the columns beside them. Paths start from the working folder."""
    if found := held_images(frame):
        return found[1], frame.drop(columns=found[0])
    here, head = [Path.cwd()], frame.head(10).select_dtypes(exclude="number")
    names = [name for name in head.columns if any(is_image_file(cell, here) for cell in head[name])]
    if frame.shape[1] == 1 and all(map(names_image, frame.iloc[:10, 0])):
        names = list(frame.columns)
    if len(names) > 1:
        raise GeldError(f"the columns {listing(names)} all hold images. Give one of them.")
    if not names:
        return frame, None
    paths = find_images(as_text(frame[names[0]]).str.strip().tolist(), here)
    if not any(is_image_file(path, here) for path in paths):
        raise GeldError(f"the images in X were not found, such as {paths[0]!r}.")
    return paths, frame.drop(columns=names)


def _linked(cell: Any) -> Any:
    return cell.get("bytes") or cell.get("path") if isinstance(cell, dict) else cell


def _label_columns(labels: Any, length: int, target: type[Target]) -> pd.DataFrame:
    labels = plain(labels)
    if getattr(labels, "ndim", 0) > 2 and min(labels.shape[-2:]) > 3:
        raise unsupported.refusal(unsupported.MASKS, "y holds")
    if target.several_lines and _is_matrix(labels):  # Each place in the rows is one annotator.
        labels = pd.DataFrame(list(map(list, labels)))
    columns = _columns("y", labels, length)
    if columns.shape[1] == 1 and has_choices(cells := columns.iloc[:, 0]):
        return _objects([as_list(choices_in(cell)) or None for cell in cells]).to_frame()
    return columns


def _is_matrix(rows: Any) -> bool:
    """Whether these are lists of single values, all of one length."""
    if not (isinstance(rows, list | tuple) and rows and _are_alike(rows)):
        return False
    return np.ndim(rows[0]) == 1 and len(rows[0]) > 1 and not isinstance(rows[0][0], dict)


def _series(name: str, values: Any, length: int) -> "pd.Series[Any] | None":
    if values is None:
        return None
    if (columns := _columns(name, values, length)).shape[1] > 1:
        raise GeldError(f"{name} has shape {columns.shape}, but X has {length} rows.")
    return columns.iloc[:, 0]


def _columns(name: str, values: Any, length: int) -> pd.DataFrame:
    if is_sparse(values := plain(values)):
        values = values.toarray()  # Predictions will take more room than one-hot labels do.
    elif isinstance(values, list | tuple):
        single = all(isinstance(each, list | tuple) and len(each) == 1 for each in values)
        values = pd.Series([each[0] if single else each for each in values])
    elif not isinstance(
        values, pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    ):
        values = np.asarray(values)
    if values.shape[:1] != (length,) or values.ndim > 2 or 0 in values.shape:
        raise GeldError(f"{name} has shape {values.shape}, but X has {length} rows.")
    return pd.DataFrame(values if values.ndim == 2 else pd.Series(values)).reset_index(drop=True)
