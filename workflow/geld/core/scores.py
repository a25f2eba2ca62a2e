"""The score-table contract: a row for each sample, the same columns for every method."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from geld.base.arrays import Floats, Integers, descending_order
from geld.base.files import StrPath, atomic, reading
from geld.core.prepared import Rows

FORMAT_VERSION = 1


def ranks(scores: Floats) -> Integers:
    """1 for the highest score. Equal scores are ranked in row order."""
    rank = np.empty(len(scores), dtype=np.int64)
    rank[descending_order(scores)] = np.arange(1, len(scores) + 1)
    return rank


def write_scores(path: StrPath, scores: Floats, rows: Rows, labels: Integers) -> None:
    table = pa.table(
        {
            "id": rows.ids,
            "label": rows.target.names[labels],
            "score": scores.astype(np.float64),
            "rank": ranks(scores),
        },
        metadata={"geld": f'{{"format": "scores", "version": {FORMAT_VERSION}}}'},
    )
    with atomic(path) as scratch:
        pq.write_table(table, scratch)


def read_scores(path: StrPath) -> Floats:
    with reading(path, "a score table"), pq.ParquetFile(path) as file:
        scores: Floats = file.read(columns=["score"])["score"].to_numpy()
        return scores
