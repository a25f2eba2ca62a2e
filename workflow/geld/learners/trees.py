"""Randomised trees: a learner without epochs, which memorises its labels when fully grown."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from geld.arrays import Array, Floats, blocks
from geld.errors import GeldError
from geld.learners.base import Learner, Model, Task
from geld.measure import log_of
from geld.settings import Count


class ExtraTrees(Learner):
    """scikit-learn's extremely randomised trees. They use no validation data."""

    kind: Literal["extra_trees"] = "extra_trees"
    trees: Count = 100
    """The number of trees."""
    min_samples_leaf: Count = 1
    """The fewest samples in a leaf. 1 grows the trees fully."""

    def fit(self, task: Task, rng: np.random.Generator) -> Model:
        from sklearn.ensemble import ExtraTreesClassifier

        if task.initial_weights is not None:
            raise GeldError("trees cannot start from initial weights. Use a neural learner.")
        rows, labels = task.rows, task.data.labels[task.rows]
        weights = np.ones(len(rows)) if task.sample_weights is None else task.sample_weights[rows]
        if task.soft_targets is not None:
            # A row stands once for each class of its target, weighted by that class's share.
            targets = task.soft_targets[rows]
            copies, labels = np.nonzero(targets)
            rows, weights = rows[copies], weights[copies] * targets[copies, labels]
        forest = ExtraTreesClassifier(
            self.trees,
            min_samples_leaf=self.min_samples_leaf,
            random_state=int(rng.integers(2**32)),
            n_jobs=task.threads,
        )
        forest.fit(task.data.features[rows].reshape(len(rows), -1), labels, sample_weight=weights)
        # Threads would add up the trees' votes in another order on every run.
        return _Forest(forest.set_params(n_jobs=1), task.n_classes)


@dataclass(frozen=True)
class _Forest:
    forest: Any
    n_classes: int

    def log_probs(self, features: Array) -> Floats:
        flat = features.reshape(len(features), -1)
        probabilities = np.zeros((len(flat), self.n_classes))
        for block in blocks(len(flat), 16384):
            probabilities[block, self.forest.classes_] = self.forest.predict_proba(flat[block])
        return log_of(probabilities)
