"""What every method provides."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from geld.arrays import Array, Floats, Integers
from geld.learners.base import Learner, Task
from geld.settings import Component

Record = Mapping[str, Array]
"""What training leaves for scoring: the means of the fold models, or a baseline's run."""


class Method(Component):
    title: ClassVar[str]
    """Its name in figures and tables."""

    def objection(self, learner: Learner) -> str | None:
        """Why it cannot work with this learner, and what to do about that."""
        return None

    @abstractmethod
    def score(self, record: Record, labels: Integers) -> Floats:
        """A score for each sample. Higher is harder."""


class Baseline(Method):
    """A method that watches one training run on all rows."""

    run_name: ClassVar[str]

    def run_settings(self) -> dict[str, object]:
        """The settings of a baseline with the same run. Those that agree in them share it."""
        return self.dump()

    @abstractmethod
    def run(self, learner: Learner, task: Task, rng: np.random.Generator) -> dict[str, Array]:
        """Trains, and returns the record that `score` reads."""
