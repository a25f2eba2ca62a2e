"""What a further round on soft targets gains, and how far it leaks a held-out label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from benchmarks.wrong_labels.cases import Case
from benchmarks.wrong_labels.contenders import FOLDS
from benchmarks.wrong_labels.measures import measures

from geld.arrays import Integers, at_labels, log_softmax
from geld.estimate import estimate, soft_targets
from geld.estimate.evidence import Evidence
from geld.in_process import gather_evidence
from geld.learners.base import Learner, Task
from geld.learners.defaults import default_learner
from geld.prepared import Examples
from geld.seeds import Seeds


def rounds(case: Case) -> Iterator[dict[str, float]]:
    """The measures after round 0 and after a refit, with one repeat.

    For the leak, a twentieth of the rows get a random label, in a second run. Nothing but a leak
    can then raise their held-out log-probability of that label above that of another random one.
    """
    problem, rng = case.problem, Seeds(case.problem.seed).generator("leak")
    n_rows, n_features = problem.data.features.shape
    learner = default_learner(problem.kind, n_rows, n_features, problem.n_classes)
    marked = rng.permutation(problem.n_rows)[: problem.n_rows // 20]
    labels = problem.data.labels.copy()
    labels[marked] = rng.integers(problem.n_classes, size=len(marked))
    probed = replace(problem.task(), data=Examples(problem.data.features, labels))
    runs = (_two_rounds(learner, task, Seeds(problem.seed)) for task in (problem.task(), probed))
    for number, (plain, marked_run) in enumerate(zip(*runs, strict=True)):
        found = estimate(plain)
        yield {
            "round": number,
            **measures(found.flagged, found.error_probability, found.noise_rate, case.wrong),
            **_leak(marked_run, marked),
        }


def _two_rounds(learner: Learner, task: Task, seeds: Seeds) -> list[Evidence]:
    first = gather_evidence(learner, task, 1, FOLDS, seeds)
    refit = replace(task, soft_targets=soft_targets(first))
    second = gather_evidence(learner, refit, 1, FOLDS, seeds)
    return [first, replace(first, rounds=(*first.rounds, *second.rounds))]


def _leak(evidence: Evidence, marked: Integers) -> dict[str, float]:
    log_probs = log_softmax(evidence.rounds[-1].out_of_fold_log_probs[marked])
    gains = at_labels(log_probs, evidence.labels[marked]) - log_probs.mean(axis=1)
    return {"leak": float(gains.mean()), "leak error": float(gains.std() / np.sqrt(len(gains)))}
