"""Writes the report of a user's input."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from geld.inputs.settings import Score
from geld.inputs.survey import read_shown
from geld.inputs.text import as_text
from geld.job import logged
from geld.results.folder import read_summary
from geld.results.ledger import Ledger
from geld.results.previews import previews
from geld.review import write_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    summary = read_summary(Path(snakemake.input.summary).parent)
    samples = read_shown(Score(**summary["config"]), snakemake.params.checksums)
    scores = pd.read_parquet(snakemake.input.scores)
    for name in ("id", "label", "suggested_label"):
        scores[name] = as_text(scores[name]).replace("", None)
    preview = partial(previews, samples, Ledger.load(snakemake.input.ledger))
    write_report(
        Path(snakemake.output.report), Path(snakemake.output.pages), scores, summary, preview
    )
