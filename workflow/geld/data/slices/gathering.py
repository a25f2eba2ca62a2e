"""All facets of an input: its columns, its folders, and the order of its rows."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from geld.base.text import as_text
from geld.data.samples import Samples
from geld.data.slices.columns import Column, are_paths
from geld.data.slices.facets import Facet, facet_of, folder_facet, order_facet

_MOST_COLUMNS = (32, 128)
_MOST_CELLS = 20_000_000
"""Of a larger table, those columns are scanned that tell an origin or hold categories, and then as
many others as fit."""
_ROLES = ("ignored", "group")
"""Columns that are no features, but may well say where the wrong labels are."""


def gather_facets(
    samples: Samples,
    columns: Mapping[str, Column] | None = None,
    *,
    leaks: Collection[str] = (),
    sources: Collection[str] = (),
) -> list[Facet]:
    """The facets of the usable rows. `columns` are the feature columns, if they have been read.

    A column that gives the label away would only say which classes are noisy, so the `leaks`
    are passed over. The `sources` are known to mark a slice.
    """
    rows = samples.rows[samples.usable]
    if not len(rows):
        return []
    found = dict(_read(samples, samples.cells) if columns is None else columns)
    if samples.table is not None:
        names = [name for name, role in samples.roles.items() if role in _ROLES]
        found |= _read(samples, samples.table.frame[names])
    elif "group" in rows:
        found |= _read(samples, samples.rows[["group"]])
    if "split" in rows:
        found |= _read(samples, samples.rows[["split"]])
    ranked = sorted(
        (column for name, column in found.items() if name not in leaks and column.kind != "path"),
        key=lambda each: (
            each.name not in sources,
            not each.tells_origin,
            each.is_ordered,
            each.is_measurement,
            each.name,
        ),
    )
    most = int(np.clip(_MOST_CELLS // len(rows), *_MOST_COLUMNS))
    facets = [facet_of(column) for column in ranked[:most]]
    paths = {name: column.cells for name, column in found.items() if column.kind == "path"}
    if samples.table is not None and "image" in samples.columns:
        name = samples.columns["image"]
        paths[name] = samples.table.frame[name][samples.usable]
    for path_column, cells in (*paths.items(), (None, rows["id"])):
        if isinstance(cells.iloc[0], str) and are_paths(as_text(cells.head(200))):
            facets.append(folder_facet(path_column, cells, rows["label"]))
    facets.append(order_facet(rows["id"]))
    # People ignore a column to keep its values out of the results, which may be passed on.
    ignored = {name for name, role in samples.roles.items() if role == "ignored"}
    return [each.private() if each.column in ignored else each for each in facets if each]


def _read(samples: Samples, frame: pd.DataFrame) -> dict[str, Column]:
    columns = (Column.of(str(name), cells) for name, cells in frame[samples.usable].items())
    return {column.name: column for column in columns if column is not None}
