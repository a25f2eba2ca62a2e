"""Writes the record of a baseline's training run."""

from typing import TYPE_CHECKING

from geld.files import save_arrays
from geld.job import logged
from geld.methods import AnyMethod
from geld.seeds import Seeds
from geld.settings import restore
from geld.training_job import training_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

files, params, output = snakemake.input, snakemake.params, snakemake.output[0]
job = training_job(files, output, params, snakemake.resources, snakemake.threads)
with logged(snakemake.log[0]), job as (learner, task, _):
    baseline = restore(AnyMethod, params.run["baseline"])
    rng = Seeds(**params.run["seeds"]).generator("baseline")
    save_arrays(output, baseline.run(learner, task, rng))
