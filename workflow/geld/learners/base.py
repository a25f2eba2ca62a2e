"""The learner contract."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.seeds import Seeds
from geld.base.settings import Component, Device
from geld.core.folds import assign_folds
from geld.core.prepared import Examples
from geld.core.targets.base import Target
from geld.learners.checkpoints import Checkpoints


@dataclass(frozen=True)
class TrainingSet:
    """One fit. Arrays cover the whole data set, and `rows` says which part may be learnt from."""

    data: Examples
    rows: Integers
    target: Target
    validation: Examples | None = None
    """Selects the epoch. If it is absent or empty, a part of `rows` is set aside for that."""
    groups: Integers | None = None
    sample_weights: Floats | None = None
    """Only their ratios matter."""
    initial_weights: Mapping[str, Array] | None = None
    """The `weights()` of an earlier network of the same shape."""
    shared: Mapping[str, Array] = field(default_factory=dict)
    """What the learner's `precompute` made of the data."""
    device: Device = "cpu"
    threads: int = 1
    checkpoints: Checkpoints | None = None

    @property
    def n_classes(self) -> int:
        return self.target.width

    def targets(self, rows: Integers) -> Floats:
        """What a cross-entropy loss pulls these rows towards."""
        return self.target.vectors(self.data.labels[rows])

    def parts(self, count: int, rng: np.random.Generator) -> Integers:
        """A stratified part, from 0, for each of `rows`. A group stays in one."""
        groups = None if self.groups is None else self.groups[self.rows]
        return assign_folds(self.target.strata(self.data.labels[self.rows]), count, rng, groups)


class Model(Protocol):
    """Plain data without closures, or a `Network`, so that `geld.learners.storage` can store it."""

    def predict(self, features: Array) -> Floats:
        """(N, C) log-probabilities of any rows, over all classes, seen in training or not.

        For another target, what that calls a prediction.
        """


class Learner(Component):
    precomputes: ClassVar[bool] = False
    """Whether `precompute` returns anything, and so needs a job."""
    thread_safe: ClassVar[bool] = False
    """Whether fits can run side by side: they have no threads or random state of their own."""

    def precompute(self, features: Array, rng: np.random.Generator) -> dict[str, Array]:
        """What all fits on these features share. It sees no label.

        An array named `features` takes the place of the features in every fit and prediction,
        and `transform` must then do the same to outside rows.
        """
        return {}

    def precompute_table(
        self, features: Array, terms: Any, embedded: tuple[int, ...], seeds: Seeds
    ) -> dict[str, Array]:
        """`precompute`, for a learner that makes something of those fields of `Examples`."""
        return self.precompute(features, seeds.generator("shared"))

    def transform(self, features: Array, shared: Mapping[str, Array], terms: Any = None) -> Array:
        """Rows from outside the data, such as a validation set's, as fits and models take them."""
        return features

    def candidates(self) -> Sequence["Learner"]:
        """The learners among which a search is to choose one in its place, if any."""
        return []

    @abstractmethod
    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        """A model that depends on `rng`, and on no row of the data outside `train_set.rows`."""
