"""Writes an experiment's table."""

from typing import TYPE_CHECKING

from geld.exhibits import make_table
from geld.exhibits.study import Study
from geld.job import logged
from geld.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    study = Study.restore(snakemake.params.study)
    write_table(snakemake.output, *make_table(study), snakemake.params.caption)
