"""Co-teaching (Han et al. 2018): two networks hand each other their small-loss samples."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.settings import Count, SettingError
from geld.core.measure import cross_entropy
from geld.core.prepared import Examples
from geld.learners.base import TrainingSet
from geld.learners.neural.epochs import EpochLearner, Fraction
from geld.learners.neural.network import Callback, Network, TrainingStep
from geld.paper.methods.base import Effort, EpochBaseline, Record, varied


class CoTeaching(EpochBaseline):
    """The smaller of the two networks' losses after the last epoch."""

    kind: Literal["co_teaching"] = "co_teaching"
    forget_rate: Fraction | None = None
    """The share of each batch that is left out in the end. By default the noise's `rate`."""
    ramp_epochs: Count = 10
    """The epoch by which that share has risen from zero."""

    published_name = "Co-teaching"

    def run_settings(self, noise_rate: float | None) -> dict[str, Any]:
        rate = noise_rate if self.forget_rate is None else self.forget_rate
        if rate is None or rate >= 1:
            raise SettingError("forget_rate", "is missing, and the noise has no rate below 1.")
        return self.dump() | {"forget_rate": rate}

    def kept_share(self, epoch: int) -> float:
        assert self.forget_rate is not None
        ramp = 1 if epoch >= self.ramp_epochs else (epoch - 1) / (self.ramp_epochs - 1)
        return 1 - self.forget_rate * ramp

    def effort(self, learner: EpochLearner) -> Effort:
        return Effort([varied(learner, select="last")] * 2, passes=2)

    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        exchange = Exchange(self, train_set.data, learner.epochs)
        varied(learner, select="last").fit(train_set, rng, exchange)
        return exchange.record

    def score(self, record: Record, labels: Integers) -> Floats:
        smaller: Floats = record["losses"].min(axis=0)
        return smaller


class Exchange(Callback):
    n_networks = 2

    def __init__(self, settings: CoTeaching, data: Examples, n_epochs: int) -> None:
        super().__init__()
        self._settings, self._data, self._n_epochs = settings, data, n_epochs

    def step(self, networks: Sequence[Network], step: TrainingStep) -> None:
        size = len(step.rows)
        n_kept = max(int(self._settings.kept_share(step.epoch) * size + 1e-9), 1)
        picks = [np.argsort(each.batch_losses(), kind="stable")[:n_kept] for each in networks]
        for network, others_pick in zip(networks, picks[::-1], strict=True):
            weights = np.zeros(size, dtype=np.float32)
            weights[others_pick] = size / n_kept
            network.update(step.rate, weights)

    def after_epoch(self, networks: Sequence[Network], order: Integers) -> None:
        if networks[0].epoch == self._n_epochs:
            predictions = (network.predict(self._data.features) for network in networks)
            losses = [cross_entropy(each, self._data.labels) for each in predictions]
            self.record["losses"] = np.stack(losses)
