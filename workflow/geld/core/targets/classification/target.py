"""The target of classification. A label is a position among the classes' names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask, blocks, small_blocks
from geld.base.errors import GeldError
from geld.base.files import natural_order
from geld.base.hardware.threads import for_each
from geld.core.measure import (
    Decomposition,
    Variant,
    bias_and_variance,
    check_distributions,
    floored,
    log_of,
)
from geld.core.targets.base import Cells, Reading, Target, Written

if TYPE_CHECKING:
    import pandas as pd

_MOST_CONFUSIONS = 20
_MANY_CLASSES = 256


class ClassificationTarget(Target):
    """A prediction is the natural logarithm of each class's probability."""

    task = "classification"
    exclusive = True

    @property
    def is_coarse(self) -> bool:
        # The labels of votes are no better than the other classes, and need as many digits.
        return self.width >= _MANY_CLASSES and self.weights is None

    @classmethod
    def numbered(cls, count: int) -> Self:
        return cls(np.arange(count))

    @staticmethod
    def read(
        columns: "pd.DataFrame", missing: Sequence[str], names: dict[str, str] | None
    ) -> Reading:
        from geld.core.targets.classification.cells import from_one_hot, tidy_labels

        cells = columns.iloc[:, 0] if columns.shape[1] == 1 else from_one_hot(columns)
        return Reading(*tidy_labels(cells, missing, names))

    @classmethod
    def parse(cls, reading: Reading, usable: Mask) -> tuple[Self, Array]:
        from geld.core.targets.classification.names import find_classes

        names, labels = find_classes(reading.cells[usable])
        return cls(names), labels

    def encode(self, cells: "pd.Series[Any]", whose: str) -> Array:
        from geld.core.targets.classification.names import positions_among

        return positions_among(self.names, cells, whose)

    def decode(self, wanted: Array, cells: "pd.Series[Any]", labels: Array) -> "pd.Series[Any]":
        import pandas as pd

        # A class is written as its first row has it, which keeps the type of the user's labels.
        first = np.full(self.width, len(labels))
        np.minimum.at(first, labels, np.arange(len(labels)))
        if (first < len(labels)).all():
            written = cells.iloc[first]
        else:  # Votes and probabilities can name a class that no row has.
            names = pd.Series(self.names, dtype=str)
            numbers = pd.to_numeric(names, errors="coerce")
            is_numeric = cells.dtype.kind in "iuf" and numbers.notna().all()
            written = numbers.convert_dtypes() if is_numeric else names
            written = names == "True" if cells.dtype.kind == "b" else written
        return written.iloc[wanted]

    @staticmethod
    def corrected(written: Written, corrections: Mapping[int, str]) -> Cells:
        from geld.core.targets.classification.edits import class_edits

        return class_edits(written, corrections)

    @staticmethod
    def names_in(text: str) -> list[str]:
        return [text]

    @staticmethod
    def spelt(text: str, resolve: Callable[[str], str]) -> str:
        return resolve(text)

    def coded(self, labels: Array) -> tuple[Integers, Array]:
        return labels, np.arange(self.width)

    def warnings(self, labels: Array) -> list[str]:
        from geld.core.targets.classification.names import class_warnings

        return class_warnings(self.names, labels)

    def strata(self, labels: Array) -> Integers:
        return labels

    def vectors(self, labels: Array) -> Floats:
        return np.equal.outer(labels, np.arange(self.width)).astype(np.float32)

    @property
    def columns(self) -> list[str]:
        return [f"log_p_{name}" for name in self.names.tolist()]

    def check_predictions(self, predictions: Floats) -> None:
        with np.errstate(over="ignore"):
            sums = [
                np.exp(predictions[block]).sum(axis=1, dtype=np.float64)
                for block in blocks(len(predictions), max(2**16 // self.width, 512))
            ]
        if len(rows := np.flatnonzero(~(np.abs(np.concatenate(sums) - 1) < 1e-2))):
            raise GeldError(
                f"row {rows[0]} does not hold natural logarithms of probabilities that sum to one."
            )

    def from_probabilities(self, probabilities: Floats) -> Floats:
        logs = np.empty(probabilities.shape, np.float32 if self.is_coarse else np.float64)

        def fill(block: slice) -> None:
            check_distributions(probabilities[block], first=block.start)
            logs[block] = log_of(probabilities[block])

        for_each(fill, small_blocks(logs.shape))
        return logs

    def widened(self, names: list[str], labels: Array) -> tuple[Self, Array]:
        whole = sorted([*self.classes, *names], key=natural_order)
        places = np.array([whole.index(name) for name in self.classes])
        return replace(self, names=np.array(whole, dtype=object)), places[labels]

    def summand(self, predictions: Floats) -> Floats:
        return floored(predictions)

    def decompose(self, means: Floats, labels: Array, variant: Variant) -> Decomposition:
        return bias_and_variance(means, labels, variant)

    def guessing_loss(self, labels: Array) -> float:
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return float(-shares @ np.log(shares))

    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        predicted, names = held_out_means.argmax(axis=1), self.names.tolist()
        disputed = np.flatnonzero(labels != predicted)
        pairs = labels[disputed] * self.width + predicted[disputed]
        pairs, counts = np.unique(pairs, return_counts=True)
        order = np.argsort(-counts, kind="stable")[:_MOST_CONFUSIONS]
        return {
            "labels": f"in {self.width:,} classes",
            "accuracy": float((predicted == labels).mean()),
            "disputed": len(disputed),
            "class_counts": np.bincount(labels, minlength=self.width).tolist(),
            "confusions": [
                {
                    "label": names[pair // self.width],
                    "predicted": names[pair % self.width],
                    "count": n,
                }
                for pair, n in zip(pairs[order].tolist(), counts[order].tolist(), strict=True)
            ],
        }
