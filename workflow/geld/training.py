"""The fits of the pipeline: a fold model, or a baseline's run on all rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from geld.arrays import Array, Integers, Mask
from geld.errors import GeldError
from geld.folds import assign_folds
from geld.forms import Form
from geld.learners.base import Device, Learner, Task
from geld.predictions import Predictions
from geld.prepared import Examples, Rows
from geld.seeds import Seeds


def task_of(
    data: Examples, rows: Rows, validation: Examples | None, device: Device, threads: int
) -> Task:
    """The task of learning from every row but the trusted ones."""
    everything = np.arange(rows.n_scored)
    return Task(
        data, everything, len(rows.classes), validation, rows.groups, device=device, threads=threads
    )


def with_shared(task: Task, learner: Learner, shared: Mapping[str, Array]) -> Task:
    """The task, on what the learner has precomputed."""
    validation = task.validation
    if validation:
        validation = replace(validation, features=learner.transform(validation.features, shared))
    data = replace(task.data, features=shared.get("features", task.data.features))
    return replace(task, data=data, validation=validation, shared=shared)


def split(
    labels: Integers, n_rows: int, groups: Integers | None, folds: int, seeds: Seeds, k: int
) -> Integers:
    """Each row's fold in repeat k, from 1.

    The rows after the first `n_rows` are trusted. One that has a copy or a group among the others
    counts as held out only when they are. The rest are in no fold, 0, and are always held out.
    """
    own_groups = None if groups is None else groups[:n_rows]
    assignment = 1 + assign_folds(labels[:n_rows], folds, seeds.generator("split", k), own_groups)
    if groups is None:
        return np.pad(assignment, (0, len(labels) - n_rows))
    of_group = np.zeros(groups.max() + 1, dtype=np.int64)
    of_group[groups[:n_rows]] = assignment
    return of_group[groups]


def without_fold(task: Task, assignment: Integers, m: int) -> tuple[Task, Mask]:
    """The task on the other folds, and the rows that are held out. With m = 0 it has all folds."""
    held_out = np.isin(assignment, (0, m))
    return replace(task, rows=task.rows[~held_out[task.rows]]), held_out


def train_fold(
    learner: Learner,
    task: Task,
    assignment: Integers,
    seeds: Seeds,
    k: int,
    m: int,
    form: Form | None = None,
) -> Predictions:
    """Lines 6-8 of Algorithm 1: fit without fold m, select, and predict every sample."""
    fold_task, held_out = without_fold(task, assignment, m)
    log_probs = (form or Form()).predict(learner, fold_task, seeds.generator("fold", k, m))
    # Predictions files hold single precision, and both entry points must give the same scores.
    log_probs = log_probs.astype(np.float32, copy=False)
    if not np.isfinite(log_probs).all():
        raise GeldError(
            f"{learner.kind} predicts values that are not finite. Lower its learning_rate, and "
            "look for extreme values in the features."
        )
    return Predictions(log_probs, held_out)
