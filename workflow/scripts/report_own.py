"""Writes the report of a user's input."""

from functools import partial
from pathlib import Path

import pandas as pd

from geld.base.text import as_text
from geld.data.ledger import Ledger
from geld.data.settings import Score
from geld.data.survey import read_shown
from geld.pipeline.job import running
from geld.review.folder import read_summary
from geld.review.report.content import previews
from geld.review.report.pages import write_report

with running(globals()) as job:
    summary = read_summary(Path(job.input.summary).parent)
    samples = read_shown(Score(**summary["config"]), job.params.checksums)
    scores = pd.read_parquet(job.input.scores)
    for name in ("id", "label", "suggested_label"):
        scores[name] = as_text(scores[name]).replace("", None)
    preview = partial(previews, samples, Ledger.load(job.input.ledger))
    write_report(Path(job.output.report), Path(job.output.pages), scores, summary, preview)
