"""Hashes of what each row holds, by which it is recognised in another version of the input.

They are stored, so the way that they are computed must never change.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from geld.base.arrays import Array, Floats, blocks
from geld.base.text import as_text, normalise

Hashes = NDArray[np.uint64]
Part = tuple[str, ...]
"""The names of the columns that share one hash."""

IMAGE, VECTOR = "\0image", "\0vector"
"""Stand for the content that has no column."""
_MOST_PARTS = 12
"""A wider table has several columns in a part, so that a row's hashes stay under 100 bytes."""
_MOST_HINTS = 3
_NUMBER = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?$"
_GAPS = ("", "na", "n/a", "nan", "null", "none", "<na>", "nat")


@dataclass
class Content:
    """The columns of an input other than its ids and labels, hashed when they are first needed."""

    columns: "Mapping[str, pd.Series[Any]]"
    """By their normalised names. One of type uint64 under `IMAGE` or `VECTOR` is hashed already."""
    ignored: frozenset[str] = frozenset()
    _hashes: dict[Part, Hashes] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: "Mapping[str, pd.Series[Any]]", ignored: Iterable[str] = ()) -> "Content":
        named = {normalise(name): column for name, column in columns.items()}
        return cls(named, frozenset(map(normalise, ignored)))

    def parts(self) -> list[Part]:
        """The columns that say what a row is, in groups."""
        names = [name for name in self.columns if not self.is_hint(name)]
        own: list[Part] = [(name,) for name in names if name in (IMAGE, VECTOR)]
        names = [name for name in names if name not in (IMAGE, VECTOR)]
        size = max(-(-len(names) // _MOST_PARTS), 1)
        return own + [tuple(names[block]) for block in blocks(len(names), size)]

    def hints(self) -> list[Part]:
        """Columns that may change in any edit, and serve only to tell equal rows apart."""
        return [(name,) for name in [*filter(self.is_hint, self.columns)][:_MOST_HINTS]]

    def is_hint(self, name: str) -> bool:
        return name in self.ignored or self.counts_rows(name)

    def counts_rows(self, name: str) -> bool:
        """Whether a column only numbers the rows, as the index that pandas writes does."""
        column = self.columns[name]
        if as_text(column.iloc[:2]).tolist() not in (["0", "1"], ["1", "2"]):
            return False
        numbers = pd.to_numeric(as_text(column), errors="coerce").to_numpy(np.float64)
        return bool((np.diff(numbers) == 1).all())

    def hashes(self, part: Part) -> Hashes:
        if part not in self._hashes:
            is_hashed = part in ((IMAGE,), (VECTOR,))
            columns = (self.columns[name] for name in part)
            self._hashes[part] = combined(
                each.to_numpy(np.uint64) if is_hashed else _cell_hashes(each) for each in columns
            )
        return self._hashes[part]


def combined(columns: Iterable[Hashes]) -> Hashes:
    """One hash for each row, from one or more columns of hashes."""
    total: Any = np.uint64(0)
    for column in columns:
        total = _scrambled(total ^ column)
    return np.asarray(total, dtype=np.uint64)


def _scrambled(values: Hashes) -> Hashes:
    """The finaliser of SplitMix64, in which every bit of the result depends on every other."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def byte_hashes(contents: Iterable[bytes]) -> Hashes:
    digests = b"".join(hashlib.blake2b(each, digest_size=8).digest() for each in contents)
    return np.frombuffer(digests, "<u8").astype(np.uint64)


def vector_hashes(vectors: Array) -> Hashes:
    """One hash for each row of a numeric array, which is read a block at a time."""
    width = int(np.prod(vectors.shape[1:]))
    factors = _scrambled(np.arange((width + 1) // 2, dtype=np.uint64)) | np.uint64(1)
    hashes = np.zeros(len(vectors), dtype=np.uint64)
    for block in blocks(len(vectors), max(2**20 // max(width, 1), 1)):
        rows = np.zeros((len(hashes[block]), 2 * len(factors)), dtype="<f4")
        rows[:, :width] = vectors[block].reshape(-1, width)
        hashes[block] = rows.view("<u8") @ factors
    return hashes


def _cell_hashes(column: "pd.Series[Any]") -> Hashes:
    """Equal for cells that saving the table again may turn into each other, as 1, 1.0 and 1,0."""
    if column.dtype.kind in "iuf":
        return _number_hashes(column.to_numpy(np.float64, na_value=np.nan))
    if column.dtype == object and any(isinstance(cell, np.ndarray) for cell in column.head(20)):
        return byte_hashes(map(_list_bytes, column))
    texts = pa.chunked_array([pa.array(as_text(column), pa.large_string())])
    with suppress(pa.ArrowInvalid):
        return _number_hashes(texts.cast(pa.float64()).to_numpy())
    coded = texts.combine_chunks().dictionary_encode()
    words = pc.replace_substring(pc.utf8_trim_whitespace(pc.utf8_lower(coded.dictionary)), "\r", "")
    is_number = pc.match_substring_regex(words, _NUMBER).to_numpy(zero_copy_only=False)
    is_text = ~is_number & ~pc.is_in(words, pa.array(_GAPS)).to_numpy(zero_copy_only=False)
    numbers = np.full(len(words), np.nan)
    numbers[is_number] = pc.replace_substring(words.filter(is_number), ",", ".").cast(pa.float64())
    hashes = _number_hashes(numbers)
    hashes[is_text] = byte_hashes(words.filter(is_text).cast(pa.large_binary()).to_pylist())
    spread: Hashes = hashes[coded.indices.to_numpy()]
    return spread


def _list_bytes(cell: Sequence[Any] | None) -> bytes:
    values = np.asarray([] if cell is None else cell)
    is_numeric = values.dtype.kind in "biuf"
    return values.astype("<f4").tobytes() if is_numeric else repr(values.tolist()).encode()


def _number_hashes(numbers: Floats) -> Hashes:
    """A fraction counts to seven digits, since programs differ in how they write the rest."""
    with np.errstate(over="ignore"):
        is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 1e15)
        rounded = np.where(is_whole, numbers, numbers.astype(np.float32)) + 0.0
    rounded[np.isnan(rounded)] = -0.0  # The sum above has left no other negative zero.
    return rounded.view(np.uint64)
