"""Writes the mean log-probabilities of the fold models."""

from geld.core.predictions import aggregate
from geld.core.prepared import Rows
from geld.pipeline.job import running

with running(globals()) as job:
    files, source = job.input.get("predictions"), None
    if job.input.get("manifest"):  # Files that were made elsewhere name their rows by id.
        from geld.data.manifest import Manifest

        files, source = job.params.files, Manifest.load(job.input.manifest)
    ensemble = aggregate(files, Rows.load(job.input.rows), source)
    ensemble.means().save(job.output[0])
