"""Numbers and dates as people and spreadsheets write them. All input here is folded text."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from geld.arrays import Floats

MISSING = frozenset(
    [
        "",
        "?",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "nat",
        "null",
        "none",
        "nil",
        "missing",
        "unknown",
        "-",
        "--",
        ".",
        "\\n",
        "<na>",
        "inf",
        "-inf",
        "+inf",
        "infinity",
        "-infinity",
        "#n/a",
        "#div/0!",
        "#value!",
        "#ref!",
        "#name?",
        "#num!",
        "#null!",
    ]
)
"""What stands for no value in a column of numbers or dates."""

_CURRENCY = "[$\u00a3\u00a5\u20ac\u20b9]"
_UNIT = rf"(?:{_CURRENCY}|%| [^\d\s.,/:+-][^\d\s]{{0,7}}|[kmc]?[gml]|ms|kb|mb|gb)"


@dataclass(frozen=True)
class Numbers:
    """Each text under both conventions, and NaN where it is not a number under that one."""

    with_point: Floats
    with_comma: Floats

    @property
    def comma_votes(self) -> int:
        """Positive if more texts are numbers with a decimal comma than with a decimal point."""
        return int(np.isnan(self.with_point).sum() - np.isnan(self.with_comma).sum())

    @property
    def count(self) -> int:
        return int(max(np.isfinite(self.with_point).sum(), np.isfinite(self.with_comma).sum()))


def parse_numbers(texts: "pd.Series[str]") -> Numbers:
    bare = texts.str.replace("\u2212", "-").str.replace(
        rf"^([+-]?){_CURRENCY} ?", r"\1", regex=True
    )
    # A unit is taken off only if the column has just that one: 2 kg and 2 g are not the same.
    unit = re.search(rf"\d({_UNIT})$", bare.iloc[0]) if len(bare) else None
    if unit:
        bare = bare.str.removesuffix(unit[1]).str.strip()
    return Numbers(_under(bare, ".", ","), _under(bare, ",", "."))


def _under(texts: "pd.Series[str]", decimal: str, thousands: str) -> Floats:
    mark, between = re.escape(decimal), f"[{thousands} '\u2019]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+)"
    form = f"[+-]?(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:e[+-]?[0-9]+)?"
    plain = texts.where(texts.str.fullmatch(form)).str.replace(between, "", regex=True)
    return plain.str.replace(decimal, ".").astype("float64").to_numpy()


def parse_dates(texts: "pd.Series[str]") -> "tuple[pd.Series[pd.Timestamp], bool]":
    """The dates in UTC, and whether day and month could be the other way round too."""
    texts = texts.str.upper()
    readings = [
        pd.to_datetime(texts, format=form, errors="coerce", utc=True)
        for form in dict.fromkeys(_formats(texts.iloc[:: max(len(texts) // 5, 1)]))
    ]
    if not readings:
        return pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us, UTC]"), False
    best = max(readings, key=lambda dates: dates.count())
    return best, any(each.count() == best.count() and not each.equals(best) for each in readings)


def _formats(examples: "pd.Series[str]") -> Iterator[str]:
    for example in examples:
        if re.match(r"\d{4}-\d\d-\d\d", example):
            yield "ISO8601"
        elif short := re.fullmatch(r"\d\d?([./-])\d\d?\1\d\d", example):
            yield from (short[1].join(order) for order in (("%m", "%d", "%y"), ("%d", "%m", "%y")))
        elif len(example) <= 40 and re.search(r"\d{4}", example):
            for day_first in (False,) if re.match(r"\d{4}", example) else (False, True):
                with warnings.catch_warnings(action="ignore"):
                    form = guess_datetime_format(example.title(), dayfirst=day_first)
                if form and "%Y" in form and "%d" in form:
                    yield form
