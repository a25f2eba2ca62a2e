"""What NumPy and PyTorch each supply to the shared training loop."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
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
