"""Corrected numbers, written as the file writes its own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.text import as_text, normalise_all
from geld.base.values import parse_numbers
from geld.core.targets.base import Cells, Written
from geld.core.targets.classification.edits import first_cell, plain

_SURVEYED = 2_000
_PARTS = r"^[\s(+\u2212-]*([^\d.,+\u2212-]*)[+\u2212-]?([.,]?\d(?:.*\d)?)[.,]?(\D*?)[)-]?\s*$"


def number_edits(written: Written, corrections: Mapping[int, str]) -> Cells:
    ((name, column),) = written.columns.items()
    numbers = column[written.labels.notna().to_numpy()]
    example = first_cell(numbers if len(numbers) else column)
    has_text = column.dtype.kind not in "iuf" and len(numbers)
    style = _Style.of(as_text(numbers)) if has_text else _Style()

    def cell(row: int, text: str) -> Any:
        old = plain(column.iloc[row]) if pd.notna(written.labels.iloc[row]) else example
        if isinstance(old, str | bytes):
            return style.written(Decimal(text))
        if isinstance(old, Decimal):
            return Decimal(text)
        return int(text) if type(old) is int and re.fullmatch(r"-?\d+", text) else float(text)

    return {name: {row: cell(row, text) for row, text in corrections.items()}}


@dataclass(frozen=True)
class _Style:
    point: str = "."
    between: str = ""
    """The separator between thousands."""
    decimals: int = 0
    """The number of decimals, if all of the file's numbers have the same."""
    before: str = ""
    after: str = ""

    @classmethod
    def of(cls, texts: "pd.Series[str]") -> Self:
        point = "," if parse_numbers(normalise_all(texts)).comma_votes > 0 else "."
        sample = texts.iloc[:: max(len(texts) // _SURVEYED, 1)].astype(object)
        parts = sample.str.extract(_PARTS).dropna()
        if parts.empty:
            return cls(point)
        before, digits, after = (parts[at] for at in range(3))
        between = digits.str.extract(rf"^\d{{1,3}}([^\deE{point}])\d{{3}}")[0].dropna()
        decimals = np.unique(digits.str.extract(rf"[{point}](\d+)$")[0].fillna("").str.len())
        fixed = int(decimals[0]) if len(decimals) == 1 else 0
        return cls(point, next(iter(between), ""), fixed, before.mode()[0], after.mode()[0])

    def written(self, value: Decimal) -> str:
        whole, _, fraction = f"{abs(value):,f}".partition(".")
        fraction = fraction.ljust(self.decimals, "0")
        digits = whole.replace(",", self.between)
        if fraction:
            digits += self.point + fraction
        sign = "-" if value < 0 else ""
        return sign + self.before + digits + self.after
