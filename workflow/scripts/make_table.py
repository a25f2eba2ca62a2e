"""Writes an experiment's table."""

from geld.base.files import save_text
from geld.paper.exhibits import make_table
from geld.paper.exhibits.study import Study
from geld.paper.tables import write_table
from geld.pipeline.job import running

with running(globals()) as job:
    study = Study.restore(job.params.study)
    table = make_table(study)
    write_table(job.output, *table, job.params.caption)
    save_text(job.output.html, table.readable.to_html(index=False, border=0, escape=True))
