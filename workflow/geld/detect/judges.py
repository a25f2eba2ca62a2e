"""Each target's error model, from the evidence to its flags, warnings and columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, at_labels, log_softmax
from geld.core.ballots import Ballots
from geld.core.classes import Classes
from geld.core.quantity import Quantity
from geld.core.tags import Tags
from geld.core.target import Target
from geld.core.votes import Votes
from geld.detect.answers import Answers
from geld.detect.background import Background, at_own_rate
from geld.detect.cautions import TOO_WEAK, UNLEARNT_REFERENCE, cautions, weak_models
from geld.detect.consensus import Consensus
from geld.detect.densities import FIRST_SLIP, RIGHT, SLIPS, Residuals
from geld.detect.estimation import estimate
from geld.detect.evidence import Evidence, Judgement
from geld.detect.flips import flips
from geld.detect.given import given_warnings
from geld.detect.residuals import causes
from geld.detect.verdict import settled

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

    def rows(self) -> tuple[Array, Floats]:
        """The labels and held-out means to fit an error model to. The case's own come last."""
        own = self.evidence
        return (
            (own.labels, own.held_out) if self.background is None else self.background.before(own)
        )

    def own(self, chances: Floats) -> Floats:
        """From the chances of all those rows to be wrong."""
        return (
            chances if self.background is None else at_own_rate(chances, len(self.evidence.labels))
        )


@singledispatch
def judge(target: Target, case: Case) -> Judgement:
    raise NotImplementedError(type(target))


@judge.register
def _classes(target: Classes, case: Case) -> Judgement:
    if case.background is not None:
        return _batch_of_classes(target, case, case.background)
    found = estimate(case.evidence, case.answers.on_classes())
    warnings = cautions(case.evidence, found, target.names.tolist(), case.ids, case.folds)
    if case.one_model:
        warnings[:0] = given_warnings(case.evidence.held_out, case.evidence.labels, target.classes)
    return Judgement(found, warnings, facts=_transition(found.transition))


def _batch_of_classes(target: Classes, case: Case, background: Background) -> Judgement:
    """The reference's models give each row's class, and the batch is one more annotator's work."""
    labels, checks, known = case.evidence.labels, case.answers.on_classes(), background.evidence
    log_prior, warnings = log_softmax(case.evidence.held_out), [UNLEARNT_REFERENCE]
    posterior = 0.99 * target.vectors(labels) + 0.01 * np.exp(log_prior)
    if background.belief is not None:
        log_prior, count = np.log(background.belief.of(case.evidence.held_out)), len(labels)
        ballots = Ballots(np.arange(count), np.zeros(count, int), labels, count, target.width)
        posterior = ballots.consensus(log_prior, checks.truth)
        warnings = weak_models(float(np.exp(log_prior.max(axis=1)).mean()), known)
    found = settled(posterior, log_prior, labels, checks, 1 - at_labels(posterior, labels).mean())
    return Judgement(
        found, warnings * (found.interval is None), facts=_transition(found.transition)
    )


@judge.register
def _votes(target: Votes, case: Case) -> Judgement:
    labels, checks = case.evidence.labels, case.answers.on_classes()
    consensus = Consensus.of(target, case.evidence, checks)
    rate = float(1 - at_labels(consensus.posterior, labels).mean())
    found = settled(consensus.posterior.copy(), consensus.log_prior, labels, checks, rate)
    best = np.where(checks.truth >= 0, checks.truth, consensus.posterior.argmax(axis=1))
    columns = {
        "consensus_label": case.written(best),
        "votes": pd.Series(np.bincount(target.ballots.rows), dtype="Int64"),
        "vote_order": pd.Series(consensus.vote_order(checks), dtype="Int64"),
    }
    facts = _transition(found.transition) | {"annotators": consensus.annotators(checks)}
    return Judgement(found, consensus.warnings(), columns, facts)


@judge.register
def _number(target: Quantity, case: Case) -> Judgement:
    labels, (expected, spreads) = case.evidence.labels, target.expected(case.evidence.held_out)
    known, means = case.rows()
    chances = causes(Residuals(known, *target.expected(means)), target.scale)
    wrong = case.own(chances[:, RIGHT + 1 :].sum(axis=1).clip(0, 1))
    chances = chances[-len(labels) :]
    slip = chances[:, FIRST_SLIP:].argmax(axis=1)
    slipped = 2 * at_labels(chances, FIRST_SLIP + slip) > chances[:, RIGHT + 1 :].sum(axis=1)
    mended = np.where(slipped, labels / np.array(list(SLIPS))[slip], expected)
    found = case.answers.settle(wrong, _rounded_like(known, mended, spreads, slipped))
    slipped &= found.flagged & np.isclose(found.suggested, mended, rtol=1e-3, atol=0)
    slips = np.where(slipped, np.array(list(SLIPS.values()), dtype=object)[slip], "")
    scaled, guesses = target.scale.apply(known), target.scale.apply(target.expected(means)[0])
    errors = [np.minimum(np.abs(each), 2).mean() for each in (scaled - guesses, scaled)]
    warnings = _weakness(errors, found.interval, "Only values far beyond the usual are found")
    return Judgement(found, warnings, {"expected": expected, "slip": pd.Series(slips, dtype=str)})


@judge.register
def _tags(target: Tags, case: Case) -> Judgement:
    marks, (known, means) = case.evidence.labels, case.rows()
    wrong, shares = flips(known, logits := target.logits(means))
    wrong, shares = case.own(wrong), shares[-len(marks) :]
    found = case.answers.settle(wrong, marks ^ (shares >= shares.max(axis=1, keepdims=True)))
    columns = {
        "missing_tags": case.written(found.suggested & ~marks),
        "extra_tags": case.written(marks & ~found.suggested),
    }
    errors = [np.abs(known - each).mean() for each in ((logits > 0) * 1.0, known.mean(axis=0))]
    return Judgement(
        found, _weakness(errors, found.interval, "Tags are judged mostly by the others"), columns
    )


@singledispatch
def likeliest(target: Target, background: Background, means: Floats) -> Array:
    """The labels of new rows that have none."""
    belief = background.belief
    return np.asarray((means if belief is None else belief.of(means)).argmax(axis=1))


@likeliest.register
def _likeliest_number(target: Quantity, background: Background, means: Floats) -> Array:
    return _rounded_like(background.evidence.labels, *target.expected(means), exact=False)


@likeliest.register
def _likeliest_tags(target: Tags, background: Background, means: Floats) -> Array:
    return target.logits(means) > 0


def _transition(chances: Floats) -> dict[str, Any]:
    return {"transition": chances.astype(np.float64).round(5).tolist()}


def _weakness(errors: list[Any], interval: object, result: str) -> list[str]:
    """`errors` are those of the held-out models, and of a guess that knows no features."""
    gain = max(1 - errors[0] / errors[1], 0)
    warning = (
        f"{TOO_WEAK}: they remove only {gain:.0%} of the error of a guess without features. "
        f"{result}. Add features, or audit the labels."
    )
    return [warning] * bool(gain < _LEAST_GAIN and interval is None)


def _rounded_like(labels: Floats, values: Floats, spreads: Floats, exact: Any) -> Floats:
    """To the labels' own decimals, and unless `exact` to no more than the spread warrants."""
    sample = labels[:: max(len(labels) // 1000, 1)]
    fitting = (d for d in range(12) if np.mean(sample.round(d) == sample) >= 0.9)
    decimals = np.minimum(next(fitting, 99), 1 - np.floor(np.log10(spreads)).clip(-30, 1))
    decimals = np.where(exact, 11 - np.floor(np.log10(np.abs(values) + 1e-30)), decimals)
    return np.round(values * 10.0**decimals) / 10.0**decimals + 0.0
