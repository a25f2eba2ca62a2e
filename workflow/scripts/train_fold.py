"""Writes the predictions of one fold model."""

from typing import TYPE_CHECKING

from geld.files import map_array
from geld.forms import Form
from geld.job import logged
from geld.predictions import write_predictions
from geld.seeds import Seeds
from geld.training import train_fold
from geld.training_job import training_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

files, params, output = snakemake.input, snakemake.params, snakemake.output[0]
job = training_job(files, output, params, snakemake.resources, snakemake.threads)
with logged(snakemake.log[0]), job as (learner, task, rows):
    seeds, form = Seeds(**params.split["seeds"]), Form(**params.learner.get("form", {}))
    k, m = int(snakemake.wildcards.k), int(snakemake.wildcards.m)
    predictions = train_fold(learner, task, map_array(files.folds), seeds, k, m, form)
    write_predictions(output, predictions, rows)
