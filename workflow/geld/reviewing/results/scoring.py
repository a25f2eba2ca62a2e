"""The last step of `geld score`: the scores under all decisions so far, in their files."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from geld.base.files import atomic, file_checksum, map_array
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.data.sources.files import read_samples
from geld.detect.assembly import vocabulary
from geld.reviewing.decisions.gathering import gather_for_scores
from geld.reviewing.decisions.spreadsheet import write_scores_csv
from geld.reviewing.results.deliveries import content_of, continue_audit, note_scores, register
from geld.reviewing.results.earlier import take_over
from geld.reviewing.results.folder import keep_private, private_sources, write_summary
from geld.reviewing.results.judging import Judge
from geld.reviewing.results.opening import leave_cache
from geld.reviewing.results.privacy import as_private_as
from geld.reviewing.results.sheet_edits import note_sheet, replacing_sheet
from geld.reviewing.rows.catalogue import Catalogue
from geld.reviewing.rows.history import RowHistory


def write_scores(
    folder: Path, cached: Mapping[str, str], samples: Samples | None, facts: Mapping[str, Any]
) -> None:
    """Writes the scores and the summary. If it fails, the folder's results are as they were.

    `cached` are the run's files, as `Results` names them. `facts` go into the summary.
    """
    settings, run = Score(**facts["config"]), facts["run_id"]
    keep_private(folder, settings)
    # Every file is written under another name, and takes its own as this block ends.
    with as_private_as(private_sources(settings), folder), ExitStack() as pending:
        summary_file = pending.enter_context(atomic(folder / "summary.json"))
        scores_file = pending.enter_context(atomic(folder / "scores.parquet"))
        with replacing_sheet(folder) as (sheet, keep_edits):
            judge, history = Judge(cached, settings), RowHistory(folder)
            before, released = take_over(folder, history)
            manifest = judge.manifest
            # An array has its votes to show, and a narrow one its columns to know rows by.
            if samples is None and (judge.target.several_lines or manifest.kind == "table"):
                samples = read_samples(settings, settings.input)
            catalogue = Catalogue.of(manifest.rows, samples, run, history)
            known = {**facts, **vocabulary(manifest, judge.target)}
            vectors = None
            if manifest.kind == "embeddings" and "features" in cached:
                vectors = map_array(cached["features"]), manifest.scored
            now = register(folder, catalogue, content_of(catalogue, samples, vectors), known)
            found = gather_for_scores(folder, catalogue, known, settings.decisions, released)
            settled, seed = found.record.settled(), facts["method"]["seed"]
            order = continue_audit(before, now, manifest.scored, bool(settled), seed)
            judge.continue_audit(order, now)
            scores, summary = judge.scores(facts["method"], settled, found.record.second_looks())

            write_scores_csv(sheet, scores, samples, run, found.for_the_sheet())
            scores.to_parquet(scores_file, index=False)
            summary["input"] |= facts["input"]
            summary["changes"] = note_scores(before, now, scores)
            summary["warnings"] += found.warnings
            if kept := keep_edits():
                summary["warnings"].append(
                    f"scores.csv was saved during the run. Kept as {kept.name}."
                )
            summary |= {key: value for key, value in facts.items() if key not in summary}
            summary["scores_csv_sha256"] = file_checksum(sheet)
            write_summary(summary_file, summary)
            leave_cache(folder, summary, catalogue, cached)
            history.save()
            found.save()
    note_sheet(folder, summary["scores_csv_sha256"])
