"""Fails if too many rows are flagged."""

from pathlib import Path

from geld.base.errors import GeldError
from geld.detect.findings import excess
from geld.pipeline.job import running
from geld.reviewing.results.folder import read_summary

with running(globals()) as job:
    if line := excess(read_summary(Path(job.input.summary).parent), job.params.limit):
        raise GeldError(line)
