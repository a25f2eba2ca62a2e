"""Writes a data set's test rows."""

from typing import TYPE_CHECKING

from geld.datasets import AnyDataset
from geld.job import logged
from geld.settings import restore

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    dataset = restore(AnyDataset, snakemake.params.dataset["settings"])
    test = dataset.test_examples(list(snakemake.input))
    test.save(snakemake.output.features, snakemake.output.labels)
