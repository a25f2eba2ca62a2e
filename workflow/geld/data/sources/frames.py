"""Samples from a frame or a Hugging Face `Dataset` whose labels are among its columns."""

from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.limits import MOST_COLUMNS, MOST_ROWS, check_size
from geld.base.text import listing
from geld.data.readers.columnar import class_names_in
from geld.data.readers.grid import Table, distinct_names
from geld.data.samples import Samples
from geld.data.settings import Options, Score
from geld.data.sources.python import held_images, plain
from geld.data.sources.tables import from_table


def is_dataset(data: Any) -> bool:
    """Whether it is a `Dataset` of Hugging Face, a library that need not be installed."""
    return hasattr(data, "features") and hasattr(data, "column_names")


def column_names(data: Any) -> list[str]:
    """Those of a frame of any library, or of a `Dataset`. Other data has none."""
    names = data.column_names if hasattr(data, "column_names") else getattr(data, "columns", ())
    return [] if names is None else list(map(str, names))


def label_columns(data: Any, labels: Any) -> list[str]:
    """The columns of `data` that `labels` names. There are none if it has a label for each row."""
    if isinstance(labels, str | Integral):
        return [str(labels)]
    if not (isinstance(labels, list | tuple) and all(isinstance(name, str) for name in labels)):
        return []
    are_names = len(set(labels)) == len(labels) and set(labels) <= set(column_names(data))
    return list(labels) if are_names else []


def table_of(data: Any) -> Table:
    if isinstance(data, dict) and data and all(map(is_dataset, data.values())):
        raise GeldError(f"X has the splits {listing(list(data))}. Give one, as in X['train'].")
    frame = plain(data)
    if not isinstance(frame, pd.DataFrame):
        raise GeldError(
            "y names a column, so X must be a frame or a Dataset. Or give y the labels."
        )
    if frame.empty:
        raise GeldError(f"X has shape {frame.shape}. It needs a row for each sample.")
    check_size(len(frame), MOST_ROWS, "rows")
    check_size(frame.shape[1], MOST_COLUMNS, "columns")
    table = Table(frame.set_axis(distinct_names(frame.columns), axis=1).reset_index(drop=True))
    schema = data.features.arrow_schema if is_dataset(data) else getattr(data, "schema", None)
    if hasattr(schema, "metadata"):
        table.class_names = class_names_in(schema)
    return table


def from_frame(data: Any, options: Options, *, is_batch: bool = False) -> Samples:
    """Reads it as the command reads a file in the working folder. A batch may lack its labels."""
    table, here = table_of(data), Path.cwd()
    settings = Score(**options.model_dump(), input=here, reference=here if is_batch else None)
    file = here / "<frame>"  # Images are sought beside the input, so it must lie in this folder.
    samples = from_table(table, settings.model_copy(update={"input": file}), file)
    if samples.kind == "table" and (found := held_images(samples.cells)):
        name, images = found
        samples.content, samples.beside = images, samples.cells.drop(columns=name)
        samples.roles[name] = "image"
    return samples
