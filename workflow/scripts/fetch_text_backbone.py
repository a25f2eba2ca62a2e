"""Writes a sentence encoder."""

from pathlib import Path

from geld.data.backbones.texts import fetch_text_backbone
from geld.pipeline.job import running

with running(globals()) as job:
    wanted = job.params.backbone
    fetch_text_backbone(wanted["name"], wanted["revision"], Path(job.output[0]))
