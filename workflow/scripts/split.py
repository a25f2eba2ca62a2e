"""Writes each sample's fold in one repeat."""

from typing import TYPE_CHECKING

from geld.files import map_array, save_array
from geld.folds import assign_folds
from geld.job import logged
from geld.prepared import Rows
from geld.seeds import generator

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    split = snakemake.params.split
    folds = assign_folds(
        map_array(snakemake.input.labels),
        split["folds"],
        generator(split["seed"], split["trial"], "split", int(snakemake.wildcards.k)),
        Rows.load(snakemake.input.rows).groups,
    )
    save_array(snakemake.output[0], folds)
