"""Counts of the words, or of the runs of characters, in each of some texts."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geld.base.arrays import Floats

HASHES = 2**18
_SAMPLE = 200
_NEARLY_ALL = 0.95
_FEWEST_TEXTS, _LEAST_LENGTH, _LEAST_SHARE = 20, 300, 0.3
"""Boilerplate counts if the texts are this many and this long, and it is this share of them."""


@dataclass(frozen=True)
class TermCounter:
    """Counts terms, less those of any boilerplate, such as a heading or a footer that all have.

    Its words would otherwise seem common, and weigh little even where a text itself uses them.
    """

    by_word: bool
    longest: int
    boilerplate: Floats | None
    """For each term, the count that nearly every text reaches."""

    @classmethod
    def fit(
        cls, documents: "pd.Series[str]", *, by_word: bool, longest: int = 3
    ) -> tuple[Self, Any]:
        """The counter, and its counts of these documents."""
        counts, boilerplate = term_counts(documents, by_word=by_word, longest=longest), None
        if len(documents) >= _FEWEST_TEXTS and documents.str.len().median() >= _LEAST_LENGTH:
            boilerplate = _boilerplate(counts[:: max(len(documents) // _SAMPLE, 1)])
        counter = cls(by_word, longest, boilerplate)
        return counter, counter._without_boilerplate(counts)

    def __call__(self, documents: "pd.Series[str]") -> Any:
        counts = term_counts(documents, by_word=self.by_word, longest=self.longest)
        return self._without_boilerplate(counts)

    def _without_boilerplate(self, counts: Any) -> Any:
        if self.boilerplate is not None:
            counts.data = np.maximum(counts.data - self.boilerplate[counts.indices], 0)
            counts.eliminate_zeros()
        return counts


def _boilerplate(counts: Any) -> Floats | None:
    common = np.flatnonzero(counts.getnnz(axis=0) >= _NEARLY_ALL * counts.shape[0])
    shared = np.zeros(HASHES, dtype=np.float32)
    shared[common] = np.sort(counts[:, common].toarray(), axis=0)[
        int((1 - _NEARLY_ALL) * counts.shape[0])
    ]
    usual_total = np.median(np.asarray(counts.sum(axis=1)))
    return shared if _LEAST_SHARE * usual_total <= shared.sum() < usual_total else None


def term_counts(documents: "pd.Series[str]", *, by_word: bool, longest: int = 3) -> Any:
    """A sparse row of counts of hashed terms for each document.

    Terms are words, or runs of two to `longest` characters. None spans a space, so each distinct
    word is hashed only once.
    """
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import HashingVectorizer

    terms = (
        {"token_pattern": r"\w+|[^\w\s]"}
        if by_word
        else {"analyzer": "char_wb", "ngram_range": (2, longest)}
    )
    hashing = HashingVectorizer(
        n_features=HASHES, alternate_sign=False, norm=None, dtype=np.float32, **terms
    )
    split = pc.split_pattern(pa.chunked_array(pa.array(documents)).combine_chunks(), " ")
    words = split.flatten().dictionary_encode()
    uses = csr_matrix(
        (np.ones(len(words), np.float32), np.array(words.indices), np.array(split.offsets)),
        shape=(len(documents), len(words.dictionary)),
    )
    counts = uses @ hashing.transform(words.dictionary.to_pylist())
    counts.sort_indices()
    return counts
