"""The target of classification. A label is a position among the classes' names."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.errors import GeldError
from geld.core.measure import Decomposition, Variant, bias_and_variance, floored
from geld.core.target import Target

if TYPE_CHECKING:
    import pandas as pd

_MOST_CONFUSIONS = 20


class Classes(Target):
    """A prediction is the natural logarithm of each class's probability."""

    task = "classification"

    @classmethod
    def numbered(cls, count: int) -> Self:
        return cls(np.arange(count))

    @classmethod
    def parse(cls, cells: "pd.Series[Any]") -> tuple[Self, Array]:
        from geld.core.class_names import find_classes

        names, labels = find_classes(cells)
        return cls(names), labels

    def encode(self, cells: "pd.Series[Any]", whose: str) -> Array:
        from geld.core.class_names import positions_among

        return positions_among(self.names, cells, whose)

    def decode(self, wanted: Array, cells: "pd.Series[Any]", labels: Array) -> "pd.Series[Any]":
        # A class is written as its first row has it, which keeps the type of the user's labels.
        return cells.iloc[np.unique(labels, return_index=True)[1]].iloc[wanted]

    @staticmethod
    def corrected(cells: "pd.Series[Any]", corrections: Mapping[int, str]) -> Integers:
        from geld.base.text import as_text

        first = {name: row for row, name in reversed(list(enumerate(as_text(cells))))}
        rows = np.arange(len(cells))
        rows[list(corrections)] = [first[name] for name in corrections.values()]
        return rows

    def warnings(self, labels: Array) -> list[str]:
        from geld.core.class_names import class_warnings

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

    def summand(self, predictions: Floats) -> Floats:
        return floored(predictions)

    def decompose(self, means: Floats, labels: Array, variant: Variant) -> Decomposition:
        return bias_and_variance(means, labels, variant)

    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        predicted, names = held_out_means.argmax(axis=1), self.names.tolist()
        pairs = (labels * self.width + predicted)[labels != predicted]
        pairs, counts = np.unique(pairs, return_counts=True)
        order = np.argsort(-counts, kind="stable")[:_MOST_CONFUSIONS]
        return {
            "accuracy": float((predicted == labels).mean()),
            "disputed": int((predicted != labels).sum()),
            "classes": names,
            "class_counts": np.bincount(labels).tolist(),
            "confusions": [
                {
                    "label": names[pair // self.width],
                    "predicted": names[pair % self.width],
                    "count": n,
                }
                for pair, n in zip(pairs[order].tolist(), counts[order].tolist(), strict=True)
            ],
        }
