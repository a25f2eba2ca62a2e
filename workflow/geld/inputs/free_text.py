"""A column of free text, names or codes as vectors."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geld.arrays import Floats, Integers
from geld.parallel import serial_blas

_WIDTH = 64
_SAMPLE = 20_000
_MOST_TERMS = 50_000
_HASHES = 2**18


def text_vectors(
    documents: "pd.Series[str]", codes: Integers, *, by_word: bool
) -> tuple[Floats, Floats] | None:
    """For each row, its latent semantic analysis, and a vector that only near copies share.

    `codes` gives each row's document. Terms are words or, for short values, runs of characters.
    """
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = term_counts(documents, by_word=by_word)
    rng = np.random.default_rng(0)
    # Rows, not documents, are sampled, so that frequent values get most of the width.
    sample = np.sort(codes[rng.permutation(len(codes))[:_SAMPLE]])
    weighted = TfidfTransformer(sublinear_tf=True).fit(counts[sample]).transform(counts)
    frequency = counts[sample].getnnz(axis=0)
    common = np.argsort(-frequency, kind="stable")[: min(np.count_nonzero(frequency), _MOST_TERMS)]
    width = min(_WIDTH if by_word else _WIDTH // 2, len(documents) // 2, len(common) - 1)
    if width < 1:
        return None
    known = weighted[:, common]
    with serial_blas():
        topics = TruncatedSVD(width, random_state=0).fit(known[sample]).transform(known)
    # The analysis forgets rare terms, which are what tells two texts of one topic apart.
    likeness = weighted @ rng.standard_normal((_HASHES, 16), dtype=np.float32)
    return topics.astype(np.float32, copy=False)[codes], likeness[codes]


def term_counts(documents: "pd.Series[str]", *, by_word: bool) -> Any:
    """A sparse row of hashed terms for each. No term spans a space, so each word is read once."""
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import HashingVectorizer

    terms = (
        {"token_pattern": r"\w+|[^\w\s]"}
        if by_word
        else {"analyzer": "char_wb", "ngram_range": (2, 3)}
    )
    hashing = HashingVectorizer(
        n_features=_HASHES, alternate_sign=False, norm=None, dtype=np.float32, **terms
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
