"""The running sums that stand for any number of models in O(N x C) memory."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from geld.base.arrays import Floats, Mask, blocks
from geld.base.errors import GeldError
from geld.base.hardware.threads import for_each
from geld.core.targets.base import Target

_WIDE = 128


@dataclass(frozen=True)
class Means:
    """Means of a target's summands. For classes those are log p, and neither mean is normalised:
    how far a row sums below one is its spread."""

    mean_log_probs: Floats
    out_of_fold_log_probs: Floats
    """Over the models that held the row out."""


def check_shape(shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if shape != expected:
        raise GeldError(
            f"holds (samples, classes) = {shape}, not {expected}. Every model must predict every "
            "class for every sample."
        )


class Ensemble:
    """Mean log-probabilities over all models, and over those that held each sample out."""

    def __init__(self, n_rows: int, target: Target) -> None:
        self._target = target
        self.n_models = 0
        self.times_held_out = np.zeros(n_rows, dtype=np.int64)
        # Column order is that of a predictions file, and the faster one for sums over few classes.
        self._order: Literal["C", "F"] = "F" if target.width < _WIDE else "C"
        self._total = np.zeros((n_rows, target.n_summands), order=self._order)
        self._held_out_total = np.zeros((n_rows, target.n_summands), order=self._order)

    def add(self, log_probs: Floats, held_out: Mask | None = None) -> None:
        check_shape(log_probs.shape, (len(self._total), self._target.width))
        self.n_models += 1
        if held_out is not None:
            self.times_held_out += held_out

        def add_block(block: slice) -> None:
            # Gathered first, a block is turned round within the cache.
            values = self._target.summand(np.asarray(np.array(log_probs[block]), order=self._order))
            self._total[block] += values
            if held_out is not None:
                rows = np.flatnonzero(held_out[block])
                self._held_out_total[block][rows] += values[rows]

        for_each(add_block, blocks(len(log_probs), max(2**16 // log_probs.shape[1], 64)))

    def mean(self) -> Floats:
        """The logarithm of Eq. 17."""
        mean: Floats = np.divide(self._total, self.n_models, order="C")
        return mean

    def means(self) -> Means:
        if not self.times_held_out.all():
            row = int(self.times_held_out.argmin())
            raise GeldError(f"no model held out row {row}. Each repeat needs all of its folds.")
        out_of_fold = np.divide(self._held_out_total, self.times_held_out[:, None], order="C")
        return Means(self.mean(), out_of_fold)
