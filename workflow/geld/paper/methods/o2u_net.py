"""O2U-Net (Huang et al. 2019): from overfitting to underfitting, again and again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.settings import Count
from geld.learners.base import TrainingSet
from geld.learners.neural.epochs import BatchSize, Decay, EpochLearner, Rate
from geld.learners.neural.network import Callback, Network, TrainingStep
from geld.paper.methods.base import Effort, EpochBaseline, Record, varied


class O2uNet(EpochBaseline):
    """Each sample's summed training loss under a cyclical rate, after pre-training."""

    kind: Literal["o2u_net"] = "o2u_net"
    pretraining_epochs: Count | None = None
    """The epochs of pre-training, by default the learner's. The rate halves after a quarter of
    them, and ends at a tenth."""
    cyclical_epochs: Count | None = None
    """The epochs of the cyclical stage, by default the learner's."""
    cycle: Count = 10
    """The epochs in which the rate falls from `high_rate` to `low_rate`."""
    high_rate: Rate | None = 0.01
    """The highest rate of a cycle, and the first rate of pre-training. The default suits a ResNet,
    and `null` is the learner's own rate."""
    low_rate: Rate | None = 0.001
    """The rate of a cycle's last epoch. `null` is a tenth of `high_rate`."""
    batch_size: BatchSize = 16
    """The batch size of the cyclical stage."""
    weight_decay: Decay = 5e-4
    """The weight decay of both stages."""

    published_name = "O2U-Net"

    def effort(self, learner: EpochLearner) -> Effort:
        learner = varied(learner, select="last", weight_decay=self.weight_decay)
        cyclical = varied(learner, epochs=self.cyclical_epochs, batch_size=self.batch_size)
        return Effort([varied(learner, epochs=self.pretraining_epochs), cyclical])

    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        pretraining, cyclical = self.effort(learner).fits
        high = self.high_rate or learner.learning_rate
        first = pretraining.fit(train_set, rng, _Pretraining(high))
        cycles = _Cycles(high, self.low_rate or high / 10, self.cycle, len(train_set.data))
        cyclical.fit(replace(train_set, initial_weights=first.weights()), rng, cycles)
        return cycles.record

    def score(self, record: Record, labels: Integers) -> Floats:
        return record["excess_loss"]


class _Pretraining(Callback):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self._rate = rate

    def step(self, networks: Sequence[Network], step: TrainingStep) -> None:
        factor = 1 if step.progress < 0.25 else 0.5 if step.progress < 0.5 else 0.1
        networks[0].update(self._rate * factor)


class _Cycles(Callback):
    def __init__(self, high: float, low: float, length: int, n_rows: int) -> None:
        super().__init__()
        self._high, self._low, self._length = high, low, length
        self.record["excess_loss"] = np.zeros(n_rows)

    def step(self, networks: Sequence[Network], step: TrainingStep) -> None:
        along = (1 + (step.epoch - 1) % self._length) / self._length
        networks[0].update((1 - along) * self._high + along * self._low)

    def after_epoch(self, networks: Sequence[Network], order: Integers) -> None:
        losses = networks[0].epoch_losses().astype(np.float64)
        self.record["excess_loss"][order] += losses - losses.mean()
