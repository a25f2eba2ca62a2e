"""Writes the table of the paper's claims."""

from geld.paper.claims.table import claims_table
from geld.paper.exhibits.study import Study
from geld.pipeline.job import running

with running(globals()) as job:
    studies = {name: Study.restore(each, job.input) for name, each in job.params.studies.items()}
    files = job.output
    table = claims_table(studies, **job.params.choice)
    table.write(files.csv, files.md, files.tex, job.params.caption, files.html)
