"""The variance of gradients (Agarwal et al. 2022)."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.core.prepared import Examples
from geld.learners.base import Learner, TrainingSet
from geld.learners.neural.epochs import EpochLearner
from geld.learners.neural.network import Callback, Network
from geld.paper.methods.base import Effort, EpochBaseline, Record, varied


class Vog(EpochBaseline):
    """How much the gradient by each sample's input varies between epochs."""

    kind: Literal["vog"] = "vog"
    reading: Literal["original", "norms", "elements"] = "original"
    """`original`: the mean over pixels of the deviation of the label's logit's gradient. `norms`,
    as the GELD paper words it: the variance of the norm of the loss's gradient. `elements`: the
    original, with the gradient of the loss, element by element."""
    snapshots: Annotated[int, Field(ge=2)] = 3
    """How many epochs are compared."""
    stage: Literal["early", "late", "spread"] = "late"
    """Whether the compared epochs are the first, the last, or evenly spread."""
    normalise: bool = True
    """Standardise the scores within each class. That hides whether a whole class is hard."""

    published_name = "VoG"
    scoring_keys = frozenset({"normalise"})

    @property
    def variant(self) -> str:
        return self.kind if self.reading == "original" else f"{self.kind}-{self.reading}"

    def objection(self, learner: Learner) -> str | None:
        if isinstance(learner, EpochLearner) and self.snapshots > learner.epochs:
            return f"has more snapshots than the learner's {learner.epochs} epochs. Lower them."
        return super().objection(learner)

    def snapshot_epochs(self, n_epochs: int) -> list[int]:
        first = n_epochs - self.snapshots + 1 if self.stage == "late" else 1
        last = self.snapshots if self.stage == "early" else n_epochs
        return [round(epoch) for epoch in np.linspace(first, last, self.snapshots).tolist()]

    def effort(self, learner: EpochLearner) -> Effort:
        return Effort([varied(learner, select="last")], passes=2 * self.snapshots)

    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        snapshots = Snapshots(self, train_set.data, learner)
        varied(learner, select="last").fit(train_set, rng, snapshots)
        variance = snapshots.record["squares"] / self.snapshots
        raw = variance if self.reading == "norms" else np.sqrt(variance)
        return {"raw": raw.mean(axis=1, dtype=np.float64)}

    def score(self, record: Record, labels: Integers) -> Floats:
        scores = record["raw"].copy()
        if not self.normalise:
            return scores
        for label in np.unique(labels):
            own = scores[labels == label]
            scores[labels == label] = (own - own.mean()) / (own.std() or 1)
        return scores


class Snapshots(Callback):
    """Keeps Welford's running mean and sum of squares, in place of the gradients themselves."""

    def __init__(self, settings: Vog, data: Examples, learner: EpochLearner) -> None:
        super().__init__()
        self._settings, self._data, self._batch_size = settings, data, learner.batch_size
        self._epochs = settings.snapshot_epochs(learner.epochs)

    def after_epoch(self, networks: Sequence[Network], order: Integers) -> None:
        if networks[0].epoch not in self._epochs:
            return
        count = self._epochs.index(networks[0].epoch) + 1
        for block in blocks(len(self._data), self._batch_size):
            values = self._values(networks[0], block)
            if not self.record:
                shape = (len(self._data), values.shape[1])
                self.record = {name: np.zeros(shape, np.float32) for name in ("mean", "squares")}
            change = values - self.record["mean"][block]
            self.record["mean"][block] += change / count
            self.record["squares"][block] += change**2 * (1 - 1 / count)

    def _values(self, network: Network, block: slice) -> Floats:
        features, labels = self._data.features[block], self._data.labels[block]
        reading = self._settings.reading
        gradients = network.input_gradients(
            features, labels, "logit" if reading == "original" else "loss"
        )
        if reading == "norms":
            norms: Floats = np.linalg.norm(gradients.reshape(len(labels), -1), axis=1)
            return norms[:, None]
        return (gradients.mean(axis=3) if gradients.ndim == 4 else gradients).reshape(
            len(labels), -1
        )
