"""Writes the mean log-probabilities of models that were trained elsewhere."""

from typing import TYPE_CHECKING

from geld.files import save_arrays
from geld.job import logged
from geld.predictions import aggregate
from geld.prepared import Rows
from geld.results.ledger import Ledger

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    locate = Ledger.load(snakemake.input.ledger).locate
    ensemble = aggregate(snakemake.params.files, Rows.load(snakemake.input.rows), locate)
    save_arrays(snakemake.output[0], vars(ensemble.means()))
