"""Writes the mean log-probabilities of the fold models."""

from typing import TYPE_CHECKING

from geld.files import save_arrays
from geld.job import logged
from geld.predictions import aggregate
from geld.prepared import Rows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    ensemble = aggregate(snakemake.input.predictions, Rows.load(snakemake.input.rows))
    save_arrays(snakemake.output[0], vars(ensemble.means()))
