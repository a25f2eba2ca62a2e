"""Features of two texts together, for labels that say how they relate: duplicate, entails, similar.

Neither text alone tells such a label. Nothing here is fitted, so new rows get the same features.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats
from geld.base.text import as_text, normalise_all
from geld.data.encoders.base import Encoded
from geld.data.encoders.term_counts import term_counts

Pair = tuple[str, str]

_MOST_COLUMNS, _MOST_PAIRS = 8, 3
_SAMPLE = 500
_STANDARD_ERRORS = 4


def related_pairs(frame: pd.DataFrame, columns: Mapping[str, Encoded]) -> list[Pair]:
    """The pairs of text columns to compare, the most alike first.

    Any two columns of prose count. Names, addresses and codes count if the two cells of a row share
    more characters than those of different rows do.
    """
    names = [name for name, column in columns.items() if column.use == "text"]
    names = sorted(names, key=lambda name: not columns[name].prose)[:_MOST_COLUMNS]
    if len(names) < 2:
        return []
    sample = frame.iloc[np.random.default_rng(0).permutation(len(frame))[:_SAMPLE]]
    runs = {name: _runs(_normalised(sample[name]).str.slice(0, 2000)) for name in names}
    others = np.roll(np.arange(len(sample)), 1)
    excess = {}
    for first, second in combinations(names, 2):
        gain = _overlap(runs[first], runs[second]) - _overlap(runs[first], runs[second][others])
        gain = gain[:, 0]
        is_clear = gain.mean() > _STANDARD_ERRORS * gain.std() / len(gain) ** 0.5
        if is_clear or (columns[first].prose and columns[second].prose):
            excess[first, second] = gain.mean()
    return sorted(excess, key=lambda pair: -excess[pair])[:_MOST_PAIRS]


def pair_features(
    frame: pd.DataFrame, pairs: list[Pair], embeddings: Mapping[str, Floats]
) -> list[Floats]:
    """Blocks of features, each of which a learner treats like an embedding.

    The first has a few measures of how alike each pair is. If the first pair is embedded, a second
    has how its vectors differ and agree in each dimension (Conneau et al. 2017).
    """
    if not pairs:
        return []
    measures, blocks = [], []
    for first, second in pairs:
        measures += _shared_terms(_normalised(frame[first]), _normalised(frame[second]))
        if first in embeddings and second in embeddings:
            one, other = (_unit(embeddings[name]) for name in (first, second))
            measures.append((one * other).sum(axis=1, keepdims=True))
            if (first, second) == pairs[0]:
                blocks.append(np.hstack([np.abs(one - other), one * other]))
    return [np.hstack(measures).astype(np.float32), *blocks]


def _shared_terms(first: "pd.Series[str]", second: "pd.Series[str]") -> list[Floats]:
    """How far two texts agree in their words, runs of characters, order of words, and length."""
    lengths = [np.log1p(each.str.len().to_numpy(dtype=float)) for each in (first, second)]
    return [
        *(_overlap(terms(first), terms(second)) for terms in (_words, _runs, _word_pairs)),
        np.column_stack([lengths[0] - lengths[1], np.abs(lengths[0] - lengths[1])]),
    ]


def _overlap(first: Any, second: Any) -> Floats:
    """For two sparse matrices of terms: the share of each row's terms that both have, among all
    its terms (Jaccard), among those of the first, and among those of the second."""
    both = first.multiply(second).getnnz(axis=1)
    sizes = first.getnnz(axis=1), second.getnnz(axis=1)
    wholes = np.column_stack([sizes[0] + sizes[1] - both, *sizes])
    shares: Floats = both[:, None] / np.maximum(wholes, 1)
    return shares


def _words(texts: "pd.Series[str]") -> Any:
    return term_counts(texts, by_word=True)


def _runs(texts: "pd.Series[str]") -> Any:
    return term_counts(texts, by_word=False)


def _word_pairs(texts: "pd.Series[str]") -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    hashing = HashingVectorizer(
        token_pattern=r"\w+",
        ngram_range=(2, 2),
        alternate_sign=False,
        norm=None,
    )
    return hashing.transform(texts)


def _normalised(cells: "pd.Series[Any]") -> "pd.Series[str]":
    return normalise_all(as_text(cells))


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return units
