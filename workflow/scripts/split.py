"""Writes each sample's fold in one repeat."""

from geld.base.files import map_array, save_array
from geld.base.seeds import Seeds
from geld.core.prepared import Rows
from geld.learners.training import split
from geld.pipeline.job import running

with running(globals()) as job:
    settings, rows = job.params.split, Rows.load(job.input.rows)
    labels, seeds = map_array(job.input.labels), Seeds(**settings["seeds"])
    k = int(job.wildcards.k)
    save_array(job.output[0], split(rows, labels, settings["folds"], seeds, k))
