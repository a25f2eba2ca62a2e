"""Writes the predictions of one fold model."""

from typing import TYPE_CHECKING

from geld.files import map_array
from geld.job import logged
from geld.learners.shared import job_learner
from geld.predictions import write_predictions
from geld.prepared import Rows
from geld.seeds import Seeds
from geld.training import train_fold, whole_task, with_shared

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    files, rows = snakemake.input, Rows.load(snakemake.input.rows)
    task = whole_task(files, rows, snakemake.resources.device, snakemake.threads)
    learner, shared = job_learner(files.get("shared"), snakemake.params.learner)
    task = with_shared(task, learner, shared)
    seeds = Seeds(**snakemake.params.split["seeds"])
    k, m = int(snakemake.wildcards.k), int(snakemake.wildcards.m)
    predictions = train_fold(learner, task, map_array(files.folds), seeds, k, m)
    write_predictions(snakemake.output[0], predictions, rows)
