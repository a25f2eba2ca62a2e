"""Writes the scores and the summary of a user's input."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from geld.ensemble import Means
from geld.estimate.evidence import Evidence
from geld.files import atomic, file_checksum, load_arrays, map_array
from geld.inputs.settings import Score
from geld.inputs.survey import read_shown
from geld.job import logged
from geld.learners.shared import load_shared
from geld.prepared import Rows
from geld.provenance import package_versions
from geld.results.assembly import assemble
from geld.results.folder import mark_current, write_summary
from geld.results.ledger import Ledger
from geld.results.spreadsheet import write_scores_csv

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    files, output, facts = snakemake.input, snakemake.output, snakemake.params.facts
    settings, rows = Score(**facts["config"]), Rows.load(files.rows)
    learner = (
        load_shared(files.shared)[0].dump() if files.get("shared") else snakemake.params.learner
    )
    given, trusted = np.split(map_array(files.labels), [rows.n_scored])
    scores, summary = assemble(
        Ledger.load(files.ledger),
        rows.classes,
        Evidence(given, trusted, [Means(**load_arrays(files.means))]),
        settings,
        {"learner": learner["kind"] if learner else "given predictions", **facts["method"]},
    )
    with atomic(output.parquet) as scratch:
        scores.to_parquet(scratch, index=False)
    samples = read_shown(settings, snakemake.params.checksums)
    write_scores_csv(output.csv, scores, samples, facts["run_id"])
    summary["input"] |= facts["input"]
    summary |= {key: facts[key] for key in ("run_id", "config", "execution", "seeds", "checksums")}
    summary |= {"learner": learner, "packages": package_versions()}
    write_summary(output.summary, summary | {"scores_csv_sha256": file_checksum(Path(output.csv))})
    mark_current(Path(output.marker))
