"""A column of categories, names, codes or free text as vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers
from geld.base.hardware.threads import serial_blas
from geld.base.values import MISSING, whole_number
from geld.data.duplicates.near_texts import near_texts
from geld.data.encoders.base import Encoded, Encoder
from geld.data.encoders.cells import Cells
from geld.data.encoders.spellings import TRUTH_VALUES
from geld.data.encoders.term_counts import HASHES, TermCounter

MOST_CATEGORIES = 40
"""A column with more distinct values than this is encoded as text."""
MOST_ROWS_WITH_TERMS = 500_000
_MOST_CHARACTERS_IN_RUNS = 10_000_000
"""Runs take 30 bytes for each character. With more text than this, its words are enough."""
_WIDTH = 64
_RUN = 5
_SAMPLE = 20_000
_MOST_TERMS = 50_000
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
"""Thai, Lao, Burmese, Khmer, kana and Han."""


def is_prose(cells: Cells) -> bool:
    """Whether the column holds free text, and not categories, names or codes."""
    # A few rows of free text have few distinct values too, but they are long and never repeat.
    varied = len(cells.values) > MOST_CATEGORIES or np.median(cells.counts) == 1
    return bool(varied) and is_wordy(cells.values)


def is_wordy(texts: "pd.Series[str]") -> bool:
    """Whether they have three words on average, or as much in a script without spaces."""
    return _is_spaced(texts) or bool(texts.head(1000).str.count(_UNSPACED).mean() >= 6)


def _is_spaced(texts: "pd.Series[str]") -> bool:
    return bool(texts.str.count(" ").mean() >= 2)


def fit_words(cells: Cells, *, named: bool = False) -> Encoded:
    """A column that the user has `named` as text counts as prose, whatever it looks like."""
    prose = named or is_prose(cells)
    if prose or len(cells.values) > MOST_CATEGORIES:
        return _fit_topics(cells, by_word=_is_spaced(cells.values), prose=prose)
    coder = _Categories(cells.values.tolist())
    return Encoded(f"category, {len(cells.values)} values", Encoder(Cells, coder), coder(cells))


@dataclass(frozen=True)
class _Categories:
    """One-hot encoding. A value that is not among these gets no mark."""

    values: list[str]

    def __call__(self, cells: Cells) -> Floats:
        known = {_meaning(value): value for value in self.values}
        names = [
            value if value in self.values else known.get(_meaning(value), value)
            for value in cells.values
        ]
        # With two values, a mark for the second says it all.
        marked = self.values[1:] if len(self.values) == 2 else self.values
        one_hot: Floats = np.equal.outer(np.array(names, object), np.array(marked, object))
        return one_hot.astype(np.float32)[cells.codes]


def _meaning(value: str) -> str:
    """The same for the spellings that different programs give a gap, a truth value or a number."""
    value = whole_number(value)
    return "" if value in MISSING else TRUTH_VALUES.get(value, value)


@dataclass(frozen=True)
class _Topics:
    """Latent semantic analysis. Terms are words or, for short values, runs of characters."""

    counter: TermCounter
    weighting: Any
    """The fitted TF-IDF transformer."""
    terms: Integers
    """The commonest terms, which alone are analysed."""
    analysis: Any

    def __call__(self, cells: Cells) -> Floats:
        counts = self.counter(cells.values)
        return self.of(self.weighting.transform(counts)[:, self.terms])[cells.codes]

    def of(self, weighted: Any) -> Floats:
        return np.asarray(self.analysis.transform(weighted), dtype=np.float32)


def _fit_topics(cells: Cells, *, by_word: bool, prose: bool) -> Encoded:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer

    documents, codes = cells.values, cells.codes
    counter, counts = TermCounter.fit(documents, by_word=by_word)
    rng = np.random.default_rng(0)
    # Rows, not documents, are sampled, so that frequent values get most of the width.
    sample = np.sort(codes[rng.permutation(len(codes))[:_SAMPLE]])
    weighting = TfidfTransformer(sublinear_tf=True).fit(counts[sample])
    weighted = weighting.transform(counts)
    frequency = counts[sample].getnnz(axis=0)
    common = np.argsort(-frequency, kind="stable")[: min(np.count_nonzero(frequency), _MOST_TERMS)]
    width = min(_WIDTH if by_word else _WIDTH // 2, len(documents) // 2, len(common) - 1)
    if width < 1:
        return Encoded("left out: it has too little text")
    known = weighted[:, common]
    with serial_blas():
        analysis = TruncatedSVD(width, random_state=0).fit(known[sample])
    coder = _Topics(counter, weighting, common, analysis)
    # The analysis forgets rare terms, which are what tells two texts of one topic apart.
    likeness = weighted @ rng.standard_normal((HASHES, 16), dtype=np.float32)
    long = bool(documents.str.len().mean() > 25)
    terms, all_terms = None, None
    if prose or long:
        terms, all_terms = _fit_terms(documents, codes, (counter, counts) if by_word else None)
    encoder, values = Encoder(Cells, coder, terms), coder.of(known)[codes]
    encoded = Encoded("text", encoder, values, prose=prose, terms=all_terms, detailed=long)
    encoded.likeness = likeness[codes]
    if prose and ((near := near_texts(documents)) != np.arange(len(near))).any():
        encoded.originals = np.unique(codes, return_index=True)[1][near][codes]
    return encoded


@dataclass(frozen=True)
class _Terms:
    """TF-IDF of the words and of the runs of characters in them, with equal weight."""

    counters: list[TermCounter]
    weightings: list[Any]
    kept: Integers

    def __call__(self, cells: Cells) -> Any:
        counts = [counter(cells.values) for counter in self.counters]
        return _weighted(counts, self.weightings)[:, self.kept][cells.codes]


def _fit_terms(
    documents: "pd.Series[str]", codes: Integers, words: tuple[TermCounter, Any] | None
) -> tuple[_Terms | None, Any]:
    from sklearn.feature_extraction.text import TfidfTransformer

    counted = [] if words is None else [words]
    if documents.str.len().to_numpy()[codes].sum() <= _MOST_CHARACTERS_IN_RUNS:
        counted.append(TermCounter.fit(documents, by_word=False, longest=_RUN))
    if not counted or len(codes) > MOST_ROWS_WITH_TERMS:
        return None, None
    counters, counts = zip(*counted, strict=True)
    weightings = [TfidfTransformer(sublinear_tf=True).fit(each) for each in counts]
    terms = _weighted(counts, weightings)
    # A term of one document alone tells nothing of any other.
    if not len(kept := np.flatnonzero(terms.getnnz(axis=0) > 1)):
        return None, None
    return _Terms(list(counters), weightings, kept), terms[:, kept][codes]


def _weighted(counts: Iterable[Any], weightings: list[Any]) -> Any:
    pairs = zip(weightings, counts, strict=True)
    return joined_terms(weighting.transform(each) for weighting, each in pairs)


def joined_terms(terms: Iterable[Any]) -> Any:
    """The sparse terms of several columns side by side, or None if no column has any."""
    if not (parts := [each for each in terms if each is not None]):
        return None
    from scipy.sparse import hstack

    return hstack(parts, format="csr")
