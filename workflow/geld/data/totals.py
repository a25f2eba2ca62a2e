"""Rows that sum up the other rows of a table, such as a spreadsheet's "Total". They are no samples.

Such a row is told by its numbers, which are the sums or means of their columns, so its language
does not matter. A known word makes less evidence enough, and points to subtotals among the rows.
"""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from geld.base.arrays import Floats, Integers, Mask
from geld.base.text import as_text, cell_text, normalise_all
from geld.base.values import parse_numbers

TOTAL = "total of other rows"

_WORDS = r"""
    (grand|sub|zwischen|gesamt|sous|eind)?[\s-]?(total(s|e|es|en|t|i)?|totaux|totaal|summ?[ae]?)
    gesamt(ergebnis)? insgesamt ergebnis somme somma som soma suma razem og[oó]łem celkem spolu
    yhteensä összesen toplam ukupno jumlah tổng(.cộng)? i.alt overall \u03c3 ∑ σύνολο итого?
    всего сумма разом усього 合計 合计 總計 总计 総計 小計 小计 합계 총계 소계
    المجموع الإجمالي جمع סה.?כ कुल รวม
    averages? avg means? median min(imum)? max(imum)? std count mittelwert durchschnitt moyenne
    m[eé]dia promedio gemiddelde średnia среднее 平均[値值]? 평균
"""
_ANY_WORD = "|".join(_WORDS.split())
_HAS_WORD = re.compile(rf"(?:^|\W)(?:{_ANY_WORD})(?:\W|$)", re.IGNORECASE)
_ONLY_WORDS = re.compile(
    rf"\W*(?:(?:{_ANY_WORD}|g[eé]n[eé]ral|geral|n)[\W\d]*){{1,3}}", re.IGNORECASE
)
_LONGEST_NAME = 40
_FEWEST_ROWS = 8
_LAST_ROWS, _SAMPLE, _MOST_COLUMNS = 6, 200, 16
_MOST_NAMED_SHARE, _MOST_NAMES = 0.25, 5000


def total_rows(columns: list["pd.Series[Any]"]) -> Mask:
    """Which rows are totals. `columns` are those of the table, the ids and labels first."""
    count = len(columns[0]) if columns else 0
    totals = np.zeros(count, dtype=bool)
    if count <= _FEWEST_ROWS:
        return totals
    columns = [each for each in columns[:_MOST_COLUMNS] if _is_plain(each)]
    edges = np.r_[0, count - _LAST_ROWS : count]
    glances = [_Glance.of(each, edges) for each in columns]
    has_numbers = any(each.is_numeric for each in glances)
    named, odd, gaps = np.zeros((3, count), dtype=bool)
    for column, glance in zip(columns, glances, strict=True):
        odd[edges] |= glance.odd
        gaps[edges] |= glance.gaps
        # Names of subtotals stand in columns of names. Those of numbers would be slow to search.
        rows = slice(None) if has_numbers and not glance.is_numeric else edges
        named[rows] |= _is_named(column.iloc[rows], count)
    if not (candidates := np.flatnonzero(named | odd)).size:
        return totals

    numbers = [_numbers(c) for c, each in zip(columns, glances, strict=True) if each.is_numeric]
    sums = _RunningSums(numbers, candidates, count)
    start = 0
    for row in sorted(candidates.tolist(), key=lambda row: row or count):  # The first comes last.
        values = np.array([each[row] for each in numbers])
        others = (
            [sums.between(0, row), sums.between(start, row)] if row else [sums.between(1, count)]
        )
        is_total = any(each.is_summed_by(values, named=named[row]) for each in others)
        if named[row] and row in edges and not is_total and _has_only_words(columns, row):
            # Its numbers may be out of date, or be another statistic, or the table may have none.
            follows_total = row > 0 and totals[row - 1] and odd[row]
            is_total = gaps[row] or follows_total or others[0].is_dwarfed_by(values)
        if is_total:
            totals[row], start = True, row + 1
            sums.leave_out(row)
    return totals


@dataclass(frozen=True)
class _Glance:
    """What a sample of a column says of its first and last cells. It spares most tables a sum."""

    is_numeric: bool
    gaps: Mask
    """Whether each is blank, or is text among numbers, as no sampled cell is."""
    odd: Mask
    """Whether each is such a gap, a far larger number than any sampled, or a new category."""

    @classmethod
    def of(cls, column: "pd.Series[Any]", edges: Integers) -> Self:
        end = len(column) - _LAST_ROWS
        cells = column.take(np.append(edges, np.arange(1, end, max((end - 1) // _SAMPLE, 1))))
        numbers, sampled = np.split(_numbers(cells), [len(edges)])
        if np.isfinite(sampled).mean() > 0.5:
            gaps = np.isnan(numbers) & (np.isnan(sampled).mean() < 0.02)
            least_sum = max(2 * np.nanmax(np.abs(sampled)), len(column) * np.nanmedian(sampled) / 4)
            return cls(True, gaps, gaps | (np.abs(numbers) > least_sum))
        texts = [text.strip() for text in as_text(cells).tolist()]
        own, others = texts[: len(edges)], texts[len(edges) :]
        gaps = np.array([not text for text in own]) & (others.count("") < 0.02 * len(others))
        known = set(others)
        is_new = np.array([text not in known for text in own])
        return cls(False, gaps, gaps | (is_new & (len(known) <= len(others) / 4)))


@dataclass(frozen=True)
class _Sums:
    """Of some rows, for each column: how many numbers it has, their sum, and that of squares."""

    counts: Floats
    sums: Floats
    squares: Floats

    def is_summed_by(self, row: Floats, *, named: bool) -> bool:
        """Whether most of the row's numbers are their column's sum, mean or count."""
        # Zeros say nothing, since they equal the sum and the mean of a column of zeros.
        filled = np.isfinite(row) & (row != 0) & (self.counts >= (2 if named else _FEWEST_ROWS))
        counts = np.maximum(self.counts, 1)
        means = self.sums / counts
        deviations = np.sqrt(np.maximum(self.squares / counts - means**2, 0))
        # The cells may have been rounded after they were summed.
        is_sum = np.abs(row - self.sums) <= 0.01 * np.sqrt(self.squares)
        is_mean = np.abs(row - means) < 0.01 * deviations
        matches = filled & (is_sum | is_mean | (row == self.counts))
        if 2 * matches.sum() < max(filled.sum(), 1):
            return False
        if named:
            return True
        # A typical row can equal a mean or two by chance.
        return bool((matches & is_sum & self._is_large(row)).any() or (filled & is_mean).sum() >= 3)

    def is_dwarfed_by(self, row: Floats) -> bool:
        """Whether most of the row's numbers are far larger than those of these rows."""
        return bool(2 * self._is_large(row).sum() > np.isfinite(row).sum())

    def _is_large(self, row: Floats) -> Mask:
        return np.square(row) * self.counts > _FEWEST_ROWS * self.squares


class _RunningSums:
    """Gives the sums over a run of rows at once, without the totals that were found in it.

    A run starts and ends beside one of the `candidates`, or at an end of the table.
    """

    def __init__(self, columns: list[Floats], candidates: Integers, n_rows: int) -> None:
        self._cuts = np.unique(np.r_[0, candidates, candidates + 1, n_rows])
        self._running = np.zeros((len(self._cuts), 3, len(columns)))
        for number, values in enumerate(columns):
            filled = np.nan_to_num(values)
            for at, part in enumerate((np.isfinite(values), filled, np.square(filled))):
                runs = np.add.reduceat(part, self._cuts[:-1], dtype=np.float64)
                self._running[1:, at, number] = runs.cumsum()
        self._left_out: list[int] = []

    def leave_out(self, row: int) -> None:
        self._left_out.append(row)

    def between(self, start: int, end: int) -> _Sums:
        rows = np.array(self._left_out, dtype=np.int64)
        rows = rows[(rows >= start) & (rows < end)]
        left_out = (self._before(rows + 1) - self._before(rows)).sum(axis=0)
        return _Sums(*(self._before(end) - self._before(start) - left_out))

    def _before(self, rows: Integers | int) -> Floats:
        before: Floats = self._running[np.searchsorted(self._cuts, rows)]
        return before


def _is_plain(column: "pd.Series[Any]") -> bool:
    """Whether its cells are numbers or text, and not dates, lists or images."""
    if column.dtype.kind == "O" and not isinstance(column.dtype, pd.StringDtype):
        return all(isinstance(cell, str | int | float) for cell in column.head(20).dropna())
    return column.dtype.kind in "iufO"


def _is_named(cells: "pd.Series[Any]", n_rows: int) -> Mask:
    """Which cells have a word such as "Total", unless so many do that it is a category."""
    named = np.zeros(len(cells), dtype=bool)
    if cells.dtype.kind != "O":
        return named
    texts = as_text(cells)
    short = (texts.str.len() <= _LONGEST_NAME).to_numpy()
    codes, distinct = pd.factorize(texts[short])
    # Of very many different names, such as ids, only the last are read.
    has_word = np.zeros(len(distinct), dtype=bool)
    last = distinct[-_MOST_NAMES:].tolist()
    has_word[-_MOST_NAMES:] = [bool(_HAS_WORD.search(text)) for text in last]
    named[short] = has_word[codes]
    if named.sum() > min(_MOST_NAMED_SHARE * n_rows, _MOST_NAMES):
        named[:] = False
    return named


def _has_only_words(columns: list["pd.Series[Any]"], row: int) -> bool:
    """Whether a cell of the row says just "Total" or the like, unlike "Total Energies"."""
    texts = (cell_text(column.iloc[row]) for column in columns)
    return any(len(text) <= _LONGEST_NAME and _ONLY_WORDS.fullmatch(text) for text in texts)


def _numbers(cells: "pd.Series[Any]") -> Floats:
    """NaN where a cell is no number of a sensible size."""
    if cells.dtype.kind in "iuf":
        values = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        texts = as_text(cells)
        plain = texts.str.fullmatch(r"-?[0-9]{1,20}(\.[0-9]+)?")
        if (plain | ~texts.str.contains("[0-9]")).all():  # The general parser is much slower.
            values = np.asarray(pa.array(texts.where(plain)).cast(pa.float64()))
        else:
            numbers = parse_numbers(
                normalise_all(texts.where(texts.str.len() <= _LONGEST_NAME, ""))
            )
            values = numbers.with_comma if numbers.comma_votes > 0 else numbers.with_point
    return np.where(np.abs(values) < 1e100, values, np.nan)
