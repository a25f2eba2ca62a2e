"""The running sums that stand for any number of models in O(N x C) memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from geld.base.arrays import Floats, Mask, blocks
from geld.base.errors import GeldError
from geld.base.files import StrPath, load_arrays, save_arrays
from geld.base.hardware.threads import for_each
from geld.core.targets.base import Target

_WIDE = 128


@dataclass(frozen=True)
class Means:
    """What the fold models say of each row on average: the means of a target's summands.

    For classes the summands are log-probabilities. Their means are not normalised again, so the
    further a row's probabilities sum below one, the more the models disagree.
    """

    all_models: Floats
    """The mean over all K x M models."""
    out_of_fold: Floats
    """The mean over the models that held the row out."""

    def arrays(self) -> dict[str, Floats]:
        """Both means, under the names that they have in a file."""
        return {"mean_log_probs": self.all_models, "out_of_fold_log_probs": self.out_of_fold}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        return cls(arrays["mean_log_probs"], arrays["out_of_fold_log_probs"])

    def save(self, path: StrPath) -> None:
        save_arrays(path, self.arrays())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls.from_arrays(load_arrays(path))


def check_shape(shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if shape != expected:
        raise GeldError(
            f"holds (samples, classes) = {shape}, not {expected}. Every model must predict every "
            "class for every sample."
        )


class Ensemble:
    """Running sums of the models' predictions: over all, and over those that held a row out."""

    def __init__(self, n_rows: int, target: Target) -> None:
        self._target = target
        self.n_models = 0
        self.times_held_out = np.zeros(n_rows, dtype=np.int64)
        # Column order is that of a predictions file, and the faster one for sums over few classes.
        self._order: Literal["C", "F"] = "F" if target.width < _WIDE else "C"
        self._total = np.zeros((n_rows, target.n_summands), order=self._order)
        self._held_out_total = np.zeros((n_rows, target.n_summands), order=self._order)

    def add(self, predictions: Floats, held_out: Mask | None = None) -> None:
        check_shape(predictions.shape, (len(self._total), self._target.width))
        self.n_models += 1
        if held_out is not None:
            self.times_held_out += held_out

        def add_block(block: slice) -> None:
            # Gathered first, a block is turned round within the cache.
            values = self._target.summand(
                np.asarray(np.array(predictions[block]), order=self._order)
            )
            self._total[block] += values
            if held_out is not None:
                rows = np.flatnonzero(held_out[block])
                self._held_out_total[block][rows] += values[rows]

        for_each(add_block, blocks(len(predictions), max(2**16 // predictions.shape[1], 64)))

    def mean(self) -> Floats:
        """The mean over all models. For classes it is the logarithm of Eq. 17."""
        mean: Floats = np.divide(self._total, self.n_models, order="C")
        return mean

    def means(self) -> Means:
        if not self.times_held_out.all():
            row = int(self.times_held_out.argmin())
            raise GeldError(f"no model held out row {row}. Each repeat needs all of its folds.")
        out_of_fold = np.divide(self._held_out_total, self.times_held_out[:, None], order="C")
        return Means(self.mean(), out_of_fold)
