"""A table's columns as numbers for a learner. It sees no label, so all folds can share it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from geld.arrays import Floats, Mask
from geld.files import natural
from geld.inputs.text import as_text, fold
from geld.inputs.values import MISSING, Numbers, parse_dates, parse_numbers

MOST_CATEGORIES = 40
"""A column with more distinct values than this is encoded as text."""
TEXT_WIDTH = 64
_TEXT_SAMPLE = 20_000
_ID_NAME = re.compile(r"(.*[ _])?(id|uuid|key)|index|row|unnamed: \d+|__index_level_\d+__")


@dataclass
class Encoded:
    """One column."""

    use: str
    """How it is used, in words."""
    values: Floats | None = None
    warnings: list[str] = field(default_factory=list)


class _Text:
    """A column as its distinct values, which is all that needs parsing."""

    def __init__(self, name: str, column: "pd.Series[Any]") -> None:
        self.name = name
        codes, written = pd.factorize(as_text(column))
        merged, distinct = pd.factorize(
            pd.Series(map(fold, written.tolist()), dtype=str), sort=True
        )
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


def encode_columns(frame: pd.DataFrame) -> dict[str, Encoded]:
    """In the order of their names, so that the order of the columns changes no score."""
    names = sorted(frame.columns, key=lambda name: (natural(fold(name)), name))
    texts = {name: _Text(name, frame[name]) for name in names if _is_text(frame[name])}
    # 1,234 can be read in two ways. The columns that leave no doubt decide for the others.
    numeric = [t.numbers for t in texts.values() if 2 * t.numbers.count > t.present.sum()]
    votes = sum(numbers.comma_votes for numbers in numeric)
    encoded = {}
    for name in names:
        if _ID_NAME.fullmatch(fold(name)) and _is_scalar(frame[name]) and frame[name].is_unique:
            encoded[name] = Encoded("left out: it looks like an id (see --id)")
        else:
            column = _from_text(texts.pop(name), votes) if name in texts else _typed(frame[name])
            constant = column.values is not None and (column.values == column.values[:1]).all()
            encoded[name] = Encoded("left out: it never varies") if constant else column
    return encoded


def _is_scalar(column: "pd.Series[Any]") -> bool:
    return column.dtype != object or bool(
        column.dropna().head(100).map(pd.api.types.is_scalar).all()
    )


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
        return _numbers(np.stack(column.tolist()).astype(np.float64, casting="safe"), "vector")
    except (ValueError, TypeError):
        return Encoded("left out: its cells are not single values or vectors of one length")


def _from_text(text: _Text, comma_votes: int) -> Encoded:
    numbers = text.numbers
    votes = numbers.comma_votes or comma_votes
    values = numbers.with_comma if votes > 0 else numbers.with_point
    if text.mostly(parsed := ~np.isnan(values)):
        encoded = _numbers(text.spread(values)[:, None], "number")
        encoded.warnings = text.slips(parsed, "numbers")
        with_comma = text.values[text.present][parsed].loc[lambda v: v.str.contains(",")]
        if not votes and len(with_comma):
            encoded.warnings.append(
                f"In column '{text.name}' the comma of {with_comma.iloc[0]!r} was read as a "
                "thousands separator. If it is a decimal comma, write a point instead."
            )
        return encoded
    dates, unclear = parse_dates(text.values[text.present])
    if text.mostly(parsed := dates.notna().to_numpy()):
        encoded = _dates(text.spread(_calendar(dates)))
        encoded.warnings = text.slips(parsed, "dates")
        if unclear:
            encoded.warnings.append(
                f"The dates in column '{text.name}' were read with the month first. If the day "
                "comes first, write them as YYYY-MM-DD."
            )
        return encoded
    # A few rows of free text have few distinct values too, but they are long and never repeat.
    prose = text.values.str.count(" ").mean() >= 2
    if len(text.values) <= MOST_CATEGORIES and not (prose and np.median(text.counts) == 1):
        one_hot = OneHotEncoder(sparse_output=False, dtype=np.float32, drop="if_binary")
        values = one_hot.fit_transform(text.codes[:, None])
        return Encoded(f"category, {len(text.values)} values", values)
    return _free_text(text, by_word=bool(prose))


def _numbers(values: Floats, use: str) -> Encoded:
    values = np.where(np.abs(values) <= np.finfo(np.float32).max, values, np.nan)
    missing = int(np.isnan(values).any(axis=1).sum())
    if np.isnan(values).all():
        return Encoded("left out: it is empty")
    if missing:
        imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        values = imputer.fit_transform(values)
        use += f", {missing:,} missing"
    # Single precision cannot tell large, close values such as time stamps apart unless shifted.
    middle = np.median(values, axis=0)
    far = np.abs(middle) > 1e4 * values.std(axis=0)
    return Encoded(use, (values - middle * far).astype(np.float32))


def _calendar(dates: "pd.Series[pd.Timestamp]") -> Floats:
    days = (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    parts: list[Any] = [days, dates.dt.month, dates.dt.day_of_week, dates.dt.hour]
    return np.column_stack([part.to_numpy(dtype=np.float64, na_value=np.nan) for part in parts])


def _dates(calendar: Floats) -> Encoded:
    encoded = _numbers(calendar, "date")
    if encoded.values is not None:
        encoded.values = np.unique(encoded.values[:, np.ptp(encoded.values, axis=0) > 0], axis=1)
    return encoded


def _free_text(text: _Text, *, by_word: bool) -> Encoded:
    """Latent semantic analysis of words or, for names and codes, of runs of characters."""
    vectoriser = (
        TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True, max_features=50_000)
        if by_word
        else TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), max_features=50_000)
    )
    documents = text.values.str.slice(0, 5000).to_numpy()
    # Rows, not distinct values, are sampled, so that frequent values get most of the width.
    rows = np.random.default_rng(0).permutation(len(text.codes))[:_TEXT_SAMPLE]
    sample = vectoriser.fit_transform(documents[np.sort(text.codes[rows])])
    width = min(
        TEXT_WIDTH if by_word else TEXT_WIDTH // 2, len(documents) // 2, sample.shape[1] - 1
    )
    if width < 1:
        return Encoded("left out: it has too little text")
    analysis = TruncatedSVD(width, random_state=0).fit(sample)
    values = analysis.transform(vectoriser.transform(documents)).astype(np.float32)
    return Encoded("text", values[text.codes])
