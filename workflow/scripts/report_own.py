"""Writes the report of a user's input."""

from pathlib import Path

from geld.pipeline.job import running
from geld.reviewing.results.opening import Results
from geld.reviewing.results.privacy import as_private_as
from geld.reviewing.web.offline import write_report

with running(globals()) as job:
    results = Results.open(Path(job.input.summary).parent)
    with as_private_as([Path(job.input.scores)], results.folder):
        write_report(Path(job.output.report), Path(job.output.pages), results)
