"""Writes the tables that check the theory on its examples."""

from typing import TYPE_CHECKING

from geld.job import logged
from geld.theory.summaries import summarise

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params = snakemake.params
    for name, table in summarise(params.scaling, params.seed, params.trials).items():
        table.write(snakemake.output[name])
