"""Writes the weights that fold jobs start from."""

from typing import TYPE_CHECKING

from geld.files import map_array, save_arrays
from geld.forms import Form
from geld.job import logged
from geld.seeds import Seeds
from geld.training import without_fold
from geld.training_job import training_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

files, params, output = snakemake.input, snakemake.params, snakemake.output[0]
job = training_job(files, output, params, snakemake.resources, snakemake.threads)
with logged(snakemake.log[0]), job as (learner, task, _):
    m = int(snakemake.wildcards.m)
    fold_task, _held_out = without_fold(task, map_array(files.folds), m)
    rng = Seeds(**params.split["seeds"]).generator("pretrain", m=m)
    save_arrays(output, Form(**params.learner["form"]).pretrain(learner, fold_task, rng))
