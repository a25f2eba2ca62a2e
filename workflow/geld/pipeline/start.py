"""What a run does once it is planned, before its first job."""

import sys
from pathlib import Path

from geld.base.errors import NOTE
from geld.base.limits import check_disk
from geld.pipeline.planning.paths import Paths
from geld.pipeline.planning.plan import Plan
from geld.reviewing.results.folder import keep_private, make_way
from geld.reviewing.results.sheet_edits import note_sheet


def note(text: str) -> None:
    print(NOTE + text, file=sys.stderr)


def predictions_files(plan: Plan) -> int:
    """How many predictions files the run on a user's input writes."""
    settings = plan.input.scored.files.settings
    return settings.repeats * settings.folds * settings.trains


def start(plan: Plan, paths: Paths) -> None:
    plan.pinned.save()
    for table in plan.tables.values():
        table.save(plan.config.folder)
    if not plan.own:
        return
    folder, survey = plan.config.folder, plan.input.learnt.survey
    if survey.images and not Path(paths.own(paths.rows)).exists():
        check_disk(folder, len(survey.images), survey.n_classes, predictions_files(plan))
    keep_private(folder, plan.input.scored.files.settings)
    plan.input.learnt.save(folder)
    shards = paths.text_shards(plan.own)
    if not all(Path(shard).exists() for shard in shards):
        note(
            f"Embedding {len(survey.prose.texts):,} texts with {survey.prose.backbone}. "
            "--text-backbone none is faster, and uses their words alone."
        )
    if kept := make_way(folder):
        note(f"Your edited scores.csv is kept as {kept.resolve()}")
    note_sheet(folder)
