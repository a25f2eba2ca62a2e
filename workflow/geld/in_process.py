"""Algorithm 1 in the calling process, on the functions that rules call."""

import os
from typing import Any

import pandas as pd

from geld.ensemble import Ensemble
from geld.errors import GeldError
from geld.estimate.evidence import Evidence
from geld.inputs.preparation import prepare
from geld.inputs.samples import Samples
from geld.learners.base import Learner, Task
from geld.learners.choice import named_learner, suited_learner
from geld.learners.kernel import KernelLearner
from geld.learners.own import Estimator, check_estimator
from geld.learners.ridge import Linear
from geld.methods.geld import Ensembling
from geld.parallel import in_parallel
from geld.results.assembly import assemble
from geld.seeds import Seeds
from geld.training import split, task_of, train_fold, with_shared


def score_samples(
    samples: Samples, trusted: Samples | None, wanted: Any, settings: Ensembling, seed: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The scores and the summary. `wanted` is a learner's name, a classifier, or None."""
    learner = named_learner(wanted, {}) if isinstance(wanted, str) else None
    if learner is None and wanted is not None:
        check_estimator(wanted)
        learner = Estimator(estimator=wanted)
    prepared = prepare(samples, trusted, settings.folds)
    rows, features = prepared.rows, prepared.data.features
    learner = learner or suited_learner(samples.kind, features, len(rows.classes))
    if learner.needs_images and features.ndim != 4:
        raise GeldError(f"'{wanted}' needs X to be uint8 of shape (N, height, width, channels).")
    task = task_of(prepared.data, rows, None, "auto", os.cpu_count() or 1)
    evidence = gather_evidence(learner, task, settings.repeats, settings.folds, Seeds(seed))
    method = {
        "learner": type(wanted).__name__ if isinstance(learner, Estimator) else learner.kind,
        "backbone": None,
        "repeats": settings.repeats,
        "folds": settings.folds,
        "seed": seed,
    }
    return assemble(prepared.ledger, rows.classes, evidence, settings, method)


def gather_evidence(
    learner: Learner, task: Task, repeats: int, folds: int, seeds: Seeds
) -> Evidence:
    """Trains the K x M models. `task.rows` are the data's first N rows; the rest are trusted."""
    labels, n_rows = task.data.labels, len(task.rows)
    shared = learner.precompute(task.data.features, seeds.generator("shared"))
    task = with_shared(task, learner, shared)
    ensemble = Ensemble(len(labels), task.n_classes)
    splits = (split(labels, n_rows, task.groups, folds, seeds, k) for k in range(1, repeats + 1))
    jobs = ((each, seeds, k, m) for k, each in enumerate(splits, 1) for m in range(1, folds + 1))
    # Other learners have threads of their own, or random state that threads would share.
    run = in_parallel if isinstance(learner, Linear | KernelLearner) else map
    for predictions in run(lambda job: train_fold(learner, task, *job), jobs):
        ensemble.add(predictions.log_probs, predictions.held_out)
    return Evidence(labels[:n_rows], labels[n_rows:], [ensemble.means()])
