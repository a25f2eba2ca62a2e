"""Writes each sample's margin, as ground truth."""

from geld.base.files import map_array, save_array
from geld.base.seeds import Seeds
from geld.paper.evaluation.margins import svm_margins
from geld.paper.evaluation.truth import Truth
from geld.pipeline.job import running

with running(globals()) as job:
    features, truth = map_array(job.input.features), Truth.load(job.input.truth)
    rng = Seeds(job.params.seed).generator("margins")
    save_array(job.output[0], svm_margins(features, truth.labels, rng))
