"""What section 6 of the paper claims, and whether a run's figures bear each claim out."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from geld.paper.claims import measures
from geld.paper.claims.measures import at_ratio_one, leads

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


@dataclass(frozen=True)
class Claim:
    text: str
    experiments: str
    """The experiments whose tables are joined to measure it, separated by spaces."""
    figure: str
    measure: Callable[[pd.DataFrame], float]
    condition: Condition
    published: str = ""
    """The same figure from the paper's tables. It is empty where the paper has only a plot."""
    decimals: int = 1

    def among(self, experiments: Container[str]) -> Self:
        """The claim as a run with these experiments tests it.

        Several experiments of one claim differ only in their data set, so a run with fewer data
        sets tests the claim on those that it has.
        """
        present = [name for name in self.experiments.split() if name in experiments]
        return replace(self, experiments=" ".join(present)) if present else self


_LOSSES = ("loss", "ave_loss", "o2u_net")
_POSITIVE = Condition(above=0)
_CLEARLY = Condition(above=10)
"""The lead that the paper's words "considerably" and "poorly" are taken to mean."""
_FASTER = Condition(below=1)
_TOLERANCE = 5


def _published_f1(rate: float, published: float) -> Claim:
    return Claim(
        f"F1 is {published} on CIFAR-10 at pair-flip {rate:.0%}",
        "figure_08",
        "F1",
        partial(measures.f1_at_pair_flip, rate=rate),
        Condition(above=round(published - _TOLERANCE, 1)),
        str(published),
    )


def _cheaper(workers: int, published: str) -> Claim:
    return Claim(
        f"GELD is faster than O2U-Net on {workers} worker{'s' if workers > 1 else ''}",
        "table_6",
        "Ratio of times",
        partial(measures.time_against_o2u_net, workers=workers),
        _FASTER,
        published,
        decimals=2,
    )


CLAIMS = (
    Claim(
        "GELD mostly finds label noise best",
        "figure_08 figure_09",
        "Median lead in F1",
        lambda table: leads(at_ratio_one(table)).median(),
        _POSITIVE,
    ),
    Claim(
        "It mostly beats Loss, AveLoss and O2U-Net",
        "figure_08 figure_09",
        "Median lead in F1",
        lambda table: leads(at_ratio_one(table), _LOSSES).median(),
        _POSITIVE,
    ),
    Claim(
        "O2U-Net beats it on symmetric CIFAR-100",
        "figure_09",
        "Mean lead in F1",
        measures.lead_of_o2u_net,
        _POSITIVE,
    ),
    _published_f1(0.2, 97.5),
    _published_f1(0.4, 95.8),
    _published_f1(0.6, 95.8),
    Claim(
        "GELD finds salt and pepper best",
        "figure_11",
        "Smallest lead in F1",
        lambda table: leads(at_ratio_one(table)).min(),
        _POSITIVE,
    ),
    Claim(
        "A mu above 1 helps",
        "table_1",
        "Mean gain in F1",
        measures.gain_of_larger_mu,
        _POSITIVE,
        "0.5",
    ),
    Claim(
        "Variance tells noisy from clean",
        "figure_17",
        "Smallest F1 over chance",
        measures.variance_over_chance,
        _CLEARLY,
    ),
    Claim(
        "GELD finds small margins best on every data set",
        "figure_12",
        "Smallest lead in F1",
        measures.smallest_lead_by_dataset,
        _POSITIVE,
    ),
    Claim(
        "GELD finds uncertain samples best",
        "table_3",
        "Smallest lead in F1",
        lambda table: leads(table).min(),
        _POSITIVE,
        "0.9",
    ),
    Claim(
        "Losses find them poorly",
        "table_3",
        "GELD's mean lead in F1",
        lambda table: leads(table, _LOSSES).mean(),
        _CLEARLY,
        "28.7",
    ),
    Claim(
        "Tail classes are hard",
        "figure_15 figure_16",
        "Hard share (%), tail minus head",
        measures.tail_over_head,
        _POSITIVE,
    ),
    Claim(
        "GELD finds most hard samples in the head",
        "figure_15 figure_16",
        "Smallest lead in samples",
        measures.lead_in_head,
        _POSITIVE,
    ),
    Claim(
        "K and M matter little",
        "table_4",
        "Widest range of F1",
        measures.widest_range,
        Condition(below=_TOLERANCE),
        "2.3",
    ),
    _cheaper(1, "1.40"),
    _cheaper(4, "0.36"),
    Claim(
        "A subset saves time", "table_6", "Ratio of times", measures.time_of_subset, _FASTER, "", 2
    ),
    Claim(
        "Dropout passes save time",
        "table_6",
        "Ratio of times",
        measures.time_of_dropout,
        _FASTER,
        decimals=2,
    ),
    Claim(
        "Dropping GELD's top 10% is best",
        "table_7",
        "Lead in test accuracy",
        lambda table: leads(table, measure="accuracy").min(),
        _POSITIVE,
        "0.6",
    ),
)
