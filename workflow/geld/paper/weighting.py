"""From scores to sample weights, and the fit that uses them.

Weights follow the order of the scores and not their size, so that they mean the same for every
method, and one extreme score cannot flatten the rest.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError, suggest
from geld.base.seeds import Seeds
from geld.learners.base import Learner, TrainingSet
from geld.paper.theory.weights import difficulty_weights, self_paced_weights

UNIFORM = "uniform"
_DROPPED = "hardest_dropped-"
_TITLES = {
    UNIFORM: "Uniform",
    "class_balanced": "Class-balanced",
    "easy_first": "Easy first",
    "hard_first": "Hard first",
}


def scheme_names(drop: Iterable[float]) -> list[str]:
    """Every scheme of an experiment that drops these shares of the samples."""
    return [*_TITLES, *map(dropping, drop)]


def dropping(share: float) -> str:
    return f"{_DROPPED}{share}"


def needs_scores(scheme: str) -> bool:
    return scheme not in (UNIFORM, "class_balanced")


def scheme_title(scheme: str) -> str:
    return _TITLES.get(scheme) or f"Hardest {100 * _share(scheme):g}% dropped"


def sample_weights(scheme: str, scores: Floats, labels: Integers) -> Floats:
    """Each sample's weight, from 0 to 1. Equal scores get equal weights."""
    match scheme:
        case "uniform":
            return np.ones(len(labels))
        case "class_balanced":
            return 1 / np.bincount(labels)[labels]
        case "easy_first":
            return difficulty_weights(_mid_ranks(-scores), gamma=1)
        case "hard_first":
            return difficulty_weights(_mid_ranks(scores), gamma=1)
    return self_paced_weights(scores, float(np.quantile(scores, 1 - _share(scheme))))


def _share(scheme: str) -> float:
    if not scheme.startswith(_DROPPED):
        raise GeldError(f"unknown weights {scheme!r}. {suggest(scheme, scheme_names([0.1]))}")
    return float(scheme.removeprefix(_DROPPED))


def _mid_ranks(scores: Floats) -> Floats:
    """1 for the lowest score. Equal scores share the mean of their places."""
    _, position, counts = np.unique(scores, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts - 1) / 2)[position]
    return ranks


def retrain(
    learner: Learner, train_set: TrainingSet, weights: Floats, test_features: Array, seeds: Seeds
) -> Integers:
    """The classes that the weighted model predicts for the test rows.

    The seed leaves the weights out, so the models of a trial start alike and compare in pairs.
    """
    # A row of weight zero would still shape the standardisation and the batch statistics.
    rows = train_set.rows[weights[train_set.rows] > 0]
    train_set = replace(train_set, rows=rows, sample_weights=weights)
    model = learner.fit(train_set, seeds.generator("retrain"))
    features = learner.transform(test_features, train_set.shared)
    predicted: Integers = model.predict(features).argmax(axis=1)
    return predicted
