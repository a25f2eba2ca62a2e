"""The predictions-file contract: what one fold model says of every sample."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from geld.base.arrays import Array, Floats, Integers, Mask, at_labels
from geld.base.errors import GeldError, suggest
from geld.base.files import StrPath, atomic, reading
from geld.core.ensemble import Ensemble
from geld.core.prepared import Rows
from geld.core.targets.base import Target

FORMAT_VERSION = 1

_DROPPED_BITS = 17
"""Coarse predictions lose this many of their 24 bits, and then pack into less than a byte."""


class RowLocator(Protocol):
    """Matches the rows and classes of a predictions file from elsewhere to those of the input."""

    class_codes: dict[str, str]

    def locate(self, ids: Any) -> Integers:
        """For each row to score, its position among these ids of the file."""


@dataclass(frozen=True)
class Predictions:
    values: Floats
    held_out: Mask


def as_stored(predictions: Floats, labels: Array, target: Target) -> Floats:
    """Rounds predictions as a file does, so that the command and Python give the same scores.

    Of many classes only the given label keeps all its digits, because the bias rests on it.
    """
    values = predictions.astype(target.precision, copy=False)
    if not target.is_coarse:
        return values
    bits = values.view(np.uint32) + np.uint32(2 ** (_DROPPED_BITS - 1))
    bits &= np.uint32(2**32 - 2**_DROPPED_BITS)
    rounded: Floats = bits.view(np.float32)
    rounded[np.arange(len(labels)), labels] = at_labels(values, labels)
    return rounded


def write_predictions(path: StrPath, predictions: Predictions, rows: Rows) -> None:
    n_rows = len(rows.ids)
    columns = [_column(pa.bool_(), np.packbits(predictions.held_out, bitorder="little"), n_rows)]
    by_class = np.ascontiguousarray(predictions.values.T, dtype=rows.target.precision)
    kind = pa.from_numpy_dtype(by_class.dtype)
    columns += [_column(kind, values, n_rows) for values in by_class]
    header = {"format": "predictions", "version": FORMAT_VERSION, "fingerprint": rows.fingerprint}
    names = ["held_out", *rows.target.columns]
    table = pa.Table.from_arrays(columns, names=names, metadata={"geld": json.dumps(header)})
    # Floats with all their digits neither repeat nor compress, and trying costs most of the time.
    packing: dict[str, Any] = {"compression": "none"}
    if rows.target.is_coarse:
        packing = {
            "compression": "zstd",
            "compression_level": 1,
            "use_byte_stream_split": names[1:],
        }
    with atomic(path) as scratch:
        pq.write_table(table, scratch, use_dictionary=False, write_page_checksum=True, **packing)


def read_predictions(path: StrPath, rows: Rows, source: RowLocator | None = None) -> Predictions:
    """The file's content, provided that it is whole and was made for these rows and classes.

    A file from elsewhere has a column `id` in place of the fingerprint, and `source` reads that.
    """
    with (
        reading(path, "a predictions file"),
        pq.ParquetFile(path, page_checksum_verification=True) as file,
    ):
        header = json.loads((file.schema_arrow.metadata or {}).get(b"geld", b"{}"))
        if header.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise GeldError(f"has format version {header['version']}. Upgrade geld to read it.")
        table = file.read()
        foreign = "id" in table.column_names
        if source is not None and foreign:
            table = _by_name(table.take(source.locate(table["id"].to_pandas())), source.class_codes)
        elif header.get("format") != "predictions":
            raise GeldError("is not a predictions file: it has no column 'id', and no fingerprint.")
        elif header.get("fingerprint") != rows.fingerprint or len(table) != len(rows.ids):
            raise GeldError("was made for other rows or classes. Delete it, and run again.")
        predictions = _content(table, rows.target)
        if foreign or not rows.target.is_coarse:  # Rounded ones need not sum to one.
            rows.target.check_predictions(predictions.values)
        return predictions


def _by_name(table: pa.Table, class_codes: dict[str, str]) -> pa.Table:
    """Renames the columns of a file that gives every class by its number."""
    names = {f"log_p_{code}": f"log_p_{name}" for code, name in class_codes.items()}
    given = {name for name in table.column_names if name.startswith("log_p_")}
    if given <= set(names) and not given <= set(names.values()):
        return table.rename_columns([names.get(name, name) for name in table.column_names])
    return table


def _content(table: pa.Table, target: Target) -> Predictions:
    names = ["held_out", *target.columns]
    # Labels that are whole floats are classes without their ".0".
    shorter = [re.sub(r"\.0$", "", name) for name in table.column_names]
    pairs = zip(table.column_names, shorter, strict=True)
    table = table.rename_columns([a if a in names or b not in names else b for a, b in pairs])
    for name in target.defaults.keys() - set(table.column_names):
        table = table.append_column(name, pa.repeat(target.defaults[name], len(table)))
    present = set(table.column_names)
    for name in sorted(present - set(names)):
        if name.startswith(("log_p_", "logit_")):
            raise GeldError(f"'{name}' names no class of the input. {suggest(name, names[1:])}")
    for name in names:
        if name not in present:
            hint = " A class that a model never saw gets -inf." if name.startswith("log") else ""
            raise GeldError(f"has no column '{name}'.{hint}")
    held_out, *by_class = (_values(table[name]) for name in names)
    if held_out.dtype.kind not in "biu" or not np.isin(held_out, (0, 1)).all():
        raise GeldError("'held_out' must be true or false in every row.")
    if any(column.dtype.kind != "f" for column in by_class):
        raise GeldError("its predictions must hold floating-point numbers.")
    return Predictions(np.stack(by_class).T, held_out.astype(bool))


def _values(column: pa.ChunkedArray) -> Array:
    """The column as an array. Arrow's `to_numpy` is avoided because it imports pandas."""
    if column.null_count or column.type not in (pa.bool_(), pa.float32(), pa.float64()):
        return np.asarray(column.to_numpy())
    whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return np.from_dlpack(whole.cast(pa.uint8()) if column.type == pa.bool_() else whole)


def aggregate(paths: Iterable[StrPath], rows: Rows, source: RowLocator | None = None) -> Ensemble:
    """Adds up the predictions files, with only one of them in memory at a time."""
    ensemble = Ensemble(len(rows.ids), rows.target)
    for path in paths:
        predictions = read_predictions(path, rows, source)
        ensemble.add(predictions.values, predictions.held_out)
        del predictions  # Or it would stay in memory while the next file is read.
    return ensemble


def _column(kind: pa.DataType, values: Array, n_rows: int) -> pa.Array:
    # pa.array() imports pandas, which would cost a light fold job more than its fit.
    return pa.Array.from_buffers(kind, n_rows, [None, pa.py_buffer(values)])
