"""Writes the page that shows all of a run's figures and tables."""

from pathlib import Path

from geld.paper.exhibits.page import write_page
from geld.pipeline.job import running

with running(globals()) as job:
    params = job.params
    write_page(Path(job.output[0]), params.name, params.sections, params.left_out)
