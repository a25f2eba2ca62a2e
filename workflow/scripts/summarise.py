"""Writes the summary of a run of experiments."""

from typing import TYPE_CHECKING

from geld.experiments_summary import summarise
from geld.job import logged
from geld.results.folder import write_summary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_summary(snakemake.output[0], summarise(snakemake.params.facts))
