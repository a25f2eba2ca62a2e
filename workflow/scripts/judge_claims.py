"""Writes the table of the paper's claims."""

from geld.paper.claims.table import claims_table
from geld.paper.exhibits.study import Study
from geld.paper.tables import write_table
from geld.pipeline.job import running

with running(globals()) as job:
    studies = {name: Study.restore(each) for name, each in job.params.studies.items()}
    write_table(job.output, *claims_table(studies), job.params.caption, job.output.html)
