"""Writes the vectors of a shard of a user's texts."""

from pathlib import Path

from geld.base.files import save_array
from geld.data.backbones.runners import text_runner
from geld.pipeline.job import running

with running(globals()) as job:
    shard = job.params.shard
    backbone = text_runner(Path(job.input[0]), shard["device"], job.threads)
    save_array(job.output[0], backbone.embed(shard["texts"]))
