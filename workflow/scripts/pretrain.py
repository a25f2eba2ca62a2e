"""Writes the weights that fold jobs start from."""

from geld.base.files import map_array, save_arrays
from geld.base.seeds import Seeds
from geld.learners.forms import Form
from geld.learners.training import without_fold
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job

with (
    running(globals()) as job,
    training_job(job, seconds=job.output.seconds) as (learner, task, _),
):
    files, params, output = job.input, job.params, job.output[0]
    m = int(job.wildcards.m)
    fold_task, _held_out = without_fold(task, map_array(files.folds), m)
    rng = Seeds(**params.split["seeds"]).generator("pretrain", m=m)
    save_arrays(output, Form(**params.learner["form"]).pretrain(learner, fold_task, rng))
