"""The fits of the pipeline: a fold model, or a baseline's run on all rows."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from geld.arrays import Mask
from geld.errors import GeldError
from geld.learners.base import Device, Learner, Task
from geld.predictions import Predictions
from geld.prepared import Examples, Rows


class TrainingFiles(Protocol):
    """All the files that a fit reads."""

    features: str
    labels: str
    validation_features: str
    validation_labels: str


def whole_task(files: TrainingFiles, rows: Rows, device: Device, threads: int) -> Task:
    """The task of learning from every row."""
    return Task(
        data=Examples.load(files.features, files.labels),
        rows=np.arange(len(rows.ids)),
        n_classes=len(rows.classes),
        validation=Examples.load(files.validation_features, files.validation_labels),
        groups=rows.groups,
        device=device,
        threads=threads,
    )


def train_fold(
    learner: Learner, task: Task, held_out: Mask, rng: np.random.Generator
) -> Predictions:
    """Lines 6-8 of Algorithm 1: fit without the fold, select, and predict every sample."""
    model = learner.fit(replace(task, rows=task.rows[~held_out[task.rows]]), rng)
    log_probs = model.log_probs(task.data.features)
    if not np.isfinite(log_probs).all():
        raise GeldError(
            f"{learner.kind} predicts values that are not finite. Lower its learning_rate, and "
            "look for extreme values in the features."
        )
    return Predictions(log_probs, held_out)
