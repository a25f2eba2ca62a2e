"""Writes what a model that is trained with one scheme of weights predicts for the test rows."""

import numpy as np

from geld.base.files import map_array, save_array
from geld.base.seeds import Seeds
from geld.core.scores import read_scores
from geld.paper.methods.base import load_record
from geld.paper.methods.flagged import Flagged
from geld.paper.pruning import Pruning
from geld.paper.weighting import retrain, sample_weights
from geld.pipeline.job import running
from geld.pipeline.training_job import training_job

with running(globals()) as job, training_job(job) as (learner, task, rows):
    files, params, output = job.input, job.params, job.output[0]
    scores = read_scores(files.scores) if files.get("scores") else np.zeros(len(task.data))
    seeds, labels = Seeds(params.seed, int(job.wildcards.trial)), task.data.labels
    if pruning := Pruning.named(job.wildcards.scheme):
        doubt = None
        if pruning.needs_flags:
            doubt = Flagged().score(load_record(files.means, rows), labels)
        rng = seeds.generator("pruning")
        kept = pruning.rows(map_array(files.features), labels, scores, doubt, rng)
        weights = np.isin(np.arange(len(labels)), kept).astype(float)
    else:
        weights = sample_weights(job.wildcards.scheme, scores, labels)
    save_array(output, retrain(learner, task, weights, map_array(files.test_features), seeds))
