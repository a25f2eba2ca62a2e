"""The settings of fine-tuning, and the steps of one fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import PrivateAttr

from geld.base.arrays import Array
from geld.base.settings import Count, Device, Share
from geld.base.vision.card import Card
from geld.base.vision.packing import Packed
from geld.learners.base import TrainingSet
from geld.learners.neural.epochs import BatchSize, Decay, Rate, set_validation_aside
from geld.learners.neural.network import Callback, Network
from geld.learners.neural.pytorch import ImageLearner

if TYPE_CHECKING:
    from torch.optim import Optimizer

    from geld.learners.neural.architectures import Classifier


@dataclass(frozen=True)
class _Start:
    """The backbone, and the hardware for its one pass over all images."""

    files: Mapping[str, Array] = field(default_factory=dict, compare=False)
    card: Card | None = None
    """The backbone's card tells apart two learners whose settings are equal."""
    device: Device = "cpu"
    threads: int = 1
    vectors: list[Array] = field(default_factory=list, compare=False)
    """The vectors from that pass, once it has been made."""


class _FromTheStart(Callback):
    """Tuning has to beat the frozen backbone, whose head is fitted already."""

    first_selectable = 0


class FineTune(ImageLearner):
    """Goes on training the `backbone` of `score` with AdamW, from a fitted linear head."""

    kind: Literal["fine_tune"] = "fine_tune"
    blocks: Count | Literal["all"] = 2
    """How many of its last blocks learn. `all` tunes the first layers too."""
    epochs: Count = 3
    batch_size: BatchSize = 32
    learning_rate: Rate = 2e-5
    layer_decay: Share = 0.8
    """Each block learns at this share of the next one's rate."""
    weight_decay: Decay = 0.05
    """AdamW's weight decay, on all parameters that learn."""
    select: Literal["accuracy", "loss", "last"] = "loss"
    augment: bool = False
    """Shift each image by up to 4 pixels, and mirror half of them. The frozen blocks then run in
    every epoch of every fold, and not just once."""

    precomputes = True
    _start: _Start = PrivateAttr(_Start())

    def starting_from(self, backbone: Packed, device: Device, threads: int) -> Self:
        """A copy of the learner that has its backbone, and can therefore `precompute`."""
        return self._with(_Start(backbone.files, backbone.card, device, threads))

    def precompute(self, features: Array, rng: np.random.Generator) -> dict[str, Array]:
        from geld.learners.fine_tune.network import Tuned, frozen_pass

        start = self._start
        module = Tuned(start.files, self.blocks, n_classes=1)
        found = frozen_pass(module, features, start.device, start.threads, keep=not self.augment)
        start.vectors[:] = [found["vectors"]]
        return {**start.files, **found}

    def vectors(self, features: Array) -> Array:
        """The untuned backbone's vectors of the images that the learner precomputes on."""
        if not self._start.vectors:
            self.precompute(features, np.random.default_rng(0))
        return self._start.vectors[0]

    def fit(
        self, train_set: TrainingSet, rng: np.random.Generator, callback: Callback | None = None
    ) -> Network:
        from geld.learners.fine_tune.head import fitted_head

        # The head must not have learnt the rows that choose the epoch.
        split = set_validation_aside(train_set, rng)
        head = fitted_head(split, np.setdiff1d(train_set.rows, split.rows))
        train_set = replace(train_set if self.select == "last" else split, initial_weights=head)
        return super().fit(train_set, rng, callback or _FromTheStart())

    def network(self, train_set: TrainingSet, rng: np.random.Generator) -> Network:
        return ImageLearner.network(self._with(_Start(train_set.shared)), train_set, rng)

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.fine_tune.network import Tuned

        return Tuned(self._start.files, self.blocks, n_classes)

    def rate(self, epoch: int, progress: float = 0) -> float:
        return self.learning_rate * float(np.interp(progress, (0, 0.1, 1), (0.05, 1, 0)))

    def optimiser(self, module: "Classifier", *, fused: bool) -> "Optimizer":
        from torch.optim import AdamW

        from geld.learners.fine_tune.network import Tuned

        assert isinstance(module, Tuned)
        groups = [
            {"params": parameters, "boost": self.layer_decay**depth}
            for depth, parameters in module.learnt_by_depth().items()
        ]
        return AdamW(groups, betas=(self.momentum, 0.999), fused=fused)

    def _with(self, start: _Start) -> Self:
        learner = self.model_copy()
        learner._start = start
        return learner
