"""Writes a fetched backbone's weights as a learner's initial ones."""

from geld.base.files import save_arrays
from geld.learners.neural.architectures import body_weights
from geld.pipeline.job import running

with running(globals()) as job:
    save_arrays(job.output[0], body_weights(job.input[0]))
