"""Fold models share their bins, and nothing else passes between them that way."""

import numpy as np
import pytest

from geld.core.prepared import Examples
from geld.learners.forest.binning import Bins
from geld.learners.forest.boosting import NumberBooster, boost_classes

FEATURES = np.random.default_rng(0).normal(size=(1200, 5)).astype(np.float32)
LABELS = np.digitize(FEATURES[:, 2], [-0.5, 0.5])
COLUMNS, EVEN, ODD = np.arange(1, 4), np.arange(0, 1200, 2), np.arange(1, 1200, 2)


def logits(data, rows, labels, weights=None, seed=0):
    rng = np.random.default_rng(seed)
    weights = np.ones(len(rows)) if weights is None else weights
    bins = Bins(data, COLUMNS, rng)
    return boost_classes(bins, rows, labels, weights, np.full(3, 1 / 3), 8, 4, rng)(FEATURES)


@pytest.mark.parametrize("most_shared", [0, 10_000], ids=["apart", "shared"])
def test_classes_and_numbers_are_learnt_from_the_given_rows(most_shared, monkeypatch):
    monkeypatch.setattr("geld.learners.forest.binning._MOST_SHARED_ROWS", most_shared)
    data, rng = Examples(FEATURES, np.zeros(1200, int)), np.random.default_rng(0)
    assert np.mean(logits(data, ODD, LABELS[ODD]).argmax(axis=1) == LABELS) > 0.95
    trees = NumberBooster(Bins(data, COLUMNS, rng), ODD, rng).fit(FEATURES[ODD, 3], 16)
    assert np.abs(trees(FEATURES)[:, 0] - FEATURES[:, 3]).mean() < 0.1
    assert bool(data.derived) == bool(most_shared)


def test_a_model_is_the_same_whichever_models_came_before_it():
    used = Examples(FEATURES, LABELS)
    for seed in range(8):
        logits(used, EVEN, 2 - LABELS[EVEN], 1 + FEATURES[EVEN, 0] ** 2, seed)
    alone = logits(Examples(FEATURES, LABELS), ODD, LABELS[ODD])
    np.testing.assert_array_equal(logits(used, ODD, LABELS[ODD]), alone)


def test_weights_decide_between_rows_that_disagree():
    rows = np.arange(1200)
    found = logits(Examples(FEATURES, LABELS), rows, rows % 2, np.where(rows % 2, 20.0, 1.0))
    assert np.mean(found.argmax(axis=1) == 1) > 0.9
