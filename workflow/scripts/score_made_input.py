"""Runs `geld score` on an input that did not exist when the workflow was planned."""

import json
import sys
from pathlib import Path

from geld.base.files import save_text
from geld.cli import main
from geld.pipeline.job import running

with running(globals()) as job:
    values, output = job.params.config, job.output
    save_text(output.config, json.dumps(values, default=str))
    words = [str(values["score"]["input"]), "--out", str(Path(output.summary).parent)]
    if status := main(["score", *words, "--config", output.config, "--cores", str(job.threads)]):
        sys.exit(status)
