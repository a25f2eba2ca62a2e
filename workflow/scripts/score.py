"""Writes one method's score table."""

from geld.base.files import load_arrays, map_array
from geld.base.settings import restore
from geld.core.prepared import Rows
from geld.core.scores import write_scores
from geld.paper.methods import AnyMethod
from geld.pipeline.job import running

with running(globals()) as job:
    labels = map_array(job.input.labels)
    method = restore(AnyMethod, job.params.method)
    scores = method.score(load_arrays(job.input.record), labels)
    write_scores(job.output[0], scores, Rows.load(job.input.rows), labels)
