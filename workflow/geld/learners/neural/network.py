"""The contracts of the training loop: the networks that it trains, and callbacks that steer it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers


class Network(ABC):
    """A network, together with its optimiser and its training set."""

    epoch = 0
    """How many epochs of training its weights have had."""

    @abstractmethod
    def training(
        self, batches: Sequence[Integers], rng: np.random.Generator
    ) -> AbstractContextManager[None]:
        """A context for one epoch. Inside it, call `forward` and `update` for each batch."""

    @abstractmethod
    def forward(self) -> None:
        """The training pass over the next batch."""

    @abstractmethod
    def batch_losses(self) -> Floats:
        """Each sample's loss in the last pass. Reading them waits for a GPU."""

    @abstractmethod
    def update(self, rate: float, weights: Floats | None = None, decay: float = 1) -> None:
        """A step down the mean of `weights` times those losses, with `decay` times the penalty."""

    @abstractmethod
    def epoch_losses(self) -> Floats:
        """The losses of all passes of the last epoch, in their order."""

    @abstractmethod
    def predict(self, features: Array, dropout: np.random.Generator | None = None) -> Floats:
        """The log-probabilities of any rows. If a generator is given, dropout stays on."""

    @abstractmethod
    def input_gradients(
        self, features: Array, labels: Integers, of: Literal["logit", "loss"]
    ) -> Floats:
        """The gradient of each label's logit, or of its loss, by the standardised input."""

    @abstractmethod
    def weights(self) -> dict[str, Array]:
        """A copy of all the arrays that `predict` depends on."""

    @abstractmethod
    def load(self, weights: Mapping[str, Array]) -> None:
        """Sets these weights. Any that are not among them keep their values."""

    @abstractmethod
    def momenta(self) -> dict[str, Array]:
        """The optimiser's state, for a checkpoint."""

    @abstractmethod
    def load_momenta(self, momenta: Mapping[str, Array]) -> None: ...


@dataclass(frozen=True)
class TrainingStep:
    rows: Integers
    epoch: int
    """The number of the epoch, from 1."""
    progress: float
    """The share of all steps that came before."""
    rate: float
    """The learning rate by the learner's own schedule."""
    rng: np.random.Generator


class Callback:
    """Hooks into the training loop. This base class trains one network and records nothing."""

    n_networks = 1
    """How many networks are trained. Only the first is validated, selected and returned."""
    first_selectable = 1
    """The earliest epoch that may be selected. 0 is the network as it starts."""

    def __init__(self) -> None:
        self.record: dict[str, Array] = {}
        """Keep all state between epochs here, because checkpoints save nothing else."""

    def step(self, networks: Sequence[Network], step: TrainingStep) -> None:
        """Updates the networks, which have just made their forward pass."""
        networks[0].update(step.rate)

    def after_epoch(self, networks: Sequence[Network], order: Integers) -> None:
        """Is called after each epoch. `order` has the rows in the order of training."""

    def note(self, name: str, epoch: int, n_epochs: int, values: Floats) -> None:
        """Fills one epoch's row of a record of shape (epochs, N)."""
        if name not in self.record:
            self.record[name] = np.zeros((n_epochs, len(values)), dtype=np.float32)
        self.record[name][epoch - 1] = values


class ConstantRate(Callback):
    """Overrules the learner's schedule."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._rate = rate

    def step(self, networks: Sequence[Network], step: TrainingStep) -> None:
        networks[0].update(self._rate)
