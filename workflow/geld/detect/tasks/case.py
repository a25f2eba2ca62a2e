"""What an error model is given, and the two functions that each target registers with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import pandas as pd

from geld.base.arrays import Array, Floats, Integers
from geld.core.targets.base import Target
from geld.detect.background import Background, at_own_shares
from geld.detect.checks.answers import Answers
from geld.detect.evidence import Evidence, Judgement
from geld.detect.warnings import TOO_WEAK

_LEAST_GAIN = 0.25
"""The share of a guess's error that the models must remove, not to be called weak."""


@dataclass(frozen=True)
class Case:
    evidence: Evidence
    answers: Answers
    written: Callable[[Array], "pd.Series[Any]"]
    """Labels, as the user writes them."""
    ids: Callable[[Integers], list[str]]
    folds: int
    one_model: bool
    background: Background | None
    """That of the reference, if the rows are a batch."""

    def rows(self) -> tuple[Array, Floats, int]:
        """Labels and held-out means, of which the case's own come last, and how many of the first
        an error model may learn from. A batch could otherwise outvote its reference."""
        own = self.evidence
        if self.background is None:
            return own.labels, own.held_out, len(own.labels)
        labels, means = self.background.before(own)
        return labels, means, len(labels) - len(own.labels)

    def own(self, causes: Floats) -> Floats:
        """From the chance of each cause of the label, for all those rows."""
        count = len(self.evidence.labels)
        return causes if self.background is None else at_own_shares(causes, count)


@singledispatch
def judge(target: Target, case: Case) -> Judgement:
    raise NotImplementedError(type(target))


@singledispatch
def likeliest(target: Target, background: Background, means: Floats) -> Array:
    """The labels of a batch's rows that have none."""
    raise NotImplementedError(type(target))


def weakness(errors: list[Any], interval: object, result: str) -> list[str]:
    """`errors` are those of the held-out models, and of a guess that knows no features."""
    gain = max(1 - errors[0] / errors[1], 0)
    warning = (
        f"{TOO_WEAK}: they remove only {gain:.0%} of the error of a guess without features. "
        f"{result}. Add features, or audit the labels."
    )
    return [warning] * bool(gain < _LEAST_GAIN and interval is None)
