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
    """The input of one fit. Arrays cover all the data, and `rows` is the part to learn from."""

    data: Examples
    rows: Integers
    target: Target
    validation: Examples | None = None
    """The rows that select the epoch. If there are none, a part of `rows` is set aside."""
    groups: Integers | None = None
    sample_weights: Floats | None = None
    """A weight for each row of the data. Only the ratios of the weights matter."""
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

    @property
    def n_groups(self) -> int:
        """The number of groups among `rows`, in which a row without a group counts as one."""
        return len(self.rows if self.groups is None else np.unique(self.groups[self.rows]))

    def weights_of(self, rows: Integers) -> Floats:
        return np.ones(len(rows)) if self.sample_weights is None else self.sample_weights[rows]

    def targets(self, rows: Integers) -> Floats:
        """The labels of these rows as vectors, which for classes are one-hot."""
        return self.target.vectors(self.data.labels[rows])

    def parts(self, count: int, rng: np.random.Generator) -> Integers:
        """Assigns each of `rows` to one of `count` stratified parts, and keeps groups together."""
        groups = None if self.groups is None else self.groups[self.rows]
        return assign_folds(self.target.strata(self.data.labels[self.rows]), count, rng, groups)


class Model(Protocol):
    """A fitted model. To be stored, it must be a `Network` or plain data without closures."""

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
        """Computes the arrays that all fits on these features share. It sees no label.

        An array named `features` takes the place of the features in every fit and prediction,
        and `transform` must then do the same to outside rows.
        """
        return {}

    def precompute_table(
        self, features: Array, terms: Any, embedded: tuple[int, ...], seeds: Seeds
    ) -> dict[str, Array]:
        """Like `precompute`, for a learner that also uses `Examples.terms` and `.embedded`."""
        return self.precompute(features, seeds.generator("shared"))

    def transform(self, features: Array, shared: Mapping[str, Array], terms: Any = None) -> Array:
        """Turns new rows, such as a validation set, into the form that fits and models take."""
        return features

    def candidates(self) -> Sequence["Learner"]:
        """The settings among which cross-validation is to choose, or none if there is no search."""
        return []

    @abstractmethod
    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        """Fits a model that depends only on `rng` and on the rows in `train_set.rows`."""
