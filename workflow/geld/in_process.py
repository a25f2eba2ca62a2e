"""Algorithm 1 and the further rounds in the calling process, on the functions that rules call."""

from dataclasses import replace

from geld.arrays import Integers
from geld.ensemble import Ensemble, Means
from geld.estimate import FURTHER_ROUNDS, soft_targets
from geld.estimate.evidence import Evidence
from geld.learners.base import Learner, Task
from geld.seeds import Seeds
from geld.training import split, train_fold, with_shared


def gather_evidence(
    learner: Learner, task: Task, repeats: int, folds: int, seeds: Seeds
) -> Evidence:
    """Runs every round. `task.rows` are the first N rows of the data, and the rest are trusted."""
    labels, n_rows = task.data.labels, len(task.rows)
    shared = learner.precompute(task.data.features, seeds.generator("shared"))
    task = with_shared(task, learner, shared)
    splits = [split(labels, n_rows, task.groups, folds, seeds, k + 1) for k in range(repeats)]
    evidence = Evidence(labels[:n_rows], labels[n_rows:], ())
    for number in range(FURTHER_ROUNDS + 1):
        if number:
            task = replace(task, soft_targets=soft_targets(evidence))
        means = _round(learner, task, splits, folds, seeds)
        evidence = replace(evidence, rounds=(*evidence.rounds, means))
    return evidence


def _round(learner: Learner, task: Task, splits: list[Integers], folds: int, seeds: Seeds) -> Means:
    ensemble = Ensemble(len(task.data), task.n_classes)
    for k, assignment in enumerate(splits, start=1):
        for m in range(1, folds + 1):
            predictions = train_fold(learner, task, assignment, seeds, k, m)
            ensemble.add(predictions.log_probs, predictions.held_out)
    return ensemble.means()
