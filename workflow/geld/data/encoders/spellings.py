"""Reads the numbers and dates of new rows, which may be spelt otherwise than the fitted ones were.

A batch often comes from another program or country than its reference. Its own cells decide where
they leave no doubt. Otherwise the reference's spelling does, unless that gives values unlike any
that the reference has.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Floats
from geld.base.values import Numbers, parse_dates, parse_numbers
from geld.core.targets.multilabel.cells import NO, YES
from geld.data.encoders.cells import Cells
from geld.data.encoders.numbers import calendar, read_typed

TRUTH_VALUES = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")


@dataclass(frozen=True)
class NumberReader:
    """Turns a column's cells into an (N, 1) array, with NaN where a cell is no number."""

    low: float
    median: float
    high: float
    """These three describe the values that were fitted on."""
    comma: bool = False
    """Whether a cell such as 1,234 has a decimal comma."""
    unit: str = ""

    @classmethod
    def fitted(cls, values: Floats, *, comma: bool = False, unit: str = "") -> Self:
        known = values[np.isfinite(values)]
        if not len(known):
            return cls(0, 0, 0, comma, unit)
        sample = known[:: max(len(known) // 1000, 1)]
        return cls(float(known.min()), float(np.median(sample)), float(known.max()), comma, unit)

    def __call__(self, column: "pd.Series[Any]") -> Floats:
        if column.dtype.kind in "biufm":
            return self._in_our_unit(read_typed(column), "")
        cells = Cells(column)
        numbers = self._parsed(cells)
        values = numbers.with_comma if self._has_comma(numbers) else numbers.with_point
        return self._in_our_unit(cells.spread(values)[:, None], numbers.unit)

    def comma_vote(self, column: "pd.Series[Any]") -> int:
        """1 if the cells must have a decimal comma, -1 if a point, and else 0."""
        if column.dtype.kind in "biufm":
            return 0
        return int(np.sign(self._parsed(Cells(column.head(1000))).comma_votes))

    def beside(self, comma_votes: int) -> Self:
        """The reader for a table whose columns have cast these votes."""
        return replace(self, comma=comma_votes > 0) if comma_votes else self

    def _parsed(self, cells: Cells) -> Numbers:
        texts = cells.values[cells.present]
        if (self.low, self.high) == (0, 1):  # Truth values in one file are words in another.
            texts = texts.replace(TRUTH_VALUES)
        numbers = parse_numbers(texts, self.unit or None)
        # Where we know of a unit, another one stays unread: 2 kg and 2 lb are not the same.
        has_unit = bool(numbers.unit) and texts.str.endswith(numbers.unit).any()
        return numbers if has_unit else replace(numbers, unit="")

    def _has_comma(self, numbers: Numbers) -> bool:
        if numbers.comma_votes:
            return numbers.comma_votes > 0
        with_comma, with_point = (
            np.count_nonzero((values >= self.low) & (values <= self.high))
            for values in (numbers.with_comma, numbers.with_point)
        )
        return self.comma if with_comma == with_point else bool(with_comma > with_point)

    def _in_our_unit(self, values: Floats, unit: str) -> Floats:
        """A spreadsheet shows 0.45 as 45%, and saves the one or the other."""
        if (unit == "%") == (self.unit == "%") or np.isnan(values).all():
            return values
        if unit == "%":
            return values / 100 if max(-self.low, self.high) <= 1 else values
        are_shares = np.nanmax(np.abs(values)) <= 1 < abs(self.median)
        return values * 100 if are_shares else values


@dataclass(frozen=True)
class DateReader:
    """Turns a column's cells into the features of `calendar`, with NaN where a cell is no date."""

    form: str | None = None
    """The spelling of the dates that were fitted on, unless they were typed."""

    def __call__(self, column: "pd.Series[Any]") -> Floats:
        if column.dtype.kind == "M":
            return read_typed(column)
        cells = Cells(column)
        return cells.spread(calendar(self._parsed(cells)[0]))

    def is_unsure(self, column: "pd.Series[Any]") -> bool:
        """Whether the month was taken to come first, though nothing says that it does."""
        return column.dtype.kind != "M" and self._parsed(Cells(column))[1]

    def _parsed(self, cells: Cells) -> tuple["pd.Series[pd.Timestamp]", bool]:
        texts = cells.values[cells.present]
        own = parse_dates(texts)
        if self.form and (ours := parse_dates(texts, self.form).dates).count() >= own.dates.count():
            return ours, False
        if not own.dates.count():
            return _from_serial_numbers(texts), False
        if not (own.two_ways and own.form):
            return own.dates, False
        if (self.form or "").startswith("%d"):
            swapped = "%d".join(part.replace("%d", "%m") for part in own.form.split("%m"))
            return parse_dates(texts, swapped).dates, False
        return own.dates, not (self.form or "").startswith("%m")


def _from_serial_numbers(texts: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    """A spreadsheet that has lost a date's format saves the days since 1899: 45292 is 2024."""
    serials = texts.where(texts.str.fullmatch(r"[1-7][0-9]{4}([.,][0-9]+)?"))
    days = pd.to_numeric(serials.str.replace(",", ".")).astype(float)
    return pd.to_datetime(days, unit="D", origin="1899-12-30", utc=True).dt.round("s")


def month_first_warning(column: object) -> str:
    return (
        f"The dates in column '{column}' were read with the month first. If the day comes first, "
        "write them as YYYY-MM-DD."
    )
