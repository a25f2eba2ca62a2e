"""A Bayesian network by Monte Carlo dropout (Kendall and Gal 2017)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from geld.base.arrays import Array, Floats, Integers
from geld.base.settings import Count
from geld.core.measure import log_of
from geld.learners.base import Learner, TrainingSet
from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.network import Callback
from geld.paper.methods.base import NEEDS_HIDDEN_LAYERS, Effort, EpochBaseline, Record, varied


class Bnn(EpochBaseline):
    """How unsure one network is, over passes with its dropout left on. It ignores the label."""

    kind: Literal["bnn"] = "bnn"
    dropout: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """The rate of dropout, in training and in the passes."""
    passes: Count = 50
    """The number of passes with dropout."""
    uncertainty: Literal["confidence", "entropy", "mutual_information"] = "confidence"
    """One minus the mean prediction's largest probability, its entropy, or the part of that
    entropy that comes from disagreement between the passes."""

    published_name = "BNN"
    scoring_keys = frozenset({"uncertainty"})

    def objection(self, learner: Learner) -> str | None:
        if isinstance(learner, EpochLearner) and not learner.has_hidden_layers:
            return NEEDS_HIDDEN_LAYERS
        return super().objection(learner)

    def effort(self, learner: EpochLearner) -> Effort:
        return Effort([learner], self.passes)

    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        # Rows that were set aside to select an epoch would look more uncertain than the rest.
        select = None if train_set.validation else "last"
        learner = varied(learner, dropout=self.dropout, select=select)
        network = learner.fit(train_set, rng, Callback())
        total = np.zeros((len(train_set.data), train_set.n_classes))
        entropies = np.zeros(len(train_set.data))
        for _ in range(self.passes):
            probs = np.exp(network.predict(train_set.data.features, rng), dtype=np.float64)
            total += probs
            entropies += _entropy(probs)
        return {"mean_probs": total / self.passes, "mean_entropy": entropies / self.passes}

    def score(self, record: Record, labels: Integers) -> Floats:
        if self.uncertainty == "confidence":
            doubt: Floats = 1 - record["mean_probs"].max(axis=1)
            return doubt
        entropy = _entropy(record["mean_probs"])
        return entropy if self.uncertainty == "entropy" else entropy - record["mean_entropy"]


def _entropy(probs: Floats) -> Floats:
    entropy: Floats = -(probs * log_of(probs)).sum(axis=1)
    return entropy
