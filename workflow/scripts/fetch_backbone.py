"""Writes a backbone, with the side that it is to see."""

from pathlib import Path

from geld.data.backbones.images import fetch_backbone
from geld.pipeline.job import running

with running(globals()) as job:
    wanted = job.params.backbone
    name, side, revision = wanted["name"], wanted["side"], wanted["revision"]
    fetch_backbone(name, side, Path(job.output[0]), revision, exact=wanted["exact"])
