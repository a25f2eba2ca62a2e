"""The jobs that score a user's own data, added to the plan that the fold rules read."""

import os
from dataclasses import astuple
from pathlib import Path
from typing import Any

from geld.arrays import blocks
from geld.errors import GeldError
from geld.files import file_checksum
from geld.inputs import parquet
from geld.inputs.limits import check_disk
from geld.inputs.settings import Score
from geld.inputs.shards import shard_size
from geld.inputs.survey import digest, file_stamps, survey
from geld.inputs.text import fold
from geld.learners.base import Learner
from geld.learners.choice import named_learner
from geld.learners.own import Python
from geld.plan import Plan
from geld.provenance import seed_record
from geld.results.folder import check_folder, make_way
from geld.seeds import Seeds

DEFAULT_BACKBONE = "facebook/dinov2-small"
PIXEL_SIDE = 32
_READING = {
    "input",
    "label",
    "id",
    "group",
    "image",
    "ignore",
    "header",
    "sheet",
    "trusted",
    "folds",
}


class OwnPlan:
    def __init__(self, plan: Plan, settings: Score) -> None:
        config = plan.config
        self._plan, self.settings = plan, settings
        check_folder(config.folder, settings)
        self.learner: Learner | None = None
        if settings.learner is not None:
            self.learner = named_learner(settings.learner, config.learners)
        self._survey = survey(settings)
        self.backbone = self._backbone()
        self.predictions = self._predictions()
        shards = self._shards()
        reading = settings.model_dump(mode="json", include=_READING)
        checksums = self._survey.checksums
        self.data = plan.add("own", None, reading=reading, checksums=checksums, shards=shards)
        rows = [fold(name or "") for name in (settings.sheet, settings.label, settings.id)]
        # The letter keeps a spreadsheet from taking it for a number.
        self.run_id = "r" + digest([checksums[0], settings.header, *rows])[:15]
        self._state = digest([checksums, file_stamps(ref.path for ref in self._survey.images)])
        seeds = Seeds(config.seed)
        self.wildcards: dict[str, Any] = {
            "data": self.data,
            "labels": plan.add("given", None),
            "split": plan.add_split(settings.folds, seeds),
            "model": plan.add_model(self.learner, seeds),
            "repeats": settings.repeats,
        }
        self._given_checksums = [file_checksum(file) for file in self.predictions]
        self.given = plan.add("given", None, files=self._given_checksums)
        self.n_files = 0 if self.predictions else settings.repeats * settings.folds
        self.key = digest([self.wildcards, self.given, self.facts()])[:16]

    def facts(self) -> dict[str, Any]:
        """What the summary records of the input and the settings."""
        settings, seed = self.settings, self._plan.config.seed
        trained = {"repeats": settings.repeats, "folds": settings.folds, "seed": seed}
        return {
            "run_id": self.run_id,
            "input": {
                "name": settings.input.name,
                "sha256": self._survey.checksums[0],
                "state": self._state,
                "relative_path": os.path.relpath(
                    settings.input, self._plan.config.folder.resolve()
                ),
            },
            "method": {"backbone": self.backbone, **trained},
            "config": settings.model_dump(mode="json"),
            "seeds": seed_record(seed, [Seeds(seed).trial]),
            "checksums": self._checksums(),
            "execution": {"device": self._plan.config.device, "threads": self._plan.config.threads},
        }

    def start(self, prepared: Path) -> str | None:
        """Runs before the first job. Returns a line for the user, if there is one."""
        folder = self._plan.config.folder
        if self._survey.images and not prepared.exists():
            check_disk(folder, len(self._survey.images), self._survey.n_classes, self.n_files)
        kept = make_way(folder, self._state)
        return f"Your edited scores.csv is kept as {kept.resolve()}" if kept else None

    def _checksums(self) -> dict[str, Any]:
        """Of every file of the user's that the scores depend on."""
        found: dict[str, Any] = dict(
            zip(("input", "trusted"), self._survey.checksums, strict=False)
        )
        if self.predictions:
            found["predictions"] = self._given_checksums
        if isinstance(self.learner, Python):
            found["learner"] = self.learner.checksum()
        return found

    def _backbone(self) -> str | None:
        name, images = self.settings.backbone, bool(self._survey.images)
        if self.learner is not None and self.learner.needs_images:
            if not images:
                raise GeldError(f"'{self.settings.learner}' needs images, and the input has none.")
            if name not in (None, "none"):
                raise GeldError(
                    f"'{self.settings.learner}' trains on pixels, so it takes no backbone."
                )
            return None
        if not images or name == "none" or self.settings.predictions:
            return None
        return name or DEFAULT_BACKBONE

    def _shards(self) -> list[str]:
        refs, side = self._survey.images, self.settings.side
        backbone = None
        if self.backbone is not None:
            backbone = self._plan.add(
                "backbone",
                None,
                name=self.backbone,
                files=file_stamps(sorted(Path(self.backbone).glob("*"))),
                side=side,
                small_images=self._survey.small_images,
            )
        return [
            self._plan.add(
                "shard",
                None,
                images=list(map(astuple, refs[block])),
                files=file_stamps(ref.path for ref in refs[block]),
                backbone=backbone,
                side=side or PIXEL_SIDE,
            )
            for block in blocks(len(refs), shard_size(len(refs)))
        ]

    def _predictions(self) -> list[Path]:
        if self.settings.predictions is None:
            return []
        files = parquet.parts(self.settings.predictions)
        if not files:
            raise GeldError(f"{self.settings.predictions} holds no .parquet files of predictions.")
        return files
