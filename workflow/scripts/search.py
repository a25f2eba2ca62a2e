"""Writes the learner with the settings that do best in cross-validation."""

from typing import TYPE_CHECKING

from geld.job import logged
from geld.learners.search import best_candidate
from geld.learners.shared import save_shared
from geld.seeds import Seeds
from geld.training_job import training_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

files, params, output = snakemake.input, snakemake.params, snakemake.output[0]
job = training_job(files, output, params, snakemake.resources, snakemake.threads)
with logged(snakemake.log[0]), job as (learner, task, _):
    save_shared(output, best_candidate(learner, task, Seeds(**params.learner["seeds"])), {})
