"""Two texts whose label says how they relate."""

import numpy as np
import pandas as pd
import pytest

import geld
from geld.data.encoders.pairs import pair_features, related_pairs
from geld.data.encoders.table import TableEncoder
from texts import FILLERS

WRONG = 12
OPTIONS = {"backbone": "none", "repeats": 1, "folds": 3}


def duplicate(words, rng, holds):
    return words[:8], [*words[:6], *words[8:10]] if holds else words[7:15]


def entailment(words, rng, holds):
    """The second text follows if it says nothing that the first does not."""
    return (words[:10], words[3:8]) if holds else (words[3:8], words[:10])


def order(words, rng, holds):
    return words[:9], [*words[1:9], words[0]] if holds else rng.permutation(words[:9])


def table(relation, count=300, seed=0):
    """Pairs of texts, and their labels, of which the first `WRONG` are wrong."""
    rng, rows = np.random.default_rng(seed), np.arange(count)
    pairs = [relation(rng.permutation(FILLERS), rng, row % 2) for row in rows]
    frame = pd.DataFrame([map(" ".join, pair) for pair in pairs], columns=["first", "second"])
    return frame, (rows + (rows < WRONG)) % 2


def finds_the_errors(scores):
    flagged = scores["flagged"].to_numpy(bool)
    return flagged[:WRONG].sum() >= WRONG - 1 and flagged[WRONG:].sum() <= 2


@pytest.mark.parametrize("relation", [duplicate, entailment, order])
def test_wrong_labels_of_a_relation_are_found(relation):
    assert finds_the_errors(geld.score(*table(relation), **OPTIONS))


def test_a_batch_of_pairs_gets_the_features_of_its_reference():
    fitted = geld.fit(*table(duplicate), **OPTIONS)
    batch, labels = table(duplicate, 100, seed=1)
    assert finds_the_errors(geld.score(batch[["second", "first"]], labels, reference=fitted))


def test_wrong_similarities_are_found():
    rng = np.random.default_rng(0)
    shared, words = rng.integers(11, size=300), [rng.permutation(FILLERS) for _ in range(300)]
    pairs = [
        (" ".join(each[:10]), " ".join(each[10 - count : 20 - count]))
        for each, count in zip(words, shared, strict=True)
    ]
    given = shared + 0.3 * rng.normal(size=300)
    given[:WRONG] += np.where(shared[:WRONG] < 5, 5, -5)
    assert finds_the_errors(geld.score(pd.DataFrame(pairs), given, task="regression", **OPTIONS))


def test_names_are_compared_only_if_those_of_one_row_resemble_each_other():
    rng = np.random.default_rng(0)
    names, codes = (["".join(rng.choice(FILLERS, 3)) for _ in range(200)] for _ in range(2))
    frame = pd.DataFrame({"code": codes, "listed": names, "typed": [n[:-1] for n in names]})
    assert related_pairs(frame, TableEncoder.fit(frame)[1]) == [("listed", "typed")]


def test_the_measures_of_a_pair():
    frame = pd.DataFrame({"a": ["Red fox runs", ""], "b": ["red fox", None]})
    vectors = {"a": np.array([[3.0, 4], [1, 0]]), "b": np.array([[1.0, 0], [0, 0]])}
    measures, dimensions = pair_features(frame, [("a", "b")], vectors)
    np.testing.assert_allclose(measures[0, [0, 1, 2, 6, -1]], [2 / 3, 2 / 3, 1, 1 / 2, 0.6], 1e-6)
    np.testing.assert_allclose(dimensions[0], [0.4, 0.8, 0.6, 0])
    assert not measures[1].any()
