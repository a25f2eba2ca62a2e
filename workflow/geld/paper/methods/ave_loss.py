"""The AveLoss baseline of section 6.1."""

import math
from typing import Literal

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.settings import Count
from geld.learners.base import Learner
from geld.learners.neural.epochs import EpochLearner
from geld.paper.methods.base import Record
from geld.paper.methods.plain_run import PlainRunBaseline


class AveLoss(PlainRunBaseline):
    """Each sample's mean loss over the last epochs."""

    kind: Literal["ave_loss"] = "ave_loss"
    last_epochs: Count | None = None
    """How many. By default half of the run, like the paper's 100 of 200."""

    published_name = "AveLoss"

    def objection(self, learner: Learner) -> str | None:
        if isinstance(learner, EpochLearner) and (self.last_epochs or 0) > learner.epochs:
            return f"has more last_epochs than the learner's {learner.epochs} epochs. Lower it."
        return super().objection(learner)

    def score(self, record: Record, labels: Integers) -> Floats:
        losses = record["losses"]
        window = self.last_epochs or math.ceil(len(losses) / 2)
        mean: Floats = losses[-window:].mean(axis=0, dtype=np.float64)
        return mean
