"""Writes each sample's fold in one repeat."""

from typing import TYPE_CHECKING

from geld.files import map_array, save_array
from geld.job import logged
from geld.prepared import Rows
from geld.seeds import Seeds
from geld.training import split

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    settings, rows = snakemake.params.split, Rows.load(snakemake.input.rows)
    assignment = split(
        map_array(snakemake.input.labels),
        rows.n_scored,
        rows.groups,
        settings["folds"],
        Seeds(**settings["seeds"]),
        int(snakemake.wildcards.k),
    )
    save_array(snakemake.output[0], assignment)
