"""Writes each sample's margin, as ground truth."""

from typing import TYPE_CHECKING

from geld.files import map_array, save_array
from geld.job import logged
from geld.margins import svm_margins
from geld.seeds import Seeds
from geld.truth import Truth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    features, truth = map_array(snakemake.input.features), Truth.load(snakemake.input.truth)
    rng = Seeds(snakemake.params.seed).generator("margins")
    save_array(snakemake.output[0], svm_margins(features, truth.labels, rng))
