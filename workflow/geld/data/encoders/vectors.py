"""Vectors that were saved as text, such as an embedding in a cell of a CSV file."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geld.base.arrays import Floats, Integers, blocks
from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.base.values import MISSING
from geld.data.encoders.base import Encoded
from geld.data.encoders.numbers import fit_numbers, read_typed

# What Python, NumPy, PyTorch, R and PostgreSQL write around the numbers and between them.
_NOTATION = r"(np\.float\d+|tensor|array|\bc)\(|\w+=[^,)]*|[][(){},;|]"
_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)$"
_TWO_NUMBERS = re.compile(r"\d[.)]?[\s,;|]\D{0,30}\d")
_LONG = 16


def fit_vectors(column: "pd.Series[Any]") -> Encoded | None:
    """The column as vectors, or None if its text is anything else."""
    texts = as_text(column)
    some = texts.iloc[:: max(len(texts) // 100, 1)].tolist()
    filled = [text for text in some if text.lower() not in MISSING]
    if not any(map(_TWO_NUMBERS.search, filled[:10])):
        return None
    sample = pd.Series(filled, dtype=str)
    lengths, _ = _parse(sample.str.replace("...", " ", regex=False))
    width = int(pd.Series(lengths).mode().iloc[-1])
    bracketed = sample.str.fullmatch(r"(?s)\s*\w*[\[({].*[\])}]\s*").mean() > 0.5
    decimals = sample.str.contains(r"\d\.\d*[^.\d]+\d+\.\d").mean() > 0.5
    # Without brackets, a few whole numbers are a phone number, a date or an amount.
    if width < (2 if bracketed else 4 if decimals else _LONG):
        return None
    if sample.str.contains("...", regex=False).mean() > 0.5:
        raise GeldError(
            f"the vectors in column '{column.name}' were cut short with '...' as they were saved. "
            "Save them as lists or in Parquet, or --ignore the column."
        )
    if (lengths == width).mean() < 0.9:
        use = "left out: its cells are not single values or vectors of one length"
        warning = f"Column '{column.name}' holds vectors of different lengths, and is left out."
        return Encoded(use, warnings=[warning]) if decimals and width >= _LONG else None
    values = read_vectors(column, width=width)
    encoded = fit_numbers(partial(read_vectors, width=width), values, "vector")
    slips = np.isnan(values).all(axis=1) & ~texts.str.lower().isin(MISSING).to_numpy()
    if slips.any():
        encoded.warnings.append(
            f"Column '{column.name}' holds vectors of {width:,} numbers, but {slips.sum():,} of "
            f"its cells do not, such as that of data row {slips.argmax() + 1}. They are missing."
        )
    return replace(encoded, detailed=width > _LONG)


def read_vectors(column: "pd.Series[Any]", *, width: int) -> Floats:
    """(N, width), with NaN where a cell is no vector of that width, be it a list or text."""
    if not isinstance(column.dtype, pd.StringDtype):
        with suppress(ValueError, TypeError):
            if (typed := read_typed(column)).shape[1] == width:
                return typed
    texts, values = as_text(column), np.full((len(column), width), np.nan)
    for block in blocks(len(texts), max(2**20 // width, 1)):
        lengths, numbers = _parse(texts.iloc[block])
        fitting = lengths == width
        values[block][fitting] = numbers[np.repeat(fitting, lengths)].reshape(-1, width)
    return values


def _parse(texts: "pd.Series[str]") -> tuple[Integers, Floats]:
    """Each text's count of numbers, or 0 if it has anything else, and all those numbers."""
    cells = pa.chunked_array([pa.array(texts.tolist(), pa.large_string())]).combine_chunks()
    bare = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, _NOTATION, " "))
    lists = pc.utf8_split_whitespace(bare)
    words, rows = lists.flatten(), np.asarray(pc.list_parent_indices(lists))
    numeric = pc.match_substring_regex(words, _NUMBER).to_numpy(zero_copy_only=False)
    sound = ~np.isin(rows, rows[~numeric])
    numbers = np.asarray(words.filter(sound).cast(pa.float64()))
    return np.bincount(rows[sound], minlength=len(texts)), numbers
