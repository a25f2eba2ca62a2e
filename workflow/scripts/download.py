"""Fetches one file."""

from geld.paper.remote import download
from geld.pipeline.job import running

with running(globals()) as job:
    download(job.params.url, job.wildcards.sha256, job.output[0])
