"""The target of multilabel data. A label is a row of marks, one for each tag."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.base.files import natural_order
from geld.core.measure import PROBABILITY_FLOOR, Decomposition, Variant, bias_and_variance
from geld.core.targets.base import Cells, Reading, Target, Written

if TYPE_CHECKING:
    import pandas as pd

_MOST_LOGIT = -np.log(PROBABILITY_FLOOR)


class MultilabelTarget(Target):
    """A prediction is the log-odds of each tag. A cell is a list of tags."""

    task = "multilabel"
    noun = "tag"
    several_columns = True

    @property
    def n_summands(self) -> int:
        return 2 * self.width

    @staticmethod
    def read(
        columns: "pd.DataFrame", missing: Sequence[str], names: dict[str, str] | None
    ) -> Reading:
        from geld.core.targets.multilabel.cells import read_tags

        return Reading(*read_tags(columns, missing, names))

    @classmethod
    def parse(cls, reading: Reading, usable: Mask) -> tuple[Self, Array]:
        from geld.base.limits import MOST_TAG_CELLS, MOST_TAGS, check_size
        from geld.core.targets.multilabel.cells import tags_in

        cells = reading.cells[usable]
        names = sorted(tags_in(cells), key=natural_order)
        check_size(len(names), MOST_TAGS, "different tags")
        check_size(len(names) * len(cells), MOST_TAG_CELLS, "rows times tags")
        target = cls(np.array(names, dtype=object))
        labels = target.encode(cells, "given")
        if (labels == labels[0]).all():
            raise GeldError("all rows have the same tags, or none. Check --label.")
        return target, labels

    def encode(self, cells: "pd.Series[Any]", whose: str) -> Array:
        import pandas as pd

        from geld.base.text import as_text
        from geld.core.targets.classification.names import positions_among

        codes, texts = pd.factorize(as_text(cells))
        tags = pd.Series(list(map(self.names_in, texts)), dtype=object).explode().dropna()
        marks = np.zeros((len(texts), self.width), dtype=bool)
        marks[tags.index, positions_among(self.names, tags, whose)] = True
        return marks[codes]

    def decode(self, wanted: Array, cells: "pd.Series[Any]", labels: Array) -> "pd.Series[Any]":
        import pandas as pd

        from geld.core.targets.multilabel.cells import tags_in

        written = tags_in(cells)
        tags = np.array([written.get(name, name) for name in self.names], dtype=object)
        codes, sets = self.coded(wanted)
        lists = [tags[each].tolist() for each in sets]
        return pd.Series([lists[code].copy() for code in codes.tolist()], dtype=object)

    @staticmethod
    def corrected(written: Written, corrections: Mapping[int, str]) -> Cells:
        from geld.core.targets.multilabel.edits import tag_edits

        return tag_edits(written, corrections)

    @staticmethod
    def names_in(text: str) -> list[str]:
        from geld.core.targets.multilabel.cells import split_tags

        return split_tags(text, ";")

    @staticmethod
    def spelt(text: str, resolve: Callable[[str], str]) -> str:
        from geld.base.text import tags_text
        from geld.core.targets.multilabel.cells import in_order, split_tags

        try:
            tags = list(map(resolve, split_tags(text, ";")))
        except GeldError:
            tags = list(map(resolve, split_tags(text, "[|;,]")))
        return tags_text(in_order(tags))

    def warnings(self, labels: Array) -> list[str]:
        from geld.core.targets.classification.names import alike_warnings

        found = alike_warnings(self.names.tolist(), "tags")
        if (labels.sum(axis=1) == 1).all():
            found.append("Every row has just one tag. If no row can have two, leave --task out.")
        return found

    def coded(self, labels: Array) -> tuple[Integers, Array]:
        packed = np.ascontiguousarray(np.packbits(labels, axis=1))
        rows = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, codes = np.unique(rows, return_index=True, return_inverse=True)
        return codes, labels[first]

    def strata(self, labels: Array) -> Integers:
        """Each row's stratum is its rarest tag, which a fold could most easily lack."""
        by_rarity = labels[:, np.argsort(labels.sum(axis=0), kind="stable")]
        rarest = np.where(by_rarity.any(axis=1), by_rarity.argmax(axis=1), -1)
        return np.unique(rarest, return_inverse=True)[1]

    def vectors(self, labels: Array) -> Floats:
        return labels.astype(np.float32)

    @property
    def columns(self) -> list[str]:
        return [f"logit_{name}" for name in self.names.tolist()]

    def check_predictions(self, predictions: Floats) -> None:
        if len(rows := np.flatnonzero(np.isnan(predictions).any(axis=1))):
            raise GeldError(f"row {rows[0]} lacks the log-odds of a tag.")

    def from_probabilities(self, probabilities: Floats) -> Floats:
        if len(rows := np.flatnonzero(~((probabilities >= 0) & (probabilities <= 1)).all(axis=1))):
            raise GeldError(f"row {rows[0]} has a value outside 0 to 1. Apply a sigmoid to logits.")
        probabilities = probabilities.astype(np.float64, copy=False)
        logits: Floats = np.log((probabilities + 1e-12) / (1 - probabilities + 1e-12))
        return logits

    def summand(self, predictions: Floats) -> Floats:
        """The log-probabilities that each tag is absent, and then that each is present."""
        logits = np.clip(predictions, -_MOST_LOGIT, _MOST_LOGIT, dtype=np.float64)
        absent = -np.logaddexp(0, logits)
        return np.hstack([absent, absent + logits])

    def logits(self, means: Floats) -> Floats:
        return means[:, self.width :] - means[:, : self.width]

    def decompose(self, means: Floats, labels: Array, variant: Variant) -> Decomposition:
        """Each tag is a choice between two classes, and a row's measure is their sum."""
        bias, variance = np.zeros((2, len(labels)))
        for tag in range(self.width):
            own = bias_and_variance(means[:, tag :: self.width], labels[:, tag] * 1, variant)
            bias += own.bias
            variance += own.variance
        return Decomposition(bias, variance)

    def guessing_loss(self, labels: Array) -> float:
        shares = (np.array([labels.sum(axis=0), (~labels).sum(axis=0)]) + 0.5) / (len(labels) + 1)
        return float(-(shares * np.log(shares)).sum())

    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        return {
            "labels": f"with {self.width:,} tags",
            "tag_accuracy": float(((self.logits(held_out_means) > 0) == labels).mean()),
            "class_counts": labels.sum(axis=0).tolist(),
        }
