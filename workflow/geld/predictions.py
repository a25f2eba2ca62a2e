"""The predictions-file contract: what one fold model says of every sample."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from geld.arrays import Array, Floats, Mask, log_sum_exp
from geld.ensemble import Ensemble
from geld.errors import GeldError
from geld.files import StrPath, atomic, reading
from geld.prepared import Rows

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Predictions:
    log_probs: Floats
    held_out: Mask


def write_predictions(path: StrPath, predictions: Predictions, rows: Rows) -> None:
    n_rows = len(rows.ids)
    columns = [_column(pa.bool_(), np.packbits(predictions.held_out, bitorder="little"), n_rows)]
    by_class = np.ascontiguousarray(predictions.log_probs.T, dtype=np.float32)
    columns += [_column(pa.float32(), values, n_rows) for values in by_class]
    header = {"format": "predictions", "version": FORMAT_VERSION, "fingerprint": rows.fingerprint}
    table = pa.Table.from_arrays(columns, names=_names(rows), metadata={"geld": json.dumps(header)})
    with atomic(path) as scratch:
        # Floats of this kind neither repeat nor compress, and trying costs most of the time.
        pq.write_table(
            table, scratch, use_dictionary=False, compression="none", write_page_checksum=True
        )


def read_predictions(path: StrPath, rows: Rows) -> Predictions:
    """The file's content, provided that it is whole and was made for these rows and classes."""
    with (
        reading(path, "a predictions file"),
        pq.ParquetFile(path, page_checksum_verification=True) as file,
    ):
        header = json.loads((file.schema_arrow.metadata or {}).get(b"geld", b"{}"))
        if header.get("format") != "predictions":
            raise GeldError("is not a predictions file: its 'geld' metadata is missing.")
        if header.get("version") != FORMAT_VERSION:
            raise GeldError(f"has format version {header.get('version')}. Upgrade geld to read it.")
        if (
            header.get("fingerprint") != rows.fingerprint
            or file.schema_arrow.names != _names(rows)
            or file.metadata.num_rows != len(rows.ids)
        ):
            raise GeldError("was made for other rows or classes. Delete it, and run again.")
        held_out, *by_class = (column.to_numpy() for column in file.read().columns)
        log_probs = np.stack(by_class, axis=1)
        unsound = np.flatnonzero(~(np.abs(log_sum_exp(log_probs)) < 1e-2))
        if len(unsound):
            raise GeldError(f"row {unsound[0]} does not hold log-probabilities that sum to one.")
        return Predictions(log_probs, held_out)


def aggregate(paths: Iterable[StrPath], rows: Rows) -> Ensemble:
    """Streams the files, one in memory at a time."""
    ensemble = Ensemble(len(rows.ids), len(rows.classes))
    for path in paths:
        predictions = read_predictions(path, rows)
        ensemble.add(predictions.log_probs, predictions.held_out)
    return ensemble


def _names(rows: Rows) -> list[str]:
    return ["held_out", *(f"log_p_{column}" for column in range(len(rows.classes)))]


def _column(kind: pa.DataType, values: Array, n_rows: int) -> pa.Array:
    # pa.array() imports pandas, which would cost a light fold job more than its fit.
    return pa.Array.from_buffers(kind, n_rows, [None, pa.py_buffer(values)])
