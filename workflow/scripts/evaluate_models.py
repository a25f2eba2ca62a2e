"""Writes an experiment's table of how its fold models do."""

from typing import TYPE_CHECKING

from geld.evaluation import MODEL_MEASURES, model_quality, over_trials
from geld.files import load_arrays, map_array
from geld.job import logged
from geld.methods.geld import Geld
from geld.tables import models_layout, write_table
from geld.truth import Truth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    entries, files = snakemake.params.entries, snakemake.input
    results = [
        model_quality(
            Geld(**entry["method"]),
            load_arrays(record),
            map_array(labels),
            Truth.load(truth),
        )
        for entry, record, labels, truth in zip(
            entries, files.records, files.labels, files.truths, strict=True
        )
    ]
    summary = over_trials([entry["names"] for entry in entries], results, MODEL_MEASURES)
    titles = {entry["names"]["method"]: entry["titles"]["method"] for entry in entries}
    write_table(snakemake.output, summary, models_layout(summary, titles))
