"""Writes an experiment's table of precision, recall and F1."""

from typing import TYPE_CHECKING

from geld.evaluation import DETECTION_MEASURES, detection, over_trials
from geld.job import logged
from geld.methods import titles
from geld.scores import read_scores
from geld.tables import detection_layout, write_table
from geld.truth import Truth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params = snakemake.params
    results = [
        detection(read_scores(scores), Truth.load(truth).corrupted, params.r)
        for scores, truth in zip(snakemake.input.scores, snakemake.input.truths, strict=True)
    ]
    summary = over_trials(params.cases, results, DETECTION_MEASURES)
    write_table(snakemake.output, summary, detection_layout(summary, titles(params.methods)))
