"""The learner for votes that come without features."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from geld.base.arrays import Array, Floats
from geld.learners.base import Learner, Model, TrainingSet


@dataclass(frozen=True)
class _Constant:
    log_shares: Floats

    def predict(self, features: Array) -> Floats:
        return np.tile(self.log_shares, (len(features), 1))


class ClassShares(Learner):
    """Predicts how common each class is, whatever the row. The default for votes alone."""

    kind: Literal["class_shares"] = "class_shares"

    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        labels = train_set.data.labels[train_set.rows]
        counts = np.bincount(labels, minlength=train_set.n_classes) + 0.5
        return _Constant(np.log(counts / counts.sum()))
