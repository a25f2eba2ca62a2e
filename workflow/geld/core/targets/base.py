"""The target contract: everything that depends on what a label is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.core.measure import Decomposition, Variant

if TYPE_CHECKING:
    import pandas as pd  # Fold jobs have no use for it.


@dataclass(frozen=True)
class Reading:
    """What a target makes of the columns that hold the labels."""

    cells: "pd.Series[Any]"
    """One for each sample, as the scores show it. A blank one is no label."""
    warnings: list[str] = field(default_factory=list)
    detail: Any = None
    """What only this target's `parse` needs to know besides."""


@dataclass(frozen=True)
class Written:
    """The labels as a file has them."""

    columns: "pd.DataFrame"
    """As `Target.read` got them, but with the cells of the file's own types."""
    labels: "pd.Series[Any]"
    """What it made of them, for each sample."""
    missing: Sequence[str] = ()
    names: dict[str, str] | None = None


Cells = dict[Hashable, dict[int, Any]]
"""Python's values, by column and by position in it."""


@dataclass(frozen=True)
class Target(ABC):
    """One kind of label. `cells` are labels as a user wrote them, and `labels` their encoding."""

    names: Array
    """One for each number that a model predicts of a row."""

    task: ClassVar[str]
    noun: ClassVar[str] = "class"
    """What each of `classes` is called."""
    exclusive: ClassVar[bool] = False
    """Whether a label is exactly one of them."""
    several_columns: ClassVar[bool] = False
    """Whether a file may have a label in more than one column."""
    several_lines: ClassVar[bool] = False
    """Whether a file may have it in a line for each annotator."""
    judges_batches: ClassVar[bool] = True
    """Whether a reference's models can judge new rows."""
    precision: ClassVar[type[np.floating[Any]]] = np.float32
    """Of a prediction."""
    defaults: ClassVar[Mapping[str, float]] = {}
    """For the columns that a predictions file may lack."""

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def classes(self) -> list[str]:
        """The names that a label may use."""
        return list(self.names.tolist())

    @property
    def n_summands(self) -> int:
        return self.width

    @property
    def is_coarse(self) -> bool:
        """Whether its predictions are stored with few digits, but for the given label's."""
        return False

    @property
    def weights(self) -> Floats | None:
        """How much a model should learn from each of the rows that were parsed, if not alike."""
        return None

    def state(self) -> dict[str, Array]:
        """What `restored` needs besides the names."""
        return {}

    @classmethod
    def restored(cls, names: Array, state: Mapping[str, Array]) -> Self:
        return cls(names)

    @staticmethod
    @abstractmethod
    def read(
        columns: "pd.DataFrame", missing: Sequence[str], names: dict[str, str] | None
    ) -> Reading:
        """`missing` are values that mean no label, and `names` what a file's numbers stand for.

        With `several_lines`, the index may be (sample, annotator). It refuses another task's.
        """

    @classmethod
    @abstractmethod
    def parse(cls, reading: Reading, usable: Mask) -> tuple[Self, Array]:
        """The target that the usable samples make up, and their labels."""

    @abstractmethod
    def encode(self, cells: "pd.Series[Any]", whose: str) -> Array:
        """The labels of further cells, or of their text. `whose` names their rows in an error."""

    @abstractmethod
    def decode(self, wanted: Array, cells: "pd.Series[Any]", labels: Array) -> "pd.Series[Any]":
        """The `wanted` labels, written as `cells` write `labels`."""

    @staticmethod
    @abstractmethod
    def corrected(written: Written, corrections: Mapping[int, str]) -> Cells:
        """The cells that give these samples these labels. They may make up a new column."""

    @staticmethod
    def votes_in(reading: Reading) -> "pd.DataFrame | None":
        """The `row`, `annotator` and `vote` of each vote, if the labels rest on any."""
        return None

    @staticmethod
    @abstractmethod
    def names_in(text: str) -> list[str]:
        """The classes or tags that the text of a label names."""

    @staticmethod
    @abstractmethod
    def spelt(text: str, resolve: Callable[[str], str]) -> str:
        """A label that someone typed, as the scores would write it.

        `resolve` gives the class or tag that a name stands for, or raises a `GeldError`.
        """

    @abstractmethod
    def warnings(self, labels: Array) -> list[str]:
        """What is odd about the labels, without being wrong."""

    @abstractmethod
    def coded(self, labels: Array) -> tuple[Integers, Array]:
        """A number that equal labels share, and the label that each number stands for."""

    @abstractmethod
    def strata(self, labels: Array) -> Integers:
        """A number for each row. The rows of each number are spread evenly over the folds."""

    @abstractmethod
    def vectors(self, labels: Array) -> Floats:
        """(N, D): what a model is trained to predict."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The headings of a prediction in a predictions file."""

    @abstractmethod
    def check_predictions(self, predictions: Floats) -> None:
        """Refuses numbers that no model of this target can have given."""

    def from_probabilities(self, probabilities: Floats) -> Floats:
        """The predictions that these are, with a column for each of `classes`."""
        raise GeldError(f"--task {self.task} takes no probabilities. Give --predictions.")

    def widened(self, names: list[str], labels: Array) -> tuple[Self, Array]:
        """With further names that no row has, and the labels under it."""
        raise GeldError(f"the probabilities have a column {names[0]!r}, which no label names.")

    @abstractmethod
    def summand(self, predictions: Floats) -> Floats:
        """A new array of what the ensemble averages over its models."""

    @abstractmethod
    def decompose(self, means: Floats, labels: Array, variant: Variant) -> Decomposition:
        """Bias and variance, from the mean of the summands."""

    def losses(self, means: Floats, labels: Array) -> Floats:
        """Of the ensemble on each row, in a unit that no wild label dominates."""
        return self.decompose(means, labels, "kl").bias

    def tamed(self, geld: Floats) -> Floats:
        """Those values, as their mean stands for the difficulty of the whole data set."""
        return geld

    @abstractmethod
    def guessing_loss(self, labels: Array) -> float:
        """The mean of those losses for a guess that knows only how common each label is."""

    @abstractmethod
    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        """For the summary: the labels, and where the models that held them out disagree.

        `labels` says in words what they are.
        """
