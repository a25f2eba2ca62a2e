"""Numbers and dates as people and spreadsheets write them. All input here is normalised text."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from geld.base.arrays import Floats

_SPELT_OUT = "na n/a n.a. nan nat null none nil missing unknown <na> ? - -- . \\n"
_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!"
_NOT_FINITE = f"inf -inf +inf infinity -infinity {_ERRORS.lower()}"
SPREADSHEET_ERRORS = frozenset([*_ERRORS.split(), "#SPILL!", "#CALC!", "#NV", "#N/D", "#N/B"])
"""What a failed look-up leaves in a cell. The last are #N/A in other languages."""
MISSING = frozenset(["", *_SPELT_OUT.split(), *_NOT_FINITE.split()])
"""What stands for no value in a column of numbers or dates."""

_CURRENCY = "[$\u00a3\u00a5\u20ac\u20b9]"
_AMOUNT = rf"{_CURRENCY}?[0-9]+(?:[.,][0-9]+)+"
"""An amount of money, which accountants negate with brackets or with a trailing minus."""
_UNIT = rf"(?:{_CURRENCY}|%| [^\d\s.,/:+-][^\d\s]{{0,7}}|[kmc]?[gml]|ms|kb|mb|gb)"
_SPREADSHEET_DATE = re.compile(
    r"\d\d?([./ -])(\d\d?|[A-Z]{3})\1(\d{4}|\d\d)( \d\d?:\d\d(:\d\d)?( [AP]M)?)?"
)
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+([eE][+-]?[0-9]{1,2})?|,00?)")


def whole_number(text: str) -> str:
    """Turns the raw text 1.0 into 1. Other text stays, since 007 and 1.10 may be codes."""
    if _DECIMAL.fullmatch(text) and (value := Decimal(text.replace(",", "."))) == int(value):
        return str(int(value))
    return text


@dataclass(frozen=True)
class Numbers:
    """Texts read with a decimal point and with a decimal comma. NaN marks a failed reading."""

    with_point: Floats
    with_comma: Floats
    unit: str
    """The unit that was removed from the end of the texts, such as kg."""

    @property
    def comma_votes(self) -> int:
        """Positive if more texts are numbers with a decimal comma than with a decimal point."""
        return int(np.isnan(self.with_point).sum() - np.isnan(self.with_comma).sum())

    @property
    def count(self) -> int:
        return int(max(np.isfinite(self.with_point).sum(), np.isfinite(self.with_comma).sum()))


def plain_numbers(texts: "pd.Series[str]") -> Floats | None:
    """A short cut for cells as programs write them: with a decimal point beyond doubt, or missing.

    Unlike the rest of this module it takes text as it is, since normalising is most of the cost.
    """
    if not texts.head(100).str.fullmatch(r"-?[0-9]+\.([0-9]{1,2}|[0-9]{4,})").any():
        return None
    plain = texts.str.fullmatch(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
    if not texts[~plain].str.lower().isin(MISSING).all():
        return None
    return _floats(texts.where(plain))


def parse_numbers(texts: "pd.Series[str]", unit: str | None = None) -> Numbers:
    # Most columns hold words or whole numbers. One pattern tells that, where the rest takes twenty.
    if not texts.str.contains("^[^a-z0-9]*[0-9]").any():
        return Numbers(np.full(len(texts), np.nan), np.full(len(texts), np.nan), unit or "")
    if not unit and texts.str.fullmatch("-?[0-9]+").all():
        return Numbers(_floats(texts), _floats(texts), "")
    signed = texts.str.replace("\u2212", "-")
    if signed.str.endswith((")", "-")).any():
        signed = signed.str.replace(rf"^\(({_AMOUNT})\)$", r"-\1", regex=True)
        signed = signed.str.replace(rf"^({_AMOUNT})-$", r"-\1", regex=True)
    bare = signed.str.replace(rf"^([+-]?){_CURRENCY} ?", r"\1", regex=True)
    # A unit is taken off only if the column has just that one: 2 kg and 2 g are not the same.
    if unit is None:
        units = bare.iloc[:: max(len(bare) // 50, 1)].str.extract(rf"\d({_UNIT})$")[0].mode()
        unit = str(units.iloc[0]) if len(units) else ""
    if unit:
        bare = bare.str.removesuffix(unit).str.strip()
    return Numbers(_under(bare, ".", ","), _under(bare, ",", "."), unit)


def _under(texts: "pd.Series[str]", decimal: str, thousands: str) -> Floats:
    mark, between = re.escape(decimal), f"[{thousands} '\u2019]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+)"
    form = f"[+-]?(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:e[+-]?[0-9]+)?"
    plain = texts.where(texts.str.fullmatch(form)).str.replace(between, "", regex=True)
    return _floats(plain.str.replace(decimal, "."))


def _floats(texts: "pd.Series[str]") -> Floats:
    """Parses with Arrow, because pandas would make a Python object of every text."""
    return np.asarray(pa.array(texts).cast(pa.float64()))


class Dates(NamedTuple):
    dates: "pd.Series[pd.Timestamp]"
    """The dates in UTC, with NaT where a text is no date."""
    form: str | None = None
    two_ways: bool = False
    """Whether day and month could be the other way round too."""


def parse_dates(texts: "pd.Series[str]", form: str | None = None) -> Dates:
    """Reads the texts in the given format, or else in the format that fits most of them."""
    texts = texts.str.upper().str.replace(" (UTC|GMT)$", "", regex=True)
    forms = [form] if form else dict.fromkeys(_formats(texts.iloc[:: max(len(texts) // 5, 1)]))
    readings = {
        each: pd.to_datetime(texts, format=each, errors="coerce", utc=True) for each in forms
    }
    if not readings:
        return Dates(pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us, UTC]"))
    form, best = max(readings.items(), key=lambda reading: reading[1].count())
    rivals = (each.count() == best.count() and not each.equals(best) for each in readings.values())
    return Dates(best, form, any(rivals))


def _formats(examples: "pd.Series[str]") -> Iterator[str]:
    """The spellings that the examples may have, with the month before the day first."""
    for example in examples:
        if re.match(r"\d{4}-\d\d-\d\d(?!.*[AP]M)", example):
            yield "ISO8601"
        elif found := _SPREADSHEET_DATE.fullmatch(example):
            mark, month, year, clock, seconds, half = found.groups()
            hours = "%I" if half else "%H"
            time = f" {hours}:%M" if clock else ""
            time += ":%S" if seconds else ""
            time += " %p" if half else ""
            orders = [("%m", "%d"), ("%d", "%m")] if month.isdigit() else [("%d", "%b")]
            yield from (mark.join([*each, "%Y" if year[2:] else "%y"]) + time for each in orders)
        elif len(example) <= 40 and re.search(r"\d{4}", example):
            with warnings.catch_warnings(action="ignore"):
                form = guess_datetime_format(re.sub("[A-Z]{3,}", lambda w: w[0].title(), example))
            if form and "%Y" in form and "%d" in form:
                yield form
