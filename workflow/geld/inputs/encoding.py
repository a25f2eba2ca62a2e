"""A table's columns as numbers for a learner. It sees no label, so all folds can share it."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property, cmp_to_key
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from geld.arrays import Floats, Mask
from geld.files import natural
from geld.inputs.free_text import text_vectors
from geld.inputs.text import as_text, fold, fold_all
from geld.inputs.values import MISSING, Numbers, parse_dates, parse_numbers, plain_numbers
from geld.parallel import in_parallel

MOST_CATEGORIES = 40
"""A column with more distinct values than this is encoded as text."""
_ID_NAME = re.compile(
    r"(?i:(.*[ _])?(id|uuid|key)|index|idx|no\.?|row|unnamed: \d+|__index_level_\d+__)|.*[a-z]I[Dd]"
)


@dataclass
class Encoded:
    """One column."""

    use: str
    """How it is used, in words."""
    values: Floats | None = None
    warnings: list[str] = field(default_factory=list)
    likeness: Floats | None = None
    """What to compare rows by in the search for copies, if not the values."""
    detailed: bool = False
    """Whether equal values in it cannot be chance."""


class _Text:
    """A column as its distinct values, which is all that needs parsing."""

    def __init__(self, name: str, cells: "pd.Series[str]") -> None:
        self.name = name
        codes, written = pd.factorize(cells)
        merged, distinct = pd.factorize(fold_all(pd.Series(written)), sort=True)
        self.codes = merged[codes]
        self.values = pd.Series(distinct, dtype=str)
        self.counts = np.bincount(self.codes)
        self.present = ~self.values.isin(MISSING).to_numpy()

    @cached_property
    def numbers(self) -> Numbers:
        return parse_numbers(self.values[self.present])

    def mostly(self, parsed: Mask) -> bool:
        """Whether the present values that did not parse are few enough to be slips."""
        counts = self.counts[self.present]
        failed = counts[~parsed].sum()
        return bool(parsed.any() and failed <= max(0.05 * counts.sum(), counts.sum() >= 8))

    def slips(self, parsed: Mask, kind: str) -> list[str]:
        if parsed.all():
            return []
        example = self.values[self.present][~parsed].iloc[0]
        count = self.counts[self.present][~parsed].sum()
        return [
            f"Column '{self.name}' holds {kind}, but {count:,} of its cells do not, such as "
            f"{example[:40]!r}. They count as missing."
        ]

    def spread(self, values: Floats) -> Floats:
        """From a value for each present distinct text to one for each row."""
        full = np.full((len(self.values), *values.shape[1:]), np.nan)
        full[self.present] = values
        return full[self.codes]


def encode_columns(frame: pd.DataFrame, n_own: int | None = None) -> dict[str, Encoded]:
    """In the order of their names, so that the order of the columns changes no score.

    Rows after the first `n_own` are a trusted set, which may repeat their ids.
    """
    names = sorted(frame.columns, key=lambda name: (natural(fold(name)), name))
    encoded: dict[str, Encoded] = {}
    texts: dict[str, _Text] = {}
    # 1,234 can be read in two ways. The columns that leave no doubt decide for the others.
    votes = 0
    readings = in_parallel(lambda name: _read(name, frame[name], names, n_own), names)
    for name, (column, vote) in zip(names, list(readings), strict=True):
        votes += vote
        if isinstance(column, _Text):
            texts[name] = column
        else:
            encoded[name] = column
    encoded |= {name: _from_text(text, votes) for name, text in texts.items()}
    for name, column in encoded.items():
        if column.values is not None and (column.values == column.values[:1]).all():
            encoded[name] = Encoded("left out: it never varies")
    return {name: encoded[name] for name in names}


def _read(
    name: str, column: "pd.Series[Any]", names: list[str], n_own: int | None
) -> tuple[Encoded | _Text, int]:
    """As far as a column can be read without the others, and its vote for a decimal comma."""
    if _is_id(name, column.iloc[:n_own], names):
        return Encoded("left out: it looks like an id (see --id)"), 0
    if not _is_text(column):
        return _typed(column), 0
    if (values := plain_numbers(cells := as_text(column))) is not None:
        return _numbers(values[:, None], "number"), -1
    text = _Text(name, cells)
    numeric = 2 * text.numbers.count > text.present.sum()
    return text, int(np.sign(text.numbers.comma_votes)) if numeric else 0


def _is_id(name: str, column: "pd.Series[Any]", names: list[str]) -> bool:
    """Distinct values that are named like an id, or count rows. They would hide every copy."""
    if len(names) < 2 or not _is_scalar(column):
        return False
    if _ID_NAME.fullmatch(name.strip()):
        return column.is_unique
    head = as_text(column.head(200))
    if len(head) < 20 or not head.str.fullmatch("[0-9]{1,18}").all():
        return False
    counts_up = (head.astype("int64").diff() == 1).mean() > 0.8
    unnamed = name.isdecimal() and not all(map(str.isdecimal, names))
    return bool(counts_up or unnamed) and column.is_unique


def _is_scalar(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind != "O" or all(map(pd.api.types.is_scalar, column.dropna().head(100)))


def _is_text(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind not in "biufmM" and _is_scalar(column)


def _typed(column: "pd.Series[Any]") -> Encoded:
    if column.dtype.kind == "M":
        return _dates(_calendar(pd.to_datetime(column, utc=True)))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return _numbers(column.to_numpy(dtype=np.float64, na_value=np.nan)[:, None], "number")
    try:
        vectors = np.stack(column.dropna().tolist()).astype(np.float64, casting="safe")
        values = np.full((len(column), vectors[0].size), np.nan)
        values[column.notna().to_numpy()] = vectors.reshape(len(vectors), -1)
    except (ValueError, TypeError):
        return Encoded("left out: its cells are not single values or vectors of one length")
    return replace(_numbers(values, "vector"), detailed=values.shape[1] > 16)


def _from_text(text: _Text, comma_votes: int) -> Encoded:
    numbers = text.numbers
    votes = numbers.comma_votes or comma_votes
    values = numbers.with_comma if votes > 0 else numbers.with_point
    if text.mostly(parsed := ~np.isnan(values)):
        encoded = _numbers(text.spread(values)[:, None], "number")
        encoded.warnings = text.slips(parsed, "numbers")
        written = text.values[text.present]
        unclear = written[np.abs(numbers.with_point - numbers.with_comma) > 0]
        # Three decimals after a point are ordinary, unless whole numbers stand beside them.
        points = votes <= 0 and not unclear.str.contains(",").any()
        ordinary = points and (votes < 0 or len(unclear) == parsed.sum())
        if len(unclear) and not numbers.comma_votes and not ordinary:
            meant = values[written.index.get_loc(unclear.index[0])]
            encoded.warnings.append(
                f"In column '{text.name}', {unclear.iloc[0]!r} was read as {meant:g}. If that is "
                "wrong, write its numbers with a decimal point and no thousands separator."
            )
        return encoded
    dates, two_ways = parse_dates(text.values[text.present])
    if text.mostly(parsed := dates.notna().to_numpy()):
        encoded = _dates(text.spread(_calendar(dates)))
        encoded.warnings = text.slips(parsed, "dates")
        if two_ways:
            encoded.warnings.append(
                f"The dates in column '{text.name}' were read with the month first. If the day "
                "comes first, write them as YYYY-MM-DD."
            )
        return encoded
    # A few rows of free text have few distinct values too, but they are long and never repeat.
    prose = text.values.str.count(" ").mean() >= 2
    if len(text.values) <= MOST_CATEGORIES and not (prose and np.median(text.counts) == 1):
        one_hot = np.eye(len(text.values), dtype=np.float32)
        # Of two columns, one says it all.
        values = one_hot[:, int(len(one_hot) == 2) :][text.codes]
        return Encoded(f"category, {len(text.values)} values", values)
    documents = text.values.str.slice(0, 5000)
    vectors = text_vectors(documents, text.codes, by_word=bool(prose))
    if vectors is None:
        return Encoded("left out: it has too little text")
    long = documents.str.len().mean() > 25
    return Encoded("text", vectors[0], likeness=vectors[1], detailed=bool(long))


def _numbers(values: Floats, use: str) -> Encoded:
    values = np.where(np.abs(values) <= np.finfo(np.float32).max, values, np.nan)
    gaps = np.isnan(values)
    if gaps.all():
        return Encoded("left out: it is empty")
    if missing := int(gaps.any(axis=1).sum()):
        values[:, gaps.all(axis=0)] = 0
        filled = np.where(gaps, np.nanmedian(values, axis=0), values)
        values = np.hstack([filled, gaps[:, gaps.any(axis=0)]])
        use += f", {missing:,} missing"
    # Single precision cannot tell large, close values such as time stamps apart unless shifted.
    middle = np.median(values, axis=0)
    far = np.abs(middle) > 1e4 * values.std(axis=0)
    return Encoded(use, (values - middle * far).astype(np.float32))


def _calendar(dates: "pd.Series[pd.Timestamp]") -> Floats:
    # Years such as 9999 and 0001 are placeholders or slips, and would swamp the real dates.
    dates = dates.where(dates.dt.year.between(1000, 2999)).dt.as_unit("s")
    days = (dates - pd.Timestamp("1970-01-01", tz="UTC").as_unit("s")).dt.total_seconds() / 86_400
    parts: list[Any] = [days, dates.dt.month, dates.dt.day_of_week, dates.dt.hour]
    return np.column_stack([part.to_numpy(dtype=np.float64, na_value=np.nan) for part in parts])


def _distinct_columns(values: Floats) -> list[int]:
    """As `np.unique` along that axis, which builds a type with a field for every row."""

    def compare(first: int, second: int) -> int:
        row = (values[:, first] != values[:, second]).argmax()
        return int(np.sign(values[row, first] - values[row, second]))

    order = sorted(range(values.shape[1]), key=cmp_to_key(compare))
    return order[:1] + [later for earlier, later in pairwise(order) if compare(earlier, later)]


def _dates(calendar: Floats) -> Encoded:
    encoded = _numbers(calendar, "date")
    if encoded.values is not None:
        varying = encoded.values[:, np.ptp(encoded.values, axis=0) > 0]
        encoded.values = varying[:, _distinct_columns(varying)]
    return encoded
