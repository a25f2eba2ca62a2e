"""Writes the scores and the summary of a user's input."""

from pathlib import Path

from geld.base.files import atomic, file_checksum, load_arrays, map_array
from geld.core.ensemble import Means
from geld.core.prepared import Rows
from geld.data.ledger import Ledger
from geld.data.settings import Score
from geld.data.survey import read_shown
from geld.detect.assembly import assemble, evidence_of
from geld.learners.shared import load_shared
from geld.pipeline.job import running
from geld.pipeline.stages import package_versions
from geld.review.decisions import decided_labels
from geld.review.folder import mark_current, write_summary
from geld.review.spreadsheet import write_scores_csv

with running(globals()) as job:
    files, output, facts = job.input, job.output, job.params.facts
    settings, rows = Score(**facts["config"]), Rows.load(files.rows)
    learner = load_shared(files.shared)[0].dump() if files.get("shared") else job.params.learner
    ledger, decided = Ledger.load(files.ledger), {}
    if settings.decisions:
        # A reviewer agreed to the suggestion that their file shows, and not to a later one.
        unjudged = ledger.rows.assign(suggested_label="")
        names = {
            "classes": rows.target.names.tolist(),
            "run_id": facts["run_id"],
            "columns": ledger.uses,
        }
        decided = decided_labels(settings.decisions, unjudged, names)
    scores, summary = assemble(
        ledger,
        rows.target,
        evidence_of(ledger, map_array(files.labels), Means(**load_arrays(files.means))),
        settings,
        {"learner": learner["kind"] if learner else "given predictions", **facts["method"]},
        decided,
    )
    with atomic(output.parquet) as scratch:
        scores.to_parquet(scratch, index=False)
    samples = read_shown(settings, job.params.checksums)
    write_scores_csv(output.csv, scores, samples, facts["run_id"], decided)
    summary["input"] |= facts["input"]
    summary |= {key: facts[key] for key in ("run_id", "config", "execution", "seeds", "checksums")}
    summary |= {"learner": learner, "packages": package_versions()}
    write_summary(output.summary, summary | {"scores_csv_sha256": file_checksum(Path(output.csv))})
    mark_current(Path(output.marker))
