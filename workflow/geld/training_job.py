"""From the files of a training job to its learner and task."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from geld.files import load_arrays
from geld.learners.base import Learner, Task
from geld.learners.checkpoints import checkpoints_of
from geld.learners.shared import job_learner
from geld.prepared import Examples, Rows
from geld.training import task_of, with_shared


@contextmanager
def training_job(
    files: Any, output: str, params: Any, resources: Any, threads: int
) -> Iterator[tuple[Learner, Task, Rows]]:
    """The task covers all rows. Its checkpoints are removed once the block has succeeded."""
    rows = Rows.load(files.rows)
    data = Examples.load(files.features, files.labels)
    validation = Examples.load(files.validation_features, files.validation_labels)
    learner, shared = job_learner(files.get("shared"), params.learner)
    task = with_shared(task_of(data, rows, validation, resources.device, threads), learner, shared)
    start = load_arrays(files.start) if files.get("start") else None
    with checkpoints_of(output, files, params, resources.checkpoint_seconds) as checkpoints:
        yield learner, replace(task, initial_weights=start, checkpoints=checkpoints), rows
