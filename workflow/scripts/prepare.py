"""Writes a data set's prepared data, and its labels as ground truth."""

from typing import TYPE_CHECKING

import numpy as np

from geld.datasets import AnyDataset
from geld.job import logged
from geld.prepared import save_features
from geld.settings import restore
from geld.truth import Truth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    dataset = restore(AnyDataset, snakemake.params.dataset["settings"])
    prepared = dataset.prepare(list(snakemake.input))
    output = snakemake.output
    prepared.rows.save(output.rows)
    save_features(output.features, prepared.train.features)
    prepared.validation.save(output.validation_features, output.validation_labels)
    untouched = np.zeros(len(prepared.train), dtype=bool)
    Truth(prepared.train.labels, untouched, prepared.positions, prepared.uncertainty).save(
        output.truth
    )
