"""The ranking that knows nothing."""

from typing import Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.learners.base import Learner, TrainingSet
from geld.learners.neural.epochs import EpochLearner
from geld.paper.methods.base import Baseline, Effort, Record


class Random(Baseline):
    """Random scores, to show what chance achieves."""

    kind: Literal["random"] = "random"

    published_name = "Random"

    def effort(self, learner: EpochLearner) -> Effort:
        return Effort([])

    def run(
        self, learner: Learner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        return {"scores": rng.random(len(train_set.data))}

    def score(self, record: Record, labels: Integers) -> Floats:
        return record["scores"]
