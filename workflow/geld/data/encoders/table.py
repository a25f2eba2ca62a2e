"""A table's columns as numbers for a learner. It sees no label, so all folds can share it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Floats
from geld.base.errors import GeldError
from geld.base.files import natural
from geld.base.hardware.threads import in_parallel
from geld.base.text import as_text, is_blank, listing, normalise
from geld.base.values import parse_dates, plain_numbers
from geld.data.encoders.base import Encoded, Encoder
from geld.data.encoders.cells import Cells
from geld.data.encoders.numbers import calendar, fit_numbers, read_typed
from geld.data.encoders.spellings import DateReader, NumberReader, month_first_warning
from geld.data.encoders.text import fit_words, is_prose, is_wordy, joined_terms
from geld.data.encoders.vectors import fit_vectors, read_vectors

_ID_NAME = re.compile(
    r"(?i:(.*[ _])?(id|uuid|key)|index|idx|no\.?|row|unnamed: \d+|__index_level_\d+__)|.*[a-z]I[Dd]"
)
_PLACEHOLDER = r"^(?:9999|0001)-\d\d-\d\d|^\d\d?[./-]\d\d?[./-](?:9999|0001)"


@dataclass(frozen=True)
class TableEncoder:
    encoders: dict[str, Encoder]
    """In the order of their names, so that the order of the columns changes no score."""

    @classmethod
    def fit(
        cls,
        frame: pd.DataFrame,
        n_own: int | None = None,
        text: Sequence[str] = (),
        use: Sequence[str] = (),
    ) -> tuple[Self, dict[str, Encoded]]:
        """The encoder, and what it made of each column. Those in `text` are read as prose.

        Rows after the first `n_own` are a trusted set, which may repeat their ids. The columns in
        `use` are kept even if they look like ids.
        """
        names = in_order(list(frame.columns))

        def read_one(name: str) -> tuple[Encoded | Cells, int]:
            if name in text:
                return Cells(frame[name]), 0
            # A column that stands alone is never taken for an id.
            return _read(frame[name], [name] if name in use else names, n_own)

        readings = list(in_parallel(read_one, names))
        # 1,234 can be read in two ways. The columns that leave no doubt decide for the others.
        votes = sum(vote for _, vote in readings)
        columns = {}
        for name, (read, _) in zip(names, readings, strict=True):
            if not isinstance(read, Cells):
                column = read
            elif name in text:
                column = fit_words(read, named=True)
            else:
                column = _parsed(read, votes) or replace(fit_words(read), words=read)
            constant = column.values is not None and (column.values == column.values[:1]).all()
            columns[name] = Encoded("left out: it never varies") if constant else column
        return cls({name: each.encoder for name, each in columns.items() if each.encoder}), columns

    def transform(self, frame: pd.DataFrame) -> tuple[Floats, Any]:
        """The features of any rows with the same columns, and their terms or None.

        A value that cannot be read counts as missing.
        """
        if lacking := [name for name in self.encoders if name not in frame.columns]:
            raise GeldError(f"the new rows lack the columns {listing(lacking)}.")
        parts = [each.transform(frame[name]) for name, each in self.suited_to(frame).items()]
        return np.hstack([values for values, _ in parts]), joined_terms(terms for _, terms in parts)

    def suited_to(self, frame: pd.DataFrame) -> dict[str, Encoder]:
        """The encoders, set to the decimal mark of the frame's columns that leave no doubt."""
        readers = {
            name: each.read
            for name, each in self.encoders.items()
            if isinstance(each.read, NumberReader)
        }
        votes = sum(reader.comma_vote(frame[name]) for name, reader in readers.items())
        return self.encoders | {
            name: replace(self.encoders[name], read=reader.beside(votes))
            for name, reader in readers.items()
        }


def in_order(names: list[str]) -> list[str]:
    return sorted(names, key=lambda name: (natural(normalise(name)), name))


def may_be_prose(head: "pd.Series[Any]") -> bool:
    """Whether a column may hold prose, judged by its first rows, which may all be blank."""
    if not _is_text(head):
        return False
    texts = as_text(head)
    whole = "".join(texts.tolist())
    if whole.isascii() and " " not in whole:  # Numbers and codes need no closer look.
        return not whole.strip()
    filled = texts[~is_blank(texts)].drop_duplicates()
    return filled.empty or is_wordy(filled)


def prose_columns(frame: pd.DataFrame, candidates: list[str]) -> list[str]:
    """Those of the candidates that `TableEncoder.fit` takes for prose."""
    readings = {name: _read(frame[name], list(frame.columns), None)[0] for name in candidates}
    return [
        name
        for name, cells in readings.items()
        if isinstance(cells, Cells) and is_prose(cells) and _parsed(cells, 0) is None
    ]


def _read(
    column: "pd.Series[Any]", names: list[str], n_own: int | None
) -> tuple[Encoded | Cells, int]:
    """Reads a column as far as is possible without the others.

    The number is its vote on the decimal mark: 1 for a comma, -1 for a point, and else 0.
    """
    if _is_id(str(column.name), column.iloc[:n_own], names):
        return Encoded("left out: it looks like an id (see --id)"), 0
    if not _is_text(column):
        return _typed(column), 0
    if (values := plain_numbers(written := as_text(column))) is not None:
        return fit_numbers(NumberReader.fitted(values), values[:, None], "number"), -1
    if vectors := fit_vectors(written := written.rename(str(column.name))):
        return vectors, 0
    text = Cells(written)
    numeric = 2 * text.numbers.count > text.present.sum()
    return text, int(np.sign(text.numbers.comma_votes)) if numeric else 0


def _typed(column: "pd.Series[Any]") -> Encoded:
    try:
        values = read_typed(column)
    except (ValueError, TypeError):
        return Encoded("left out: its cells are not single values or vectors of one length")
    if column.dtype.kind == "M":
        return fit_numbers(DateReader(), values, "date")
    if column.dtype.kind in "biufm":
        return fit_numbers(NumberReader.fitted(values), values, "number")
    read = partial(read_vectors, width=values.shape[1])
    return replace(fit_numbers(read, values, "vector"), detailed=values.shape[1] > 16)


def _is_id(name: str, column: "pd.Series[Any]", names: list[str]) -> bool:
    """Distinct values that are named like an id, or count rows. They would hide every copy."""
    if len(names) < 2 or not _is_scalar(column):
        return False
    if _ID_NAME.fullmatch(name.strip()):
        return column.is_unique
    first = column.iloc[:200]
    has_fractions = first.dtype.kind == "f" and np.modf(read_typed(first))[0].any()
    if len(first) < 20 or has_fractions or not first.is_unique:
        return False
    head = as_text(first)
    unnamed = name.isdecimal() and not all(map(str.isdecimal, names))
    if not head.str.fullmatch("[0-9]{1,18}").all():
        # R's row names are words, unlike the numbers, times and prose of an unnamed index.
        worded = head.str.fullmatch(r"[A-Za-z]\S*( \S+){0,2}").mean() > 0.9
        return bool(name == "1" and unnamed and worded) and column.is_unique
    counts_up = (head.astype("int64").diff() == 1).mean() > 0.8
    return bool(counts_up or unnamed) and column.is_unique


def _is_scalar(column: "pd.Series[Any]") -> bool:
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.StringDtype):
        return True
    return all(map(pd.api.types.is_scalar, column.dropna().head(100)))


def _is_text(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind not in "biufmM" and _is_scalar(column)


def _parsed(text: Cells, comma_votes: int) -> Encoded | None:
    """The column as numbers or dates, or None if it holds neither."""
    numbers = text.numbers
    votes = numbers.comma_votes or comma_votes
    values = numbers.with_comma if votes > 0 else numbers.with_point
    if text.mostly(parsed := ~np.isnan(values)):
        read = NumberReader.fitted(values, comma=votes > 0, unit=numbers.unit)
        encoded = fit_numbers(read, text.spread(values)[:, None], "number")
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
    dates, form, two_ways = parse_dates(text.values[text.present])
    if form is None:
        return None
    # pandas 2 cannot hold the years of placeholders, which count as missing anyway.
    placeholders = text.values[text.present].str.contains(_PLACEHOLDER) & bool(dates.notna().any())
    if text.mostly(parsed := (dates.notna() | placeholders).to_numpy()):
        encoded = fit_numbers(DateReader(form), text.spread(calendar(dates)), "date")
        encoded.warnings = text.slips(parsed, "dates")
        if two_ways:
            encoded.warnings.append(month_first_warning(text.name))
        return encoded
    return None
