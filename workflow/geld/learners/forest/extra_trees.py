"""Randomised trees: a learner without epochs, which memorises its labels when fully grown."""

from typing import Literal

import numpy as np

from geld.base.errors import GeldError
from geld.base.settings import Count
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.own import FittedClassifier, flat


class ExtraTrees(Learner):
    """scikit-learn's extremely randomised trees. They use no validation data."""

    kind: Literal["extra_trees"] = "extra_trees"
    trees: Count = 100
    """The number of trees."""
    min_samples_leaf: Count = 1
    """The fewest samples in a leaf. 1 grows the trees fully."""

    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        from sklearn.ensemble import ExtraTreesClassifier

        if train_set.initial_weights is not None:
            raise GeldError("trees cannot start from initial weights. Use a neural learner.")
        forest = ExtraTreesClassifier(
            self.trees,
            min_samples_leaf=self.min_samples_leaf,
            random_state=int(rng.integers(2**32)),
            n_jobs=train_set.threads,
        )
        data = train_set.data.take(train_set.rows)
        forest.fit(flat(data.features), data.labels, train_set.weights_of(train_set.rows))
        # Threads would add up the trees' votes in another order on every run.
        return FittedClassifier(forest.set_params(n_jobs=1), forest.classes_, train_set.n_classes)
