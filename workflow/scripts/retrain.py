"""Writes what a model that is trained with one scheme of weights predicts for the test rows."""

from typing import TYPE_CHECKING

from geld.files import map_array, save_array
from geld.job import logged
from geld.learners.shared import job_learner
from geld.prepared import Rows
from geld.scores import read_scores
from geld.seeds import Seeds
from geld.training import whole_task, with_shared
from geld.weighting.retraining import retrain
from geld.weighting.schemes import sample_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    files = snakemake.input
    task = whole_task(files, Rows.load(files.rows), snakemake.resources.device, snakemake.threads)
    learner, shared = job_learner(files.get("shared"), snakemake.params.learner)
    predicted = retrain(
        learner,
        with_shared(task, learner, shared),
        sample_weights(snakemake.wildcards.scheme, read_scores(files.scores), task.data.labels),
        map_array(files.test_features),
        Seeds(snakemake.params.seed, int(snakemake.wildcards.trial)),
    )
    save_array(snakemake.output[0], predicted)
