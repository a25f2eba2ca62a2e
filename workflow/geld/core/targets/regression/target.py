"""The target of regression. A label is a number."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.core.measure import Decomposition, Variant
from geld.core.targets.base import Cells, Reading, Target, Written
from geld.core.targets.regression.scale import Scale

if TYPE_CHECKING:
    import pandas as pd

_STRATA = 10
_PLACEHOLDERS = (-9999, -999, -99, 999, 9999, 99999)


@dataclass(frozen=True)
class RegressionTarget(Target):
    """A prediction is a value, and the usual distance of labels from it."""

    scale: Scale

    task = "regression"
    precision = np.float64
    defaults: ClassVar[Mapping[str, float]] = {"spread": 1.0}

    @property
    def classes(self) -> list[str]:
        return []

    @property
    def n_summands(self) -> int:
        return 3

    def state(self) -> dict[str, Array]:
        return {"scale": np.array(astuple(self.scale))}

    @classmethod
    def restored(cls, names: Array, state: Mapping[str, Array]) -> Self:
        return cls(names, Scale(*state["scale"].tolist()))

    @staticmethod
    def read(
        columns: "pd.DataFrame", missing: Sequence[str], names: dict[str, str] | None
    ) -> Reading:
        from geld.core.targets.regression.cells import read_number_labels

        if names is not None:
            raise GeldError("the file says that its labels are classes. Leave --task out.")
        return Reading(*read_number_labels(columns, missing))

    @classmethod
    def parse(cls, reading: Reading, usable: Mask) -> tuple[Self, Array]:
        from geld.core.targets.regression.cells import as_doubles

        labels = as_doubles(reading.cells[usable])
        if len(values := np.unique(labels)) < 3:
            raise GeldError(
                f"the labels are all {' or '.join(f'{each:g}' for each in values)}, which leaves "
                "nothing to measure. For two classes, give --task classification."
            )
        return cls(np.array(["value", "spread"], dtype=object), Scale.of(labels)), labels

    def encode(self, cells: "pd.Series[Any]", whose: str) -> Array:
        from geld.core.targets.regression.cells import as_doubles

        return as_doubles(cells, whose)

    def decode(self, wanted: Array, cells: "pd.Series[Any]", labels: Array) -> "pd.Series[Any]":
        import pandas as pd

        return pd.Series(wanted, dtype="float32" if cells.dtype == "float32" else float)

    @staticmethod
    def corrected(written: Written, corrections: Mapping[int, str]) -> Cells:
        from geld.core.targets.regression.edits import number_edits

        return number_edits(written, corrections)

    @staticmethod
    def names_in(text: str) -> list[str]:
        return []

    @staticmethod
    def spelt(text: str, resolve: Callable[[str], str]) -> str:
        from geld.core.targets.regression.cells import typed_number

        return typed_number(text)

    def warnings(self, labels: Array) -> list[str]:
        found = [each for each in _PLACEHOLDERS if np.count_nonzero(labels == each) >= 3]
        return [
            f"{np.count_nonzero(labels == each):,} rows have the label {each}, which was taken for "
            f"a number. If it means no label, give --missing-label={each}."
            for each in found
            if abs(self.scale.apply(np.array(each))) > 3
        ]

    def coded(self, labels: Array) -> tuple[Integers, Array]:
        values, codes = np.unique(labels, return_inverse=True)
        return codes, values

    def strata(self, labels: Array) -> Integers:
        limits = np.unique(np.quantile(labels, np.arange(1, _STRATA) / _STRATA))
        return np.unique(np.searchsorted(limits, labels), return_inverse=True)[1]

    def vectors(self, labels: Array) -> Floats:
        return np.clip(self.scale.apply(labels), -3, 3)[:, None]

    @property
    def columns(self) -> list[str]:
        return list(self.names)

    def check_predictions(self, predictions: Floats) -> None:
        sound = np.isfinite(predictions).all(axis=1) & (predictions[:, 1] > 0)
        if not sound.all():
            raise GeldError(f"row {sound.argmin()} needs a finite value, and a spread above zero.")

    def summand(self, predictions: Floats) -> Floats:
        # Measured from the middle, a large common part cannot drown the variance.
        values = predictions[:, 0].astype(np.float64) - self.scale.centre
        return np.column_stack([values, np.square(values), np.log(predictions[:, 1])])

    def expected(self, means: Floats) -> tuple[Floats, Floats]:
        """The models' mean value, and their spread."""
        return means[:, 0] + self.scale.centre, np.exp(means[:, 2])

    def decompose(self, means: Floats, labels: Array, variant: Variant) -> Decomposition:
        """The squared error has one decomposition, so `variant` changes nothing."""
        bias = np.square(labels - self.scale.centre - means[:, 0])
        return Decomposition(bias, np.maximum(means[:, 1] - np.square(means[:, 0]), 0))

    def losses(self, means: Floats, labels: Array) -> Floats:
        return np.square(self.scale.apply(labels) - self.scale.apply(self.expected(means)[0]))

    def tamed(self, geld: Floats) -> Floats:
        """Caps the scores, since one extreme label would make all other rows look easy."""
        return np.minimum(geld, np.quantile(geld, 0.9))

    def guessing_loss(self, labels: Array) -> float:
        return float(np.square(self.vectors(labels)).mean())

    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        errors = np.abs(self.expected(held_out_means)[0] - labels)
        return {"labels": "with a number each", "typical_error": float(np.median(errors))}
