"""Classes, whether one person gave them or several voted."""

from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, at_labels, log_softmax, softmax
from geld.core.targets.classification.target import ClassificationTarget
from geld.core.targets.votes.dawid_skene import DawidSkene
from geld.core.targets.votes.target import VotesTarget
from geld.detect.background import Background
from geld.detect.checks.classes import settle_classes
from geld.detect.checks.unlabelled import Guess, guess_from_logits
from geld.detect.evidence import Evidence, Judgement
from geld.detect.given import given_warnings
from geld.detect.noise.classes.consensus import Consensus
from geld.detect.noise.classes.estimation import estimate_with_checks
from geld.detect.noise.proof import Proof
from geld.detect.tasks.case import Case, brier_skill, judge, likeliest
from geld.detect.warnings import UNLEARNT_REFERENCE, class_warnings, vote_warnings, weak_models

_ROWS_FOR_SKILL = 50_000


@judge.register
def _classes(target: ClassificationTarget, case: Case) -> Judgement:
    if case.background is not None:
        return _batch_of_classes(target, case, case.background)
    noise, found = estimate_with_checks(case.evidence, case.answers.on_classes())
    names = target.names.tolist()
    warnings = class_warnings(case.evidence, noise, found, names, case.ids, case.folds)
    facts = case.facts(found, noise.certain, _skill(target, case.evidence))
    facts |= _transition(found.transition)
    return Judgement(found, _given_warnings(target, case) + warnings, facts=facts)


def _batch_of_classes(
    target: ClassificationTarget, case: Case, background: Background
) -> Judgement:
    """The reference's models give each row's class, and the batch is one more annotator's work."""
    labels, checks, known = case.evidence.labels, case.answers.on_classes(), background.evidence
    log_prior, warnings = log_softmax(case.evidence.held_out), [UNLEARNT_REFERENCE]
    posterior = 0.99 * target.vectors(labels) + 0.01 * np.exp(log_prior)
    proof = Proof(np.zeros(len(labels), dtype=bool), 0.0)
    if (classifier := background.classifier) is not None:
        log_prior = np.log(classifier.predict(case.evidence.held_out))
        count = len(labels)
        ballots = DawidSkene(np.arange(count), np.zeros(count, int), labels, count, target.width)
        posterior = ballots.consensus(log_prior, checks.truth)
        proof = Proof.of_classes(
            posterior, labels, classifier.confusion, ordered=classifier.ordered
        )
        warnings = weak_models(float(np.exp(log_prior.max(axis=1)).mean()), known)
    found = settle_classes(case.evidence, checks, posterior, *proof, log_probs=log_prior)
    facts = case.facts(found, proof.certain, _skill(target, known)) | _transition(found.transition)
    return Judgement(found, warnings if found.interval is None else [], facts=facts)


@judge.register
def _votes(target: VotesTarget, case: Case) -> Judgement:
    labels, checks = case.evidence.labels, case.answers.on_classes()
    consensus = Consensus.of(target, case.evidence, checks)
    proof = Proof.of(1 - at_labels(consensus.posterior, labels))
    found = settle_classes(
        case.evidence,
        checks,
        consensus.posterior,
        *proof,
        log_probs=consensus.log_prior,
        takes_likeliest=True,
    )
    columns = {
        "consensus_label": case.written(found.best),
        "votes": pd.Series(target.ballots.sizes, dtype="Int64"),
        "vote_order": pd.Series(consensus.vote_order(checks), dtype="Int64"),
    }
    facts = case.facts(found, proof.certain, None) | _transition(found.transition)
    facts["annotators"] = consensus.annotators(checks)
    warnings = _given_warnings(target, case) + vote_warnings(consensus, case.evidence)
    return Judgement(found, warnings, columns, facts)


@likeliest.register
def _likeliest(target: ClassificationTarget, background: Background, means: Floats) -> Guess:
    classifier = background.classifier
    logits = means if classifier is None else np.log(classifier.predict(means))
    return guess_from_logits(target, logits)


def _skill(target: ClassificationTarget, evidence: Evidence) -> float:
    """Of very many rows, a sample gives it to two digits."""
    rows = np.sort(evidence.random_rows(_ROWS_FOR_SKILL))
    return brier_skill(softmax(evidence.held_out[rows]), target.vectors(evidence.labels[rows]))


def _given_warnings(target: ClassificationTarget, case: Case) -> list[str]:
    if not case.one_model:
        return []
    return given_warnings(case.evidence, target.classes)


def _transition(chances: Floats) -> dict[str, Any]:
    return {"transition": chances.astype(np.float64).round(5).tolist()}
