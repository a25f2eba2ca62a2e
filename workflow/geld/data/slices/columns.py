"""A column as one sortable key for each row, and what its name suggests that it records."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers, Mask
from geld.base.text import as_text
from geld.base.values import parse_dates, plain_numbers
from geld.data.encoders.base import Encoded
from geld.data.encoders.cells import Cells
from geld.data.encoders.numbers import calendar, read_typed
from geld.data.encoders.text import is_prose

_HEAD = 200
"""This many cells tell whether a column holds paths or prose."""
_WHO_OR_WHERE = re.compile(
    r"\b(annotator|annotated|labell?er|labell?ed|tagger|rater|reviewer|coder|grader|worker|judge|"
    r"assessor|observer|operator|reader|moderator|curator|technician|agent|surveyor|inspector|"
    r"examiner|analyst|expert|doctor|clinician|radiologist|pathologist|nurse|interviewer|editor|"
    r"transcriber|contributor|volunteer|by$|who|site|source|"
    r"vendor|supplier|batch|lab|centre|center|hospital|clinic|team|device|scanner|instrument)\b"
)
_WHEN = re.compile(
    r"\b(week|day|month|year|date|timestamp|created|updated|wave|round|session)( \w+)?$"
)
_AMOUNT = re.compile(r"\b(per|since|of|count|age|score|size|rate|n|num)\b")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "date", "category", "path"]
    keys: Floats
    """Equal for equal cells, and NaN for a missing or infinite one. Dates are counted in days."""
    cells: "pd.Series[Any]"

    def __post_init__(self) -> None:
        if (out_of_range := np.abs(self.keys) > np.finfo(np.float32).max).any():
            object.__setattr__(self, "keys", np.where(out_of_range, np.nan, self.keys))

    @classmethod
    def of(cls, name: str, cells: "pd.Series[Any]", encoded: Encoded | None = None) -> Self | None:
        """None for prose and vectors. The numbers of an `encoded` column are not read again."""
        if encoded is not None and (numbers := _encoded_numbers(cells, encoded)) is not None:
            return cls(name, "number", numbers, cells)
        if cells.dtype.kind in "biufmM":
            values = read_typed(cells)[:, 0]  # For a date that is its number of days.
            return cls(name, "date" if cells.dtype.kind == "M" else "number", values, cells)
        if encoded is not None and encoded.words is not None:
            return cls._of_words(name, cells, encoded.words)
        if not all(map(pd.api.types.is_scalar, cells.head(_HEAD))):
            return None
        if encoded is not None and encoded.use.startswith("vector"):
            return None
        return cls._of_text(name, cells)

    @classmethod
    def _of_text(cls, name: str, cells: "pd.Series[Any]") -> Self | None:
        texts = as_text(cells)
        if (numbers := plain_numbers(texts)) is not None:
            return cls(name, "number", numbers, cells)
        if _are_prose(texts.head(_HEAD)):
            return None
        distinct = Cells(texts)
        found = distinct.numbers
        numbers = found.with_comma if found.comma_votes > 0 else found.with_point
        if distinct.mostly(~np.isnan(numbers)):
            return cls(name, "number", distinct.spread(numbers), cells)
        dates = parse_dates(distinct.values[distinct.present]).dates
        if distinct.mostly(dates.notna().to_numpy()):
            return cls(name, "date", distinct.spread(calendar(dates)[:, 0]), cells)
        return cls._of_words(name, cells, distinct)

    @classmethod
    def _of_words(cls, name: str, cells: "pd.Series[Any]", distinct: Cells) -> Self | None:
        """`distinct` may go on after the `cells`, with those of a trusted set."""
        head = as_text(cells.iloc[:_HEAD])
        if _are_prose(head):
            return None
        keys = distinct.spread(np.arange(distinct.present.sum(), dtype=np.float64))[: len(cells)]
        return cls(name, "path" if are_paths(head) else "category", keys, cells)

    def take(self, rows: Integers) -> Self:
        return replace(self, keys=self.keys[rows].astype(np.float64), cells=self.cells.iloc[rows])

    @cached_property
    def present(self) -> Mask:
        present: Mask = np.isfinite(self.keys)
        return present

    @cached_property
    def n_values(self) -> int:
        return len(np.unique(self.keys[self.present]))

    @property
    def is_ordered(self) -> bool:
        return self.kind in ("number", "date")

    @cached_property
    def is_measurement(self) -> bool:
        """Whether it holds numbers with fractions, which cannot be codes for anything."""
        first = self.keys[self.present][:10_000]
        return self.kind == "number" and bool((first != np.floor(first)).any())

    @cached_property
    def words(self) -> str:
        """The words of its name, in lower case: `annotatorId` gives `annotator id`."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)
        return " ".join(re.findall(r"[^\W\d_]+", spaced)).lower()

    @cached_property
    def tells_when(self) -> bool:
        """Whether it holds dates, is named like a time, or only ever rises down the file."""
        if self.kind == "date":
            return True
        if _WHEN.search(self.words) and not _AMOUNT.search(self.words):
            return True
        if self.kind != "number":
            return False
        steps = np.diff(self.keys[:: len(self.keys) // 10_000 + 1])
        steps = steps[~np.isnan(steps)]
        return bool(((steps >= 0).all() or (steps <= 0).all()) and np.count_nonzero(steps) >= 3)

    @cached_property
    def tells_who_or_where(self) -> bool:
        if self.kind == "path":
            return True
        named = _WHO_OR_WHERE.search(self.words) and not _AMOUNT.search(self.words)
        return bool(named) and not self.is_measurement

    @property
    def tells_origin(self) -> bool:
        """Whether it seems to say who labelled a row, where or when."""
        return self.tells_who_or_where or self.tells_when


def _encoded_numbers(cells: "pd.Series[Any]", encoded: Encoded) -> Floats | None:
    """The encoder's features without a copy, if they are the column's numbers as written."""
    if encoded.use != "number" or encoded.shifted or cells.dtype.kind == "m":
        return None
    values: Floats = np.asarray(encoded.values)[: len(cells), 0]
    # Single precision would merge larger whole numbers.
    return values if np.abs(values).max() < 2**24 else None


def _are_prose(texts: "pd.Series[str]") -> bool:
    return texts.str.len().mean() > 40 and not are_paths(texts) and is_prose(Cells(texts))


def are_paths(texts: "pd.Series[str]") -> bool:
    """Whether nearly all of the filled cells are paths or addresses, and most of them differ."""
    if not texts.str.contains(r"[/\\]").any():
        return False
    filled = texts[texts.str.strip() != ""]
    paths = filled.str.fullmatch(r"\S*[/\\]\S+|[^\n]{0,250}[/\\][^\n]{1,100}\.\w{2,5}")
    return bool(len(filled) and paths.mean() > 0.9 and 2 * filled.nunique() > len(filled))
