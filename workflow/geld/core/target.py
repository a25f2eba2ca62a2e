"""The target contract: everything that depends on what a label is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from geld.base.arrays import Array, Floats, Integers
from geld.core.measure import Decomposition, Variant

if TYPE_CHECKING:
    import pandas as pd  # Fold jobs have no use for it.


@dataclass(frozen=True)
class Target(ABC):
    """One kind of label. `cells` are labels as a user wrote them, and `labels` their encoding."""

    names: Array
    """One for each number that a model predicts of a row."""

    task: ClassVar[str]

    @property
    def width(self) -> int:
        return len(self.names)

    @classmethod
    @abstractmethod
    def parse(cls, cells: "pd.Series[Any]") -> tuple[Self, Array]:
        """The target that these cells make up, and their labels. It refuses another task's."""

    @abstractmethod
    def encode(self, cells: "pd.Series[Any]", whose: str) -> Array:
        """The labels of further cells. `whose` names their rows in an error."""

    @abstractmethod
    def decode(self, wanted: Array, cells: "pd.Series[Any]", labels: Array) -> "pd.Series[Any]":
        """The `wanted` labels, written as `cells` write `labels`."""

    @staticmethod
    @abstractmethod
    def corrected(cells: "pd.Series[Any]", corrections: Mapping[int, str]) -> Integers:
        """For each row, a row whose cell says what this one should say after the corrections."""

    @abstractmethod
    def warnings(self, labels: Array) -> list[str]:
        """What is odd about the labels, without being wrong."""

    @abstractmethod
    def strata(self, labels: Array) -> Integers:
        """A number for each row. The rows of each number are spread evenly over the folds."""

    @abstractmethod
    def vectors(self, labels: Array) -> Floats:
        """(N, width): what a model is trained to predict."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The headings of a prediction in a predictions file."""

    @abstractmethod
    def check_predictions(self, predictions: Floats) -> None:
        """Refuses numbers that no model of this target can have given."""

    @abstractmethod
    def summand(self, predictions: Floats) -> Floats:
        """A new array of what the ensemble averages over its models."""

    @abstractmethod
    def decompose(self, means: Floats, labels: Array, variant: Variant) -> Decomposition:
        """Bias and variance, from the mean of the summands."""

    @abstractmethod
    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        """For the summary: the labels, and where the models that held them out disagree."""
