"""Writes the learner with the settings that do best in cross-validation."""

from geld.base.seeds import Seeds
from geld.learners.choice import best_candidate
from geld.learners.storage import save_shared
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job

with running(globals()) as job, training_job(job) as (learner, task, _):
    save_shared(
        job.output[0], best_candidate(learner, task, Seeds(**job.params.learner["seeds"])), {}
    )
