"""What planning found in a table, kept so that a later plan need not read the table again."""

import json
from contextlib import suppress
from pathlib import Path

from geld.base.files import digest, save_text
from geld.base.version import __version__
from geld.data.backbones.prose import Prose
from geld.data.settings import Score
from geld.data.survey import Survey, input_checksums, survey
from geld.pipeline.planning.stages import stage


def recalled_survey(folder: Path, settings: Score, *, learns_pixels: bool) -> Survey:
    checksums = input_checksums(settings)
    with suppress(OSError, ValueError):
        prose = Prose(**json.loads(_record(folder, settings, checksums).read_bytes()))
        return Survey(settings, checksums, prose=prose)
    return survey(settings, checksums, learns_pixels=learns_pixels)


def keep_survey(folder: Path, found: Survey) -> None:
    """Not one of images, which can change while the table that names them does not."""
    record = _record(folder, found.settings, found.checksums)
    if not (found.images or record.exists()):
        save_text(record, json.dumps(vars(found.prose)))


def _record(folder: Path, settings: Score, checksums: list[str]) -> Path:
    values = settings.model_dump(mode="json", exclude={"decisions", "mu", "fail_above"})
    key = digest([values, checksums, stage("prepare"), __version__])
    return folder / "work" / "surveys" / f"{key[:16]}.json"
