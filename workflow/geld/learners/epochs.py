"""The loop that every neural learner shares: schedule, batches, and the choice of an epoch."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from geld.arrays import Array, Floats, Integers
from geld.errors import GeldError
from geld.folds import assign_folds
from geld.learners.base import Learner, Task
from geld.measure import cross_entropy
from geld.prepared import Examples
from geld.settings import Count, Share

logger = logging.getLogger(__name__)

Batch = tuple[Array, Floats]
"""Features, and target distributions that are already multiplied by their samples' weights."""

Rate = Annotated[float, Field(gt=0)]
Decay = Annotated[float, Field(ge=0)]

VALIDATION_PARTS = 10
"""With no validation set, one part in this many of the training rows selects the epoch."""


class Network(ABC):
    """A network with its optimiser: what NumPy and PyTorch each supply to the loop."""

    epoch = 0
    """How many epochs of training its weights have had."""

    @abstractmethod
    def train_epoch(self, batches: Iterable[Batch], rate: float, rng: np.random.Generator) -> float:
        """One step for each batch. Returns the mean of their losses."""

    @abstractmethod
    def log_probs(self, features: Array) -> Floats: ...

    @abstractmethod
    def weights(self) -> dict[str, Array]:
        """A copy of all that `log_probs` depends on."""

    @abstractmethod
    def load(self, weights: Mapping[str, Array]) -> None: ...


class EpochLearner(Learner):
    """Minibatch SGD with momentum and a stepped rate, on the cross-entropy."""

    epochs: Count = 60
    """Passes over the training rows."""
    batch_size: Annotated[int, Field(ge=2)] = 128
    """The most rows in a step. The batches of an epoch are made equally large."""
    learning_rate: Rate = 0.05
    """The rate of the first epochs."""
    decay_every: Count = 40
    """The number of epochs after which the rate is multiplied by `decay_factor`, each time."""
    decay_factor: Share = 0.1
    """1 keeps the rate constant."""
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.9
    """The momentum of SGD."""
    weight_decay: Decay = 1e-4
    """The L2 penalty on all parameters."""
    select: Literal["accuracy", "loss", "last"] = "accuracy"
    """Keep the epoch with the best validation accuracy, the best validation loss, or the last."""

    @abstractmethod
    def network(self, task: Task, rng: np.random.Generator) -> Network:
        """A freshly initialised network for the task."""

    def rate(self, epoch: int) -> float:
        """The learning rate of an epoch, counted from 1."""
        return self.learning_rate * self.decay_factor ** ((epoch - 1) // self.decay_every)

    def fit(
        self,
        task: Task,
        rng: np.random.Generator,
        after_epoch: Callable[[Network], None] | None = None,
    ) -> Network:
        """The network at its selected epoch. `after_epoch` can record each one on the way."""
        split_rng, start_rng, *epoch_rngs = rng.spawn(2 + self.epochs)
        if self.select == "last":
            task = replace(task, validation=None)
        elif not task.validation:
            task = _set_validation_aside(task, split_rng)
        network = self.network(task, start_rng)
        if task.initial_weights is not None:
            network.load(task.initial_weights)
        best = None
        for epoch, epoch_rng in enumerate(epoch_rngs, start=1):
            batches = self._batches(task, epoch_rng)
            loss = network.train_epoch(batches, self.rate(epoch), epoch_rng)
            self._check_finite(loss, epoch)
            network.epoch = epoch
            logger.info("epoch %d: training loss %.4f", epoch, loss)
            if task.validation:
                merit = self._merit(network, task.validation)
                if best is None or merit > best[0]:
                    best = (merit, epoch, network.weights())
            if after_epoch is not None:
                after_epoch(network)
        if best is not None:
            _, network.epoch, weights = best
            network.load(weights)
            logger.info("selected epoch %d", network.epoch)
        return network

    def _batches(self, task: Task, rng: np.random.Generator) -> Iterable[Batch]:
        weights = None
        if task.sample_weights is not None:
            weights = (task.sample_weights / task.sample_weights[task.rows].mean()).astype("f4")
        # Batch normalisation cannot learn from a single row, so no batch is left with one.
        n_batches = min(math.ceil(len(task.rows) / self.batch_size), max(len(task.rows) // 2, 1))
        for rows in np.array_split(rng.permutation(task.rows), n_batches):
            targets = task.targets(rows)
            if weights is not None:
                targets *= weights[rows, None]
            yield task.data.features[rows], targets

    def _merit(self, network: Network, validation: Examples) -> tuple[float, float]:
        """Higher is better. Of two equally accurate epochs, that with the lower loss wins."""
        log_probs = network.log_probs(validation.features)
        accuracy = float((log_probs.argmax(axis=1) == validation.labels).mean())
        loss = float(cross_entropy(log_probs, validation.labels).mean())
        self._check_finite(loss, network.epoch)
        logger.info("validation accuracy %.4f, loss %.4f", accuracy, loss)
        return (accuracy, -loss) if self.select == "accuracy" else (-loss, accuracy)

    def _check_finite(self, loss: float, epoch: int) -> None:
        if not math.isfinite(loss):
            raise GeldError(
                f"the loss of {self.kind} became {loss} in epoch {epoch}. Lower its "
                f"learning_rate, which is {self.learning_rate}."
            )


def _set_validation_aside(task: Task, rng: np.random.Generator) -> Task:
    groups = None if task.groups is None else task.groups[task.rows]
    n_units = len(task.rows if groups is None else np.unique(groups))
    if n_units < 2:
        raise GeldError("too few training rows or groups to select an epoch. Set 'select: last'.")
    parts = assign_folds(task.data.labels[task.rows], min(VALIDATION_PARTS, n_units), rng, groups)
    aside: Integers = task.rows[parts == 0]
    return replace(task, rows=task.rows[parts != 0], validation=task.data.take(aside))
