"""MentorNet (Jiang et al. 2018): a learnt mentor weights the samples of a student's batches."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError
from geld.base.settings import Count
from geld.core.prepared import Examples
from geld.learners.base import TrainingSet
from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.network import Callback, Network, TrainingStep
from geld.paper.methods.base import EpochBaseline, Record, varied

BURN_IN = 18
"""The percentage of training in which every sample counts."""
_GRID_POINTS = 100_000
_PRACTICE_NOISE = 0.2
_PRACTICE_QUANTILE = 0.9
_QUANTILES = {"predefined": (0.75, 0.75, 0.5), "data_driven": (0.8, 0.6, 0.5)}
"""The published quantiles, at noise rates of 0.2, 0.4 and 0.8."""


class MentorNet(EpochBaseline):
    """One minus the mentor's weight, at the student's most accurate epoch after the burn-in."""

    kind: Literal["mentor_net"] = "mentor_net"
    mentor: Literal["predefined", "data_driven"] = "data_driven"
    """A `predefined` mentor learns a formula. A `data_driven` one learns from the clean
    validation set, some of whose labels are corrupted for it."""
    quantile: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The quantile of the losses that the mentor compares with. By default the published one
    for the noise's `rate`, or 0.7 if it has none."""
    mentor_steps: Count = 30_000
    """The mentor's own training steps."""

    published_name = "MentorNet"

    @property
    def variant(self) -> str:
        return f"{self.kind}-{self.mentor}"

    def run_settings(self, noise_rate: float | None) -> dict[str, Any]:
        published = 0.7
        if noise_rate is not None:
            published = float(np.interp(noise_rate, (0.2, 0.4, 0.8), _QUANTILES[self.mentor]))
        return self.dump() | {"quantile": self.quantile or round(published, 6)}

    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        from geld.paper.methods.mentor import fit_mentor

        if not train_set.validation:
            raise GeldError("mentor_net needs a data set with clean validation rows.")
        if self.mentor == "predefined":
            inputs, targets = formula_examples(rng)
        else:
            inputs, targets = practice_examples(learner, train_set, train_set.validation, rng)
        squared = self.mentor == "predefined"
        mentor = fit_mentor(inputs, targets, self.mentor_steps, rng, squared=squared)
        callback = Mentoring(self, mentor.weigh, len(train_set.data), learner.epochs)
        best = varied(learner, select="accuracy").fit(train_set, rng, callback).epoch
        return {name: callback.record[name][best - 1] for name in ("doubts", "losses")}

    def score(self, record: Record, labels: Integers) -> Floats:
        # A mentor saturates, and its last digits are then noise. The loss orders those samples.
        scores: Floats = record["doubts"].astype(np.float64).round(2) + 1e-6 * record["losses"]
        return scores


def formula_examples(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The predefined curriculum: first all samples, then the easy ones, then a linear fade."""
    loss, excess = rng.uniform((0, -5), (30, 5), (_GRID_POINTS, 2)).T
    percent = rng.integers(100, size=_GRID_POINTS)
    stages = [percent <= BURN_IN, percent < 90]
    targets = np.select(stages, [1, excess <= 0], np.clip(1 - excess, 0, 1))
    return np.column_stack([loss, excess, percent]), targets


def practice_examples(
    learner: EpochLearner, train_set: TrainingSet, clean: Examples, rng: np.random.Generator
) -> tuple[Floats, Array]:
    """A student's losses after its burn-in on clean rows with known wrong labels among them."""
    right = rng.random(len(clean)) >= _PRACTICE_NOISE
    offsets = ~right * rng.integers(1, train_set.n_classes, len(clean))
    data = Examples(clean.features, (clean.labels + offsets) % train_set.n_classes)
    practice = replace(train_set, data=data, rows=np.arange(len(data)), groups=None)
    watch = _LastLosses()
    epochs = math.ceil(learner.epochs * BURN_IN / 100)
    varied(learner, select="last", epochs=epochs).fit(practice, rng, watch)
    losses = watch.record["losses"]
    excess = losses - np.quantile(losses, _PRACTICE_QUANTILE)
    return np.column_stack([losses, excess, np.full(len(data), BURN_IN)]), right


class _LastLosses(Callback):
    def after_epoch(self, networks: Sequence[Network], order: Integers) -> None:
        self.record["losses"] = networks[0].epoch_losses()[np.argsort(order)]


class Mentoring(Callback):
    def __init__(
        self, settings: MentorNet, weigh: Callable[[Array], Floats], n_rows: int, n_epochs: int
    ) -> None:
        super().__init__()
        self._settings, self._weigh = settings, weigh
        self.first_selectable = min(math.ceil(n_epochs * (BURN_IN + 1) / 100) + 1, n_epochs)
        self.record = {
            name: np.zeros((n_epochs, n_rows), np.float32) for name in ("doubts", "losses")
        }
        self.record["threshold"] = np.zeros(1)

    def step(self, networks: Sequence[Network], step: TrainingStep) -> None:
        assert self._settings.quantile is not None
        # The loop reports a loss that is not finite, at the end of the epoch.
        losses, percent = np.nan_to_num(networks[0].batch_losses()), int(100 * step.progress)
        threshold = self.record["threshold"]
        threshold += (np.quantile(losses, self._settings.quantile) - threshold) / 2
        driven = self._settings.mentor == "data_driven"
        stage = np.full(len(losses), min(percent, BURN_IN) if driven else percent)
        weights = self._weigh(np.column_stack([losses, losses - threshold, stage]))
        self.record["doubts"][step.epoch - 1, step.rows] = 1 - weights
        self.record["losses"][step.epoch - 1, step.rows] = losses
        if driven and percent < BURN_IN - 1:
            weights = np.ones(len(losses))
        n_kept = int((0.5 if percent < BURN_IN - 1 else 0.95) * len(losses))
        weights[step.rng.permutation(len(losses))[n_kept:]] = 0
        networks[0].update(step.rate, weights, decay=float(weights.mean()))
