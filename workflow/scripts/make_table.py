"""Writes an experiment's table."""

from geld.paper.exhibits import make_table
from geld.paper.exhibits.study import Study
from geld.paper.tables import write_table
from geld.pipeline.job import running

with running(globals()) as job:
    table = make_table(Study.restore(job.params.study))
    write_table(job.output, *table, job.params.caption, job.output.html)
