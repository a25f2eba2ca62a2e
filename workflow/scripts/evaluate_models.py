"""Writes an experiment's table of how its fold models do."""

from typing import TYPE_CHECKING

from geld.evaluation import MODEL_MEASURES, model_quality, over_trials
from geld.files import load_arrays, map_array
from geld.job import logged
from geld.methods import titles
from geld.methods.geld import Geld
from geld.tables import models_layout, write_table
from geld.truth import Truth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params, files = snakemake.params, snakemake.input
    results = [
        model_quality(
            Geld(**params.methods[case["method"]]),
            load_arrays(record),
            map_array(labels),
            Truth.load(truth),
        )
        for case, record, labels, truth in zip(
            params.cases, files.records, files.labels, files.truths, strict=True
        )
    ]
    summary = over_trials(params.cases, results, MODEL_MEASURES)
    write_table(snakemake.output, summary, models_layout(summary, titles(params.methods)))
