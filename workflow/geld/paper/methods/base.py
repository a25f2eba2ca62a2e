"""What every method provides."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.files import StrPath, load_arrays
from geld.base.settings import Name, Titled
from geld.core.prepared import Rows
from geld.core.settings import Splits
from geld.learners.base import Learner, TrainingSet
from geld.learners.neural.epochs import EpochLearner

Record = Mapping[str, Array]
"""What training leaves for scoring: the means of the fold models, or a baseline's run."""

NEEDS_EPOCHS = "needs a learner that trains by epochs. Give it one with its key 'learner'."
NEEDS_HIDDEN_LAYERS = "needs a learner with a hidden layer to drop units from. Give it one."


def load_record(path: StrPath, rows: Rows) -> Record:
    """The record in that file, with the rows' `groups` if they have any."""
    record = load_arrays(path)
    return record if rows.groups is None else record | {"groups": rows.groups}


@dataclass(frozen=True)
class Effort:
    """What a training job computes, for a projection of its time."""

    fits: Sequence[EpochLearner]
    passes: int = 0
    """How many times it predicts every sample."""


class Method(Titled):
    learner: Name | None = None
    """A name from `learners`, used in place of the experiment's."""

    published_name: ClassVar[str]
    unhashed = ("title", "learner")

    @property
    def variant(self) -> str:
        """The key of the method's colour in figures."""
        return self.kind

    def title_as(self, name: str) -> str:
        return self.title or (self.published_name if name == self.kind else name)

    def objection(self, learner: Learner) -> str | None:
        """Why it cannot work with this learner, and what to do about that."""
        return None

    @abstractmethod
    def score(self, record: Record, labels: Integers) -> Floats:
        """A score for each sample. Higher is harder."""


class FoldMethod(Splits, Method):
    """A method that reads the means of K x M fold models."""


class Baseline(Method):
    """A method that watches one training run on all rows."""

    scoring_keys: ClassVar[frozenset[str]] = frozenset()
    """The settings that `run` does not read."""

    def run_settings(self, noise_rate: float | None) -> dict[str, Any]:
        """The settings that decide the training run. Baselines that agree in them share one run.

        `noise_rate` is the config's nominal one, for a method that is defined to know it.
        """
        return {key: value for key, value in self.dump().items() if key not in self.scoring_keys}

    def effort(self, learner: EpochLearner) -> Effort:
        return Effort([learner])

    @abstractmethod
    def run(
        self, learner: Learner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        """Trains, and returns the record that `score` reads."""


class EpochBaseline(Baseline):
    """A baseline that steers or watches the shared training loop."""

    def objection(self, learner: Learner) -> str | None:
        return None if isinstance(learner, EpochLearner) else NEEDS_EPOCHS

    def run(
        self, learner: Learner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]:
        assert isinstance(learner, EpochLearner)
        return self.train(learner, train_set, rng)

    @abstractmethod
    def train(
        self, learner: EpochLearner, train_set: TrainingSet, rng: np.random.Generator
    ) -> dict[str, Array]: ...


def varied(learner: EpochLearner, **settings: object) -> EpochLearner:
    """A copy of the learner with these settings, except those that are None."""
    return learner.model_copy(update={k: v for k, v in settings.items() if v is not None})
