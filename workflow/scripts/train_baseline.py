"""Writes the record of a baseline's training run."""

from typing import TYPE_CHECKING

from geld.files import save_arrays
from geld.job import logged
from geld.learners.choice import restore_learner
from geld.methods import AnyMethod
from geld.prepared import Rows
from geld.seeds import Seeds
from geld.settings import restore
from geld.training import whole_task

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    run = snakemake.params.run
    rows = Rows.load(snakemake.input.rows)
    record = restore(AnyMethod, run["baseline"]).run(
        restore_learner(snakemake.params.learner["settings"]),
        whole_task(snakemake.input, rows, snakemake.resources.device, snakemake.threads),
        Seeds(**run["seeds"]).generator("baseline"),
    )
    save_arrays(snakemake.output[0], record)
