"""Writes the prepared data of a user's input, and its ledger."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from geld.inputs.limits import check_disk
from geld.inputs.preparation import prepare
from geld.inputs.settings import Score
from geld.inputs.shards import Decoded
from geld.inputs.survey import read_sets
from geld.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    settings, output = Score(**snakemake.params.data["reading"]), snakemake.output
    samples, trusted = read_sets(settings, snakemake.params.data["checksums"])
    decoded = Decoded.load(snakemake.input) if snakemake.input else None
    prepared = prepare(samples, trusted, settings.folds, decoded)
    rows, n_files = prepared.rows, snakemake.resources.predictions_files
    check_disk(Path(output.rows).parent, len(rows.ids), len(rows.classes), n_files)
    rows.save(output.rows)
    prepared.data.save(output.features, output.labels)
    prepared.data.take(np.arange(0)).save(output.validation_features, output.validation_labels)
    prepared.ledger.save(output.ledger)
