"""Writes the record of a baseline's training run."""

from geld.base.files import save_arrays
from geld.base.seeds import Seeds
from geld.base.settings import restore
from geld.paper.methods import AnyMethod
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job

with (
    running(globals()) as job,
    training_job(job, seconds=job.output.seconds) as (learner, task, _),
):
    baseline = restore(AnyMethod, job.params.run["baseline"])
    rng = Seeds(**job.params.run["seeds"]).generator("baseline")
    save_arrays(job.output[0], baseline.run(learner, task, rng))
