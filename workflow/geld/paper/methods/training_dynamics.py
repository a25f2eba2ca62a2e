"""The baselines that read what one ordinary training run says of each sample after each epoch."""

import math
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers, at_labels
from geld.base.settings import Count
from geld.core.measure import cross_entropy
from geld.core.prepared import Examples
from geld.learners.base import Learner, TrainingSet
from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.network import Callback, Network
from geld.paper.methods.base import Effort, EpochBaseline, Record, varied


class PlainRunBaseline(EpochBaseline):
    def run_settings(self, noise_rate: float | None) -> dict[str, Any]:
        return {"kind": "loss"}

    def effort(self, learner: EpochLearner) -> Effort:
        return Effort([learner], passes=learner.epochs)

    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        """Records `losses`, `margins` and `errors`, each (epochs, N), and the `best_epoch`."""
        recorder = _Recorder(train_set.data, learner.epochs)
        # The paper defines Loss at the best accuracy, whichever epoch the fold models keep.
        selecting = varied(learner, select="accuracy")
        if train_set.validation:
            best = selecting.fit(train_set, rng, recorder)
        else:
            # Rows that were set aside would have higher losses than the rest for that reason
            # alone. So one fit finds the epoch, and a second on all rows is recorded.
            best = selecting.fit(train_set, deepcopy(rng))
            varied(learner, select="last").fit(train_set, rng, recorder)
        return recorder.record | {"best_epoch": np.array(best.epoch)}


class _Recorder(Callback):
    def __init__(self, data: Examples, n_epochs: int) -> None:
        super().__init__()
        self._data, self._n_epochs = data, n_epochs

    def after_epoch(self, networks: Sequence[Network], order: Integers) -> None:
        labels, log_probs = self._data.labels, networks[0].predict(self._data.features)
        given = np.equal.outer(labels, np.arange(log_probs.shape[1]))
        values = {
            "losses": cross_entropy(log_probs, labels),
            # Log-probabilities differ from logits by a constant, so their margin is the same.
            "margins": at_labels(log_probs, labels) - np.where(given, -np.inf, log_probs).max(1),
            "errors": np.linalg.norm(np.exp(log_probs) - given, axis=1),
        }
        for name, each in values.items():
            self.note(name, networks[0].epoch, self._n_epochs, each)


class Loss(PlainRunBaseline):
    """Each sample's loss at the epoch with the best validation accuracy."""

    kind: Literal["loss"] = "loss"

    published_name = "Loss"

    def score(self, record: Record, labels: Integers) -> Floats:
        losses: Floats = record["losses"][int(record["best_epoch"]) - 1]
        return losses


class AveLoss(PlainRunBaseline):
    """Each sample's mean loss over the last epochs."""

    kind: Literal["ave_loss"] = "ave_loss"
    last_epochs: Count | None = None
    """How many epochs to average. By default half of the run, like the paper's 100 of 200."""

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


class Aum(PlainRunBaseline):
    """Minus the mean lead of the label's logit over the largest other (Pleiss et al. 2020)."""

    kind: Literal["aum"] = "aum"
    first_epochs: Count | None = None
    """Use only this many epochs, by default all. Its authors stop before the rate first falls."""

    published_name = "AUM"

    def score(self, record: Record, labels: Integers) -> Floats:
        area: Floats = record["margins"][: self.first_epochs].mean(axis=0, dtype=np.float64)
        return -area


class Cartography(PlainRunBaseline):
    """The mean or the deviation, over the epochs, of the label's probability (Swayamdipta et al.
    2020)."""

    kind: Literal["cartography"] = "cartography"
    region: Literal["hard", "ambiguous"] = "hard"
    """`hard` scores one minus the mean, and `ambiguous` the deviation."""

    published_name = "Cartography"

    def score(self, record: Record, labels: Integers) -> Floats:
        given = np.exp(-record["losses"], dtype=np.float64)
        scores: Floats = 1 - given.mean(axis=0) if self.region == "hard" else given.std(axis=0)
        return scores


class Forgetting(PlainRunBaseline):
    """How often a sample turns from right to wrong (Toneva et al. 2019). One that is never right
    scores the number of epochs."""

    kind: Literal["forgetting"] = "forgetting"

    published_name = "Forgetting"

    def score(self, record: Record, labels: Integers) -> Floats:
        right = record["margins"] > 0
        events = (right[:-1] & ~right[1:]).sum(axis=0)
        return np.where(right.any(axis=0), events, len(right)).astype(np.float64)


class El2n(PlainRunBaseline):
    """The distance from the predicted probabilities to the label, at one early epoch of one run
    (Paul et al. 2021)."""

    kind: Literal["el2n"] = "el2n"
    epoch: Count | None = None
    """The epoch to use. By default it is a tenth of the way, like the usual 20 of 200."""

    published_name = "EL2N"

    def objection(self, learner: Learner) -> str | None:
        if isinstance(learner, EpochLearner) and (self.epoch or 0) > learner.epochs:
            return f"has an epoch past the learner's {learner.epochs} epochs. Lower it."
        return super().objection(learner)

    def score(self, record: Record, labels: Integers) -> Floats:
        errors = record["errors"]
        early: Floats = errors[(self.epoch or math.ceil(len(errors) / 10)) - 1]
        return early
