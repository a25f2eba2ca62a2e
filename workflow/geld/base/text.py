"""Cells as text, and the forms in which two spellings count as the same."""

import json
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def normalise(text: str) -> str:
    """The text without differences of letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def normalise_all(texts: "pd.Series[str]") -> "pd.Series[str]":
    """`normalise` of each text. Printable ASCII with single spaces needs only its case changed."""
    normal = texts.str.lower()
    other = ~texts.str.fullmatch("[!-~]+( [!-~]+)*")
    if other.any():
        normal[other] = texts[other].map(normalise)
    return normal


def as_text(values: "pd.Series[Any]") -> "pd.Series[str]":
    """Each value as its owner would write it. A missing one is empty."""
    if isinstance(values.dtype, pd.StringDtype):
        return values.fillna("").astype(str)
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iu":
        texts = pa.array(values.to_numpy()).cast(pa.large_string())
        return pd.Series(texts, index=values.index, dtype=str)
    missing = values.isna().to_numpy()
    cells = values.to_numpy() if values.dtype == "float32" else values.tolist()
    texts = ["" if absent else cell_text(cell) for cell, absent in zip(cells, missing, strict=True)]
    return pd.Series(texts, index=values.index, dtype=str)


def cell_text(cell: object) -> str:
    """One value as its owner would write it."""
    if type(cell) is str or type(cell) is int or (type(cell) is float and not cell.is_integer()):
        return str(cell)  # Most cells are such, and the tests below take longer than this.
    if isinstance(cell, list) or (isinstance(cell, np.ndarray) and cell.ndim == 1):
        return tags_text(cell)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    if (
        isinstance(cell, float | np.floating)
        and float(cell).is_integer()
        and abs(float(cell)) < 1e16
    ):
        return str(int(cell))  # One missing cell turns a column of whole numbers into floats.
    return "" if cell is None else str(cell)


def is_blank(texts: "pd.Series[str]") -> "pd.Series[bool]":
    return texts.str.strip() == ""


def listing(items: list[str], most: int = 5) -> str:
    """The first few items, quoted, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(repr(item[:60]) for item in items[:most]) + more


def tags_text(tags: Iterable[object]) -> str:
    """A set of tags as one cell. It is JSON where joining them would be blank or ambiguous."""
    names = list(map(cell_text, tags))
    plain = names and not any(";" in name or name.startswith(("[", "{", "(")) for name in names)
    return "; ".join(names) if plain else json.dumps(names, ensure_ascii=False)
