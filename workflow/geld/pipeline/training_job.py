"""From the files of a training job to its learner and its training set."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

from geld.base.files import StrPath, load_arrays, save_text
from geld.core.prepared import Examples, Rows
from geld.learners.base import Learner, TrainingSet
from geld.learners.checkpoints import checkpoints_of
from geld.learners.choice import restore_learner
from geld.learners.neural.pytorch import TorchLearner
from geld.learners.storage import load_shared
from geld.learners.training import training_set_of, with_shared


@contextmanager
def timed(path: StrPath | None) -> Iterator[None]:
    """Writes the processor seconds of the block to `path`, if there is one.

    Snakemake's own benchmark only samples them, and counts the job's imports too.
    """
    started = time.process_time()
    yield
    if path:
        save_text(path, f"{time.process_time() - started:.4f}\n")


@contextmanager
def training_job(
    job: Any, output: StrPath | None = None, seconds: StrPath | None = None
) -> Iterator[tuple[Learner, TrainingSet, Rows]]:
    """The job's learner, with a training set of all rows.

    Checkpoints lie beside `output`, by default the job's first, until the block has succeeded.
    Its processor time goes to the file `seconds`.
    """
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
    if seconds and isinstance(learner, TorchLearner):
        # The first optimiser would import this, and the seconds would count as training.
        import_module("torch._dynamo")
    output = output or job.output[0]
    with (
        checkpoints_of(output, files, params, resources.checkpoint_seconds) as checkpoints,
        timed(seconds),
    ):
        yield learner, replace(task, initial_weights=start, checkpoints=checkpoints), rows
