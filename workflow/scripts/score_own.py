"""Writes the scores and the summary of a user's input."""

from pathlib import Path
from typing import TYPE_CHECKING

from geld.files import atomic
from geld.inputs.settings import Score
from geld.inputs.survey import read_sets
from geld.job import logged
from geld.learners.shared import load_shared
from geld.prepared import Rows
from geld.results.assembly import assemble
from geld.results.folder import file_checksum, mark_current, write_summary
from geld.results.ledger import Ledger
from geld.results.spreadsheet import write_scores_csv
from geld.rounds import load_evidence

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    files, output, facts = snakemake.input, snakemake.output, snakemake.params.facts
    settings, rows = Score(**facts["config"]), Rows.load(files.rows)
    learner = (
        load_shared(files.shared)[0].dump() if files.get("shared") else snakemake.params.learner
    )
    scores, summary = assemble(
        Ledger.load(files.ledger),
        rows.classes,
        load_evidence(files.labels, files.means, rows),
        settings,
        {"learner": learner["kind"] if learner else "given predictions", **facts["method"]},
    )
    with atomic(output.parquet) as scratch:
        scores.to_parquet(scratch, index=False)
    samples, _ = read_sets(settings, snakemake.params.checksums)
    write_scores_csv(output.csv, scores, samples, facts["run_id"])
    summary["input"] |= facts["input"]
    summary |= {"run_id": facts["run_id"], "config": facts["config"], "learner": learner}
    write_summary(output.summary, summary | {"scores_csv_sha256": file_checksum(Path(output.csv))})
    mark_current(Path(output.marker))
