"""Writes an experiment's table."""

from geld.paper.exhibits import make_table
from geld.paper.exhibits.study import Study
from geld.pipeline.job import running

with running(globals()) as job:
    table = make_table(Study.restore(job.params.study, job.input))
    files = job.output
    table.write(files.csv, files.md, files.tex, job.params.caption, files.html)
