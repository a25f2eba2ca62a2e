"""The loop that every neural learner shares: batches, checkpoints, and the choice of an epoch."""

import logging
import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError
from geld.base.settings import Count, Settings, Share
from geld.core.measure import cross_entropy
from geld.core.prepared import Examples
from geld.learners.base import Learner, TrainingSet
from geld.learners.checkpoints import State
from geld.learners.neural.network import Callback, Network, TrainingStep

logger = logging.getLogger(__name__)

Rate = Annotated[float, Field(gt=0)]
Decay = Annotated[float, Field(ge=0)]
BatchSize = Annotated[int, Field(ge=2)]
Fraction = Annotated[float, Field(ge=0, lt=1)]

VALIDATION_PARTS = 10
"""With no validation set, one part in this many of the training rows selects the epoch."""


class SteppedRate(Settings):
    learning_rate: Rate = 0.05
    decay_every: Count = 40
    """The number of epochs after which the rate is multiplied by `decay_factor`, each time."""
    decay_after: tuple[Count, ...] = ()
    """The epochs after which that happens, in place of `decay_every`."""
    decay_factor: Share = 0.1
    """The factor by which the rate falls. 1 keeps the rate constant."""

    def rate(self, epoch: int, progress: float = 0) -> float:
        passed = sum(epoch > each for each in self.decay_after)
        times = passed if self.decay_after else (epoch - 1) // self.decay_every
        return self.learning_rate * self.decay_factor**times


class EpochLearner(Learner):
    """Minibatch descent on the cross-entropy."""

    epochs: Count = 60
    """Passes over the training rows."""
    batch_size: BatchSize = 128
    """The most rows in a step. The batches of an epoch are made equally large."""
    learning_rate: Rate = 0.05
    """The highest rate of the schedule."""
    momentum: Fraction = 0.9
    """The momentum of the optimiser."""
    weight_decay: Decay = 1e-4
    """The L2 penalty on all parameters."""
    dropout: Fraction = 0
    """The rate of dropout after each convolution and hidden layer."""
    select: Literal["accuracy", "loss", "last"] = "accuracy"
    """Keep the epoch with the best validation accuracy, the best validation loss, or the last."""

    @property
    def has_hidden_layers(self) -> bool:
        return True

    @abstractmethod
    def network(self, train_set: TrainingSet, rng: np.random.Generator) -> Network:
        """A freshly initialised network for this training set."""

    @abstractmethod
    def rate(self, epoch: int, progress: float = 0) -> float:
        """The learning rate in an epoch, counted from 1, after that share of all steps."""

    def fit(
        self, train_set: TrainingSet, rng: np.random.Generator, callback: Callback | None = None
    ) -> Network:
        """Trains a network, and returns it as it was at the selected epoch."""
        split_rng, start_rng, *epoch_rngs = rng.spawn(2 + self.epochs)
        if self.select == "last":
            train_set = replace(train_set, validation=None)
        elif not train_set.validation:
            train_set = set_validation_aside(train_set, split_rng)
        if (weights := train_set.sample_weights) is not None:
            weights = weights / weights[train_set.rows].mean()
            train_set = replace(train_set, sample_weights=weights.astype(np.float32))
        fit = _TrainingLoop(self, train_set, callback or Callback(), start_rng)
        for epoch_rng in epoch_rngs[fit.resume() :]:
            fit.train_epoch(epoch_rng)
        return fit.selected()


class _TrainingLoop:
    """One fit under way. Each epoch has a random stream of its own, so that resuming is exact."""

    def __init__(
        self,
        learner: EpochLearner,
        train_set: TrainingSet,
        callback: Callback,
        rng: np.random.Generator,
    ) -> None:
        self._learner, self._train_set, self._callback = learner, train_set, callback
        self._networks = [learner.network(train_set, rng) for _ in range(callback.n_networks)]
        self._name = [learner.dump(), type(callback).__name__, int(rng.integers(2**63))]
        self._best: Mapping[str, Array] = {}
        self._best_merit = (-math.inf, -math.inf)
        self._best_epoch = 0
        if train_set.initial_weights is not None:
            for network in self._networks:
                network.load(train_set.initial_weights)

    def train_epoch(self, rng: np.random.Generator) -> None:
        learner, train_set, networks = self._learner, self._train_set, self._networks
        epoch = networks[0].epoch + 1
        # Batch normalisation cannot learn from a single row, so no batch is left with one.
        n_rows = len(train_set.rows)
        n_batches = min(math.ceil(n_rows / learner.batch_size), max(n_rows // 2, 1))
        order = rng.permutation(train_set.rows)
        self._steps(np.array_split(order, n_batches), epoch, rng)
        for network in networks:
            network.epoch = epoch
            loss = self._finite(float(network.epoch_losses().mean()))
            logger.info("epoch %d: training loss %.4f", epoch, loss)
        self._keep_if_best()
        self._callback.after_epoch(networks, order)
        if train_set.checkpoints and train_set.checkpoints.is_due(fit_ends=epoch == learner.epochs):
            train_set.checkpoints.save(self._name, self._state())

    def selected(self) -> Network:
        network = self._networks[0]
        if self._best:
            network.load(self._best)
            network.epoch = self._best_epoch
            logger.info("selected epoch %d", network.epoch)
        return network

    def resume(self) -> int:
        """Restores the checkpoint, if there is one, and returns how many epochs are done."""
        checkpoints = self._train_set.checkpoints
        state = checkpoints.load(self._name) if checkpoints else None
        if state is None:
            self._keep_if_best()
            return 0
        done, self._best_epoch = state["fit"]["epochs"].tolist()
        self._best, self._best_merit = state.get("best", {}), tuple(state["fit"]["merit"].tolist())
        self._callback.record = state.get("record", {})
        for number, network in enumerate(self._networks):
            network.load(state[f"weights{number}"])
            network.load_momenta(state.get(f"momenta{number}", {}))
            network.epoch = done
        logger.info("resumed after epoch %d", done)
        return int(done)

    def _keep_if_best(self) -> None:
        network, validation = self._networks[0], self._train_set.validation
        if validation and network.epoch >= self._callback.first_selectable:
            merit = self._merit(validation)
            if merit > self._best_merit:
                self._best, self._best_merit = network.weights(), merit
                self._best_epoch = network.epoch

    def _state(self) -> State:
        epochs = np.array([self._networks[0].epoch, self._best_epoch])
        state = {"fit": {"epochs": epochs, "merit": np.array(self._best_merit)}}
        state |= {"best": dict(self._best), "record": self._callback.record}
        for number, network in enumerate(self._networks):
            state |= {f"weights{number}": network.weights(), f"momenta{number}": network.momenta()}
        return state

    def _steps(self, batches: Sequence[Integers], epoch: int, rng: np.random.Generator) -> None:
        with ExitStack() as stack:
            for network in self._networks:
                stack.enter_context(network.training(batches, rng))
            for number, rows in enumerate(batches):
                for network in self._networks:
                    network.forward()
                progress = (epoch - 1 + number / len(batches)) / self._learner.epochs
                rate = self._learner.rate(epoch, progress)
                self._callback.step(self._networks, TrainingStep(rows, epoch, progress, rate, rng))

    def _merit(self, validation: Examples) -> tuple[float, float]:
        """How good the network is on the validation rows. Loss breaks a tie in accuracy."""
        log_probs = self._networks[0].predict(validation.features)
        accuracy = float((log_probs.argmax(axis=1) == validation.labels).mean())
        loss = self._finite(float(cross_entropy(log_probs, validation.labels).mean()))
        logger.info("validation accuracy %.4f, loss %.4f", accuracy, loss)
        return (accuracy, -loss) if self._learner.select == "accuracy" else (-loss, accuracy)

    def _finite(self, loss: float) -> float:
        if not math.isfinite(loss):
            raise GeldError(
                f"the loss of {self._learner.kind} became {loss} in epoch "
                f"{self._networks[0].epoch}. Lower its learning_rate, which is "
                f"{self._learner.learning_rate}."
            )
        return loss


def set_validation_aside(train_set: TrainingSet, rng: np.random.Generator) -> TrainingSet:
    if train_set.n_groups < 2:
        raise GeldError("too few training rows or groups to select an epoch. Set 'select: last'.")
    parts = train_set.parts(min(VALIDATION_PARTS, train_set.n_groups), rng)
    validation = train_set.data.take(train_set.rows[parts == 0])
    return replace(train_set, rows=train_set.rows[parts != 0], validation=validation)
