"""Writes what a model that is trained with one scheme of weights predicts for the test rows."""

from typing import TYPE_CHECKING

import numpy as np

from geld.files import map_array, save_array
from geld.job import logged
from geld.scores import read_scores
from geld.seeds import Seeds
from geld.training_job import training_job
from geld.weighting.retraining import retrain
from geld.weighting.schemes import sample_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

files, params, output = snakemake.input, snakemake.params, snakemake.output[0]
job = training_job(files, output, params, snakemake.resources, snakemake.threads)
with logged(snakemake.log[0]), job as (learner, task, _):
    scores = read_scores(files.scores) if files.get("scores") else np.zeros(len(task.data))
    weights = sample_weights(snakemake.wildcards.scheme, scores, task.data.labels)
    seeds = Seeds(params.seed, int(snakemake.wildcards.trial))
    save_array(output, retrain(learner, task, weights, map_array(files.test_features), seeds))
