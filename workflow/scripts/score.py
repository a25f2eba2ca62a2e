"""Writes one method's score table."""

from geld.base.files import map_array
from geld.base.settings import restore
from geld.core.prepared import Rows
from geld.core.scores import write_scores
from geld.paper.methods import AnyMethod
from geld.paper.methods.base import load_record
from geld.pipeline.job import running

with running(globals()) as job:
    labels = map_array(job.input.labels)
    method = restore(AnyMethod, job.params.method)
    rows = Rows.load(job.input.rows)
    scores = method.score(load_record(job.input.record, rows), labels)
    write_scores(job.output[0], scores, rows, labels)
