"""The last step of `geld score`: the scores under all decisions so far, in their files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geld.base.files import atomic, file_checksum
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.data.sources.files import read_samples
from geld.detect.assembly import vocabulary
from geld.review.decisions.gathering import gather_for_scores
from geld.review.decisions.spreadsheet import write_scores_csv
from geld.review.results.folder import write_summary
from geld.review.results.judging import Judge
from geld.review.results.opening import leave_cache
from geld.review.results.sheet_edits import note_sheet, replacing_sheet
from geld.review.rows.catalogue import Catalogue


def write_scores(
    folder: Path, cached: Mapping[str, str], samples: Samples | None, facts: Mapping[str, Any]
) -> None:
    """`cached` are the run's files, as `Results` names them. `facts` go into the summary."""
    settings, run = Score(**facts["config"]), facts["run_id"]
    if samples is None and settings.target.several_lines:  # An array has its votes to show.
        samples = read_samples(settings, settings.input)
    with replacing_sheet(folder) as (sheet, kept):
        judge = Judge(cached, settings)
        catalogue = Catalogue.of(judge.manifest.rows, samples, run)
        known = {**facts, **vocabulary(judge.manifest, judge.target)}
        found = gather_for_scores(folder, catalogue, known, settings.decisions)
        scores, summary = judge.scores(facts["method"], found.record.settled())
        write_scores_csv(sheet, scores, samples, run, found.for_the_sheet())
        checksum = file_checksum(sheet)
    note_sheet(folder, checksum)
    with atomic(folder / "scores.parquet") as scratch:
        scores.to_parquet(scratch, index=False)
    summary["input"] |= facts["input"]
    summary["warnings"] += found.warnings
    summary["warnings"] += [f"scores.csv was saved during the run. Kept as {k.name}." for k in kept]
    summary |= {key: value for key, value in facts.items() if key not in summary}
    summary["scores_csv_sha256"] = checksum
    leave_cache(folder, summary, catalogue, cached)
    write_summary(folder / "summary.json", summary)
