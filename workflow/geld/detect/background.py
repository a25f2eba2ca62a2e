"""What a reference's own rows have shown, against which a batch is judged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats
from geld.core.targets.base import Target
from geld.detect.evidence import Evidence
from geld.detect.noise.classes.fitting import DenoisedClassifier
from geld.detect.noise.classes.limits import beats_chance

_MOST_ROWS = 10_000
_USUAL_ROWS = 20
"""Pseudo-rows in each batch, which have the reference's shares of each cause of error."""


@dataclass(frozen=True)
class Background:
    target: Target
    evidence: Evidence
    cells: "pd.Series[Any]"
    """The reference's labels, as they were written."""

    @cached_property
    def classifier(self) -> DenoisedClassifier | None:
        """The classifier of a reference with classes, or None if its models have learnt nothing."""
        return DenoisedClassifier.fit(self.evidence) if beats_chance(self.evidence) else None

    def written(self, wanted: Array) -> "pd.Series[Any]":
        return self.target.decode(wanted, self.cells, self.evidence.labels)

    def before(self, batch: Evidence) -> tuple[Array, Floats]:
        """The labels and held-out means of some of its rows, followed by the batch's."""
        own = self.evidence
        rows = np.sort(np.random.default_rng(0).permutation(len(own.labels))[:_MOST_ROWS])
        labels = np.concatenate([own.labels[rows], batch.labels])
        return labels, np.concatenate([own.held_out[rows], batch.held_out])


def at_own_shares(causes: Floats, count: int) -> Floats:
    """(N, causes) chances of the last `count` rows, among which each cause may be more common than
    among the others, or less."""
    usual = shares = causes[:-count].mean(axis=0) + 1e-9
    own = found = causes[-count:]
    for _ in range(30):
        found = own * (shares / usual)
        found /= found.sum(axis=1, keepdims=True)
        shares = (found.sum(axis=0) + _USUAL_ROWS * usual) / (count + _USUAL_ROWS)
    return found
