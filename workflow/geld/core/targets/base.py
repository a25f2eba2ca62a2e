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
    """Each sample's label, as the scores show it. A blank cell means no label."""
    warnings: list[str] = field(default_factory=list)
    detail: Any = None
    """Anything else that the same target's `parse` needs, such as the single votes."""


@dataclass(frozen=True)
class Written:
    """The labels as a file has them."""

    columns: "pd.DataFrame"
    """The columns that `Target.read` got, but with cells of the file's own types."""
    labels: "pd.Series[Any]"
    """The label that `Target.read` found for each sample."""
    missing: Sequence[str] = ()
    names: dict[str, str] | None = None


Cells = dict[Hashable, dict[int, Any]]
"""New values for some cells of a file, by column and then by position in it."""


@dataclass(frozen=True)
class Target(ABC):
    """One kind of label. `cells` are labels as a user wrote them, and `labels` their encoding."""

    names: Array
    """The name of each number that a model predicts for a row, such as the classes' names."""

    task: ClassVar[str]
    noun: ClassVar[str] = "class"
    """What each of `classes` is called."""
    exclusive: ClassVar[bool] = False
    """Whether a label is exactly one of `classes`."""
    several_columns: ClassVar[bool] = False
    """Whether a file may have a label in more than one column."""
    several_lines: ClassVar[bool] = False
    """Whether a file may spread a label over several lines, one for each annotator."""
    judges_batches: ClassVar[bool] = True
    """Whether a reference's models can judge new rows."""
    precision: ClassVar[type[np.floating[Any]]] = np.float32
    """The floating-point type in which predictions are stored."""
    defaults: ClassVar[Mapping[str, float]] = {}
    """The value of each column that a predictions file may leave out."""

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
        """Whether predictions are stored with few digits, except that of the given label."""
        return False

    @property
    def weights(self) -> Floats | None:
        """The sample weight of each parsed row in training, or None if all count alike."""
        return None

    def state(self) -> dict[str, Array]:
        """The arrays besides the names from which `restored` rebuilds this target."""
        return {}

    @classmethod
    def restored(cls, names: Array, state: Mapping[str, Array]) -> Self:
        return cls(names)

    @staticmethod
    @abstractmethod
    def read(
        columns: "pd.DataFrame", missing: Sequence[str], names: dict[str, str] | None
    ) -> Reading:
        """Reads a label for each sample from the columns that hold the labels.

        `missing` has the values that mean no label, and `names` what a file's numbers stand for.

        With `several_lines`, the index may be (sample, annotator). It refuses another task's.
        """

    @classmethod
    @abstractmethod
    def parse(cls, reading: Reading, usable: Mask) -> tuple[Self, Array]:
        """The target that the usable samples make up, and their labels."""

    @abstractmethod
    def encode(self, cells: "pd.Series[Any]", whose: str) -> Array:
        """Encodes further cells, or their text, as labels. `whose` names their rows in an error."""

    @abstractmethod
    def decode(self, wanted: Array, cells: "pd.Series[Any]", labels: Array) -> "pd.Series[Any]":
        """Writes the `wanted` labels in the way that the user's `cells` write `labels`."""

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
        """Warnings about labels that are unusual, but can be used."""

    @abstractmethod
    def coded(self, labels: Array) -> tuple[Integers, Array]:
        """A number that equal labels share, and the label that each number stands for."""

    @abstractmethod
    def strata(self, labels: Array) -> Integers:
        """A number for each row. The rows of each number are spread evenly over the folds."""

    @abstractmethod
    def vectors(self, labels: Array) -> Floats:
        """The labels as the (N, D) matrix that a model is trained to predict."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The headings of a prediction in a predictions file."""

    @abstractmethod
    def check_predictions(self, predictions: Floats) -> None:
        """Refuses numbers that no model of this target can have given."""

    def from_probabilities(self, probabilities: Floats) -> Floats:
        """Turns probabilities, with a column for each of `classes`, into predictions."""
        raise GeldError(f"--task {self.task} takes no probabilities. Give --predictions.")

    def widened(self, names: list[str], labels: Array) -> tuple[Self, Array]:
        """Adds names that no row has. Returns the new target, and the labels encoded for it."""
        raise GeldError(f"the probabilities have a column {names[0]!r}, which no label names.")

    @abstractmethod
    def summand(self, predictions: Floats) -> Floats:
        """Turns one model's predictions into a new array, which the ensemble averages."""

    @abstractmethod
    def decompose(self, means: Floats, labels: Array, variant: Variant) -> Decomposition:
        """Bias and variance, from the mean of the summands."""

    def losses(self, means: Floats, labels: Array) -> Floats:
        """The ensemble's loss on each row, in a unit that no extreme label dominates."""
        return self.decompose(means, labels, "kl").bias

    def tamed(self, geld: Floats) -> Floats:
        """Caps the scores where a few could dominate their mean, which sets the bands' limits."""
        return geld

    @abstractmethod
    def guessing_loss(self, labels: Array) -> float:
        """The mean of `losses` for a guess that knows only how common each label is."""

    @abstractmethod
    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        """The summary's entries on the labels, and on where held-out models disagree with them.

        `labels` says in words what they are.
        """
