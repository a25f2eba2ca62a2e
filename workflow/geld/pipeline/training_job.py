"""From the files of a training job to its learner and task."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from geld.base.files import load_arrays
from geld.core.prepared import Examples, Rows
from geld.learners.base import Learner, TrainingSet
from geld.learners.checkpoints import checkpoints_of
from geld.learners.choice import restore_learner
from geld.learners.storage import load_shared
from geld.learners.training import training_set_of, with_shared


@contextmanager
def training_job(job: Any) -> Iterator[tuple[Learner, TrainingSet, Rows]]:
    """The task covers all rows. Its checkpoints are removed once the block has succeeded."""
    files, params, resources = job.input, job.params, job.resources
    rows = Rows.load(files.rows)
    data = Examples.load(files.features, files.labels)
    validation = Examples.load(files.validation_features, files.validation_labels)
    folder = files.get("shared")
    learner, shared = (
        load_shared(folder) if folder else (restore_learner(params.learner["settings"]), {})
    )
    task = with_shared(
        training_set_of(data, rows, validation, resources.device, job.threads), learner, shared
    )
    start = load_arrays(files.start) if files.get("start") else None
    with checkpoints_of(job.output[0], files, params, resources.checkpoint_seconds) as checkpoints:
        yield learner, replace(task, initial_weights=start, checkpoints=checkpoints), rows
