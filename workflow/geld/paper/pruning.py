"""The ways to keep a share of the rows that the pruning experiment compares."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers

_PREFIX = "kept_"
_BINS = 50
"""The strata of the score in coverage-centric selection, as published."""
WITH_FLAGS = {"random": "Random", "covering": "Plain covering", "select": "geld select"}
"""The titles of the ways that go with GELD's fold models."""
BY_SCORE = {"hardest": "Hardest by {}", "coverage": "Coverage-centric on {}"}
"""The titles of the ways that go with a baseline's score alone."""


@dataclass(frozen=True)
class Pruning:
    """One way to keep one share. Its `name` is a scheme of the retraining jobs."""

    way: str
    share: float
    drop: float = 0.0
    """The share of the hardest rows that a way by score sets aside first, as likely errors."""

    @property
    def name(self) -> str:
        return f"{_PREFIX}{self.way}_{self.share}_{self.drop}"

    @classmethod
    def named(cls, scheme: str) -> Self | None:
        """None for a scheme of weights."""
        if not scheme.startswith(_PREFIX):
            return None
        way, share, drop = scheme.removeprefix(_PREFIX).split("_")
        return cls(way, float(share), float(drop))

    @property
    def needs_flags(self) -> bool:
        return self.way in ("covering", "select")

    def title(self, method: str) -> str:
        dropped = f", {100 * self.drop:g}% dropped" if self.drop else ""
        return (WITH_FLAGS | BY_SCORE)[self.way].format(method) + dropped

    def rows(
        self,
        features: Array,
        labels: Integers,
        scores: Floats,
        doubt: Floats | None,
        rng: np.random.Generator,
    ) -> Integers:
        """The rows to keep.

        Higher `scores` are harder, and `doubt` is the estimated chance of a wrong label.
        """
        count = max(round(self.share * len(labels)), 1)
        if self.way == "random":
            return rng.permutation(len(labels))[:count]
        if doubt is not None:
            from geld.detect.checks.verdict import flags
            from geld.detect.selection import LEAN, select_rows

            unfit, lean = flags(doubt), LEAN
            if self.way == "covering":  # It knows the flags alone.
                doubt, lean = unfit.astype(float), 0
            return select_rows(
                features, labels, count, difficulty=scores, unfit=unfit, doubt=doubt, lean=lean
            )
        left = max(round((1 - self.drop) * len(labels)), count)
        by_score = np.argsort(scores, kind="stable")[:left]
        if self.way == "hardest":  # Paul et al. (2021), who also skip the very hardest under noise.
            return by_score[-count:]
        return by_score[_evenly_over_bins(scores[by_score], count, rng)]


def _evenly_over_bins(scores: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Coverage-centric selection (Zheng et al. 2023). A small bin passes its spare picks on."""
    edges = np.linspace(scores.min(), scores.max(), _BINS + 1)
    bins = np.digitize(scores, edges[1:-1])
    strata = sorted((np.flatnonzero(bins == each) for each in np.unique(bins)), key=len)
    kept: list[int] = []
    for done, stratum in enumerate(strata):
        kept += rng.permutation(stratum)[: (count - len(kept)) // (len(strata) - done)].tolist()
    return np.array(kept)
