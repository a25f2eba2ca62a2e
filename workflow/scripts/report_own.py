"""Writes the report of a user's input."""

from pathlib import Path

from geld.pipeline.job import running
from geld.review.results.opening import Results
from geld.review.results.privacy import as_private_as
from geld.review.web.offline import write_report

with running(globals()) as job:
    results = Results.open(Path(job.input.summary).parent)
    with as_private_as([Path(job.input.scores)], results.folder):
        write_report(Path(job.output.report), Path(job.output.pages), results)
