"""What an error model is given, and the two functions that each target registers with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.core.targets.base import Target
from geld.detect.background import Background, at_own_shares
from geld.detect.checks.answers import Answers
from geld.detect.checks.unlabelled import Guess
from geld.detect.evidence import UNCHECKED, Evidence, Judgement, Verdict


@dataclass(frozen=True)
class Case:
    evidence: Evidence
    answers: Answers
    written: Callable[[Array], "pd.Series[Any]"]
    """Turns labels into the form in which the user writes them."""
    ids: Callable[[Integers], list[str]]
    folds: int
    one_model: bool
    background: Background | None
    """What is known of the reference, if the rows are a batch."""

    def rows(self) -> tuple[Array, Floats, int]:
        """Labels and held-out means, of which the case's own come last, and how many of the first
        an error model may learn from. A batch could otherwise outvote its reference."""
        own = self.evidence
        if self.background is None:
            return own.labels, own.held_out, len(own.labels)
        labels, means = self.background.before(own)
        return labels, means, len(labels) - len(own.labels)

    def own(self, causes: Floats) -> Floats:
        """The case's own part of the probabilities of each cause, which are for all of `rows`."""
        count = len(self.evidence.labels)
        return causes if self.background is None else at_own_shares(causes, count)

    def facts(self, verdict: Verdict, certain: Mask, skill: float | None) -> dict[str, Any]:
        """The summary's figures that every task has. Votes have no `skill`: they need no model."""
        still_open = certain & verdict.flagged & (self.answers.states == UNCHECKED)
        facts: dict[str, Any] = {"nearly_certain": int(still_open.sum())}
        if skill is not None:
            facts["model_skill"] = round(skill, 4)
        return facts


@singledispatch
def judge(target: Target, case: Case) -> Judgement:
    raise NotImplementedError(type(target))


@singledispatch
def likeliest(target: Target, background: Background, means: Floats) -> Guess:
    """The labels of a batch's rows that have none."""
    raise NotImplementedError(type(target))


def brier_skill(probabilities: Floats, marks: Array) -> float:
    """The share of a featureless guess's squared error that (N, C) probabilities remove."""
    shares = np.einsum("ij->j", marks, dtype=np.float64) / len(marks)
    errors = probabilities - marks
    error = float(np.einsum("ij,ij->", errors, errors, dtype=np.float64)) / len(marks)
    return 1 - error / max(float(shares @ (1 - shares)), 1e-12)
