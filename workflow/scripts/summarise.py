"""Writes the summary of a run of experiments."""

from geld.pipeline.job import running
from geld.pipeline.planning.summaries import summarise
from geld.reviewing.results.folder import write_summary

with running(globals()) as job:
    write_summary(job.output[0], summarise(job.params.facts))
