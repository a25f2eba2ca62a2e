"""Writes the predictions of one fold model."""

from typing import TYPE_CHECKING

from geld.files import map_array
from geld.job import logged
from geld.learners import AnyLearner
from geld.predictions import write_predictions
from geld.prepared import Rows
from geld.seeds import Seeds
from geld.settings import restore
from geld.training import train_fold, whole_task

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    rows = Rows.load(snakemake.input.rows)
    predictions = train_fold(
        restore(AnyLearner, snakemake.params.learner["settings"]),
        whole_task(snakemake.input, rows, snakemake.resources.device, snakemake.threads),
        map_array(snakemake.input.folds),
        Seeds(**snakemake.params.split["seeds"]),
        int(snakemake.wildcards.k),
        int(snakemake.wildcards.m),
    )
    write_predictions(snakemake.output[0], predictions, rows)
