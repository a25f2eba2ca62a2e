"""Classes, whether one person gave them or several voted."""

from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, at_labels, log_softmax
from geld.core.targets.classification.target import ClassificationTarget
from geld.core.targets.votes.dawid_skene import DawidSkene
from geld.core.targets.votes.target import VotesTarget
from geld.detect.background import Background
from geld.detect.checks.verdict import settled
from geld.detect.evidence import Judgement
from geld.detect.given import given_warnings
from geld.detect.noise.consensus import Consensus
from geld.detect.noise.estimation import estimate_with_checks
from geld.detect.tasks.case import Case, judge, likeliest
from geld.detect.warnings import UNLEARNT_REFERENCE, cautions, weak_models


@judge.register
def _classes(target: ClassificationTarget, case: Case) -> Judgement:
    if case.background is not None:
        return _batch_of_classes(target, case, case.background)
    noise, found = estimate_with_checks(case.evidence, case.answers.on_classes())
    warnings = cautions(case.evidence, noise, found, target.names.tolist(), case.ids, case.folds)
    return Judgement(found, _doubts(target, case) + warnings, facts=_transition(found.transition))


def _batch_of_classes(
    target: ClassificationTarget, case: Case, background: Background
) -> Judgement:
    """The reference's models give each row's class, and the batch is one more annotator's work."""
    labels, checks, known = case.evidence.labels, case.answers.on_classes(), background.evidence
    log_prior, warnings = log_softmax(case.evidence.held_out), [UNLEARNT_REFERENCE]
    posterior = 0.99 * target.vectors(labels) + 0.01 * np.exp(log_prior)
    if background.belief is not None:
        log_prior, count = np.log(background.belief.of(case.evidence.held_out)), len(labels)
        ballots = DawidSkene(np.arange(count), np.zeros(count, int), labels, count, target.width)
        posterior = ballots.consensus(log_prior, checks.truth)
        warnings = weak_models(float(np.exp(log_prior.max(axis=1)).mean()), known)
    found = settled(posterior, log_prior, labels, checks, 1 - at_labels(posterior, labels).mean())
    return Judgement(
        found, warnings * (found.interval is None), facts=_transition(found.transition)
    )


@judge.register
def _votes(target: VotesTarget, case: Case) -> Judgement:
    labels, checks = case.evidence.labels, case.answers.on_classes()
    consensus = Consensus.of(target, case.evidence, checks)
    rate = float(1 - at_labels(consensus.posterior, labels).mean())
    found = settled(consensus.posterior.copy(), consensus.log_prior, labels, checks, rate)
    best = np.where(checks.truth >= 0, checks.truth, consensus.posterior.argmax(axis=1))
    columns = {
        "consensus_label": case.written(best),
        "votes": pd.Series(target.ballots.sizes, dtype="Int64"),
        "vote_order": pd.Series(consensus.vote_order(checks), dtype="Int64"),
    }
    facts = _transition(found.transition) | {"annotators": consensus.annotators(checks)}
    return Judgement(
        found, _doubts(target, case) + consensus.warnings(case.evidence), columns, facts
    )


@likeliest.register
def _likeliest(target: ClassificationTarget, background: Background, means: Floats) -> Array:
    belief = background.belief
    return np.asarray((means if belief is None else belief.of(means)).argmax(axis=1))


def _doubts(target: ClassificationTarget, case: Case) -> list[str]:
    evidence = case.evidence
    return (
        given_warnings(evidence.held_out, evidence.labels, target.classes) if case.one_model else []
    )


def _transition(chances: Floats) -> dict[str, Any]:
    return {"transition": chances.astype(np.float64).round(5).tolist()}
