"""Writes the predictions of one fold model."""

from functools import partial

from geld.base.files import map_array
from geld.base.seeds import Seeds
from geld.core.predictions import write_predictions
from geld.learners.forms import Form, Keep, discard
from geld.learners.training import train_fold
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job

with running(globals()) as job, training_job(job) as (learner, task, rows):
    files, params, output = job.input, job.params, job.output[0]
    seeds, form = Seeds(**params.split["seeds"]), Form(**params.learner.get("form", {}))
    k, m = int(job.wildcards.k), int(job.wildcards.m)
    keep: Keep = discard
    if job.output.get("model"):
        from geld.learners.storage import keep_model

        keep = partial(keep_model, path=job.output.model)
    predictions = train_fold(learner, task, map_array(files.folds), seeds, k, m, form, keep)
    write_predictions(output, predictions, rows)
