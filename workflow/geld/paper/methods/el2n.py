"""The norm of the error early in training (Paul et al. 2021)."""

import math
from typing import Literal

from geld.base.arrays import Floats, Integers
from geld.base.settings import Count
from geld.learners.base import Learner
from geld.learners.neural.epochs import EpochLearner
from geld.paper.methods.base import Record
from geld.paper.methods.plain_run import PlainRunBaseline


class El2n(PlainRunBaseline):
    """The distance from the predicted probabilities to the label, at one epoch of one run."""

    kind: Literal["el2n"] = "el2n"
    epoch: Count | None = None
    """Which. By default a tenth of the way, like the usual 20 of 200."""

    published_name = "EL2N"

    def objection(self, learner: Learner) -> str | None:
        if isinstance(learner, EpochLearner) and (self.epoch or 0) > learner.epochs:
            return f"has an epoch past the learner's {learner.epochs} epochs. Lower it."
        return super().objection(learner)

    def score(self, record: Record, labels: Integers) -> Floats:
        errors = record["errors"]
        early: Floats = errors[(self.epoch or math.ceil(len(errors) / 10)) - 1]
        return early
