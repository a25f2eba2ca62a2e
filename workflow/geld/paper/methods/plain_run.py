"""One ordinary training run on all rows, with what it says of every sample after every epoch."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from geld.base.arrays import Array, Integers, at_labels
from geld.core.measure import cross_entropy
from geld.core.prepared import Examples
from geld.learners.base import TrainingSet
from geld.learners.neural.callbacks import Callback
from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.network import Network
from geld.paper.methods.base import Effort, EpochBaseline, varied


class PlainRunBaseline(EpochBaseline):
    def run_settings(self, noise_rate: float | None) -> dict[str, Any]:
        return {"kind": "loss"}

    def effort(self, learner: EpochLearner) -> Effort:
        return Effort([learner], passes=learner.epochs)

    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        """`losses`, `margins` and `errors`, each (epochs, N), and the `best_epoch`, from 1."""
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
