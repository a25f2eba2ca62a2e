"""Writes the predictions of one fold model, or of each model of one repeat."""

from functools import partial
from itertools import zip_longest

from geld.base.files import map_array
from geld.base.seeds import Seeds
from geld.core.predictions import write_predictions
from geld.learners.forms import Form, Keep, discard
from geld.learners.training import train_fold
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job

with running(globals()) as job:
    files, params, output = job.input, job.params, job.output
    seeds, form = Seeds(**params.split["seeds"]), Form(**params.learner.get("form", {}))
    k, assignment = int(job.wildcards.k), map_array(files.folds)
    if m := job.wildcards.get("m"):
        fits = {int(m): (output[0], output.get("seconds"))}
    else:
        fits = dict(enumerate(zip_longest(output.predictions, output.seconds), start=1))
    keep: Keep = discard
    if output.get("model"):
        from geld.learners.storage import keep_model

        keep = partial(keep_model, path=output.model)
    for m, (path, seconds) in fits.items():
        with training_job(job, path, seconds) as (learner, task, rows):
            predictions = train_fold(learner, task, assignment, seeds, k, m, form, keep)
            write_predictions(path, predictions, rows)
