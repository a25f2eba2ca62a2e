"""The way in which a baseline steers and watches the shared training loop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.learners.neural.network import Network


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
