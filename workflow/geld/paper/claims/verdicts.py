"""Whether a figure meets a condition, given how much it varies between trials."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.special import stdtrit

CONFIDENCE = 0.95
"""The one-sided confidence of each end of an interval."""

Verdict = Literal["holds", "fails", "undecided"]


@dataclass(frozen=True)
class TrialMean:
    value: float = math.nan
    deviation: float = math.nan
    """The standard deviation of a single trial."""
    trials: int = 0

    @classmethod
    def jackknife(cls, value: float, without_each_trial: Sequence[float]) -> Self:
        """Estimates the deviation from the figures that result when each trial is left out.

        If the figure is linear in the trials' means, this is the sample deviation.

        Taking a figure such as the smallest lead in each trial instead would count noise against
        the claim.
        """
        trials = len(without_each_trial)
        return cls(value, (trials - 1) * float(np.std(without_each_trial, ddof=1)), trials)

    def interval(self) -> tuple[float, float]:
        """The confidence interval by Student's t. It is NaN with fewer than two trials."""
        if self.trials < 2:
            return math.nan, math.nan
        reach = float(stdtrit(self.trials - 1, CONFIDENCE)) * self.deviation / self.trials**0.5
        return self.value - reach, self.value + reach


@dataclass(frozen=True)
class Condition:
    """The open range of the figures that bear a claim out."""

    above: float = -math.inf
    below: float = math.inf

    def verdict(self, estimate: TrialMean) -> Verdict:
        low, high = estimate.interval()
        if self.above < low and high < self.below:
            return "holds"
        return "fails" if high <= self.above or low >= self.below else "undecided"

    def __str__(self) -> str:
        ends = {"above": self.above, "below": self.below}
        return ", ".join(f"{word} {end:g}" for word, end in ends.items() if math.isfinite(end))
