"""Writes a fetched backbone's weights as a learner's initial ones."""

from typing import TYPE_CHECKING

from geld.files import save_arrays
from geld.job import logged
from geld.learners.deep_resnet import body_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    save_arrays(snakemake.output[0], body_weights(snakemake.input[0]))
