"""Columns of numbers, vectors and dates."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers
from geld.data.encoders.base import Encoded, Encoder

Read = Callable[["pd.Series[Any]"], Floats]


@dataclass(frozen=True)
class _Filled:
    """Fills each gap with its column's median, and marks it in a column of its own."""

    medians: Floats
    marked: Integers
    shift: Floats | float = 0.0
    kept: list[int] | None = None

    def __call__(self, values: Floats) -> Floats:
        filled = (self.unshifted(_in_range(values)) - self.shift).astype(np.float32)
        return filled if self.kept is None else filled[:, self.kept]

    def unshifted(self, values: Floats) -> Floats:
        gaps = np.isnan(values)
        return np.hstack([np.where(gaps, self.medians, values), gaps[:, self.marked]])


def fit_numbers(read: Read, values: Floats, use: str) -> Encoded:
    """`values` are what `read` makes of the column: (N, D), with NaN for a gap."""
    values = _in_range(values)
    gaps = np.isnan(values)
    if gaps.all():
        return Encoded("left out: it is empty")
    if missing := int(gaps.any(axis=1).sum()):
        use += f", {missing:,} missing"
        medians = np.nanmedian(np.where(gaps.all(axis=0), 0, values), axis=0)
    else:
        medians = np.median(values, axis=0)
    coder = _Filled(medians, np.flatnonzero(gaps.any(axis=0)))
    filled = coder.unshifted(values) if missing else values
    # Single precision cannot tell large, close values such as time stamps apart unless shifted.
    middle = np.median(filled, axis=0) if missing else medians
    shift = middle * (np.abs(middle) > 1e4 * filled.std(axis=0))
    features = (filled - shift).astype(np.float32)
    kept = None
    if use.startswith("date"):  # Its parts may be constant, or repeat each other.
        varying = np.flatnonzero(np.ptp(features, axis=0) > 0)
        kept = varying[_distinct_columns(features[:, varying])].tolist()
        features = features[:, kept]
    encoder = Encoder(read, replace(coder, shift=shift, kept=kept))
    return Encoded(use, encoder, features, shifted=bool(shift.any()))


def _in_range(values: Floats) -> Floats:
    return np.where(np.abs(values) <= np.finfo(np.float32).max, values, np.nan)


def read_typed(column: "pd.Series[Any]") -> Floats:
    """Reads a column whose cells are already numbers, times or vectors, and not text."""
    if column.dtype.kind == "M":
        return calendar(pd.to_datetime(column, utc=True))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=np.float64, na_value=np.nan)[:, None]
    vectors = np.stack(column.dropna().tolist()).astype(np.float64, casting="safe")
    values = np.full((len(column), vectors[0].size), np.nan)
    values[column.notna().to_numpy()] = vectors.reshape(len(vectors), -1)
    return values


def calendar(dates: "pd.Series[pd.Timestamp]") -> Floats:
    # Years such as 9999 and 0001 are placeholders or slips, and would swamp the real dates.
    dates = dates.where(dates.dt.year.between(1000, 2999)).dt.as_unit("s")
    days = (dates - pd.Timestamp("1970-01-01", tz="UTC").as_unit("s")).dt.total_seconds() / 86_400
    parts: list[Any] = [days, dates.dt.month, dates.dt.day_of_week, dates.dt.hour]
    return np.column_stack([part.to_numpy(dtype=np.float64, na_value=np.nan) for part in parts])


def _distinct_columns(values: Floats) -> list[int]:
    """The first of each set of equal columns. `np.unique` would be very slow on many rows."""

    def compare(first: int, second: int) -> int:
        row = (values[:, first] != values[:, second]).argmax()
        return int(np.sign(values[row, first] - values[row, second]))

    order = sorted(range(values.shape[1]), key=cmp_to_key(compare))
    return order[:1] + [later for earlier, later in pairwise(order) if compare(earlier, later)]
