"""The folders of the jobs on a user's input, and on its reference if it has one."""

from dataclasses import astuple, dataclass
from typing import Any

from geld.base.arrays import blocks
from geld.base.files import file_checksum, file_stamps
from geld.base.seeds import Seeds
from geld.data.backbones.embedding import shard_size
from geld.data.backbones.image_sizes import PIXEL_SIDE, tuned_backbone, tuning_side
from geld.data.backbones.prose import Prose
from geld.data.backbones.texts import can_be_fetched
from geld.data.settings import Score
from geld.data.survey import Survey, survey_batch
from geld.learners.base import Learner
from geld.learners.choice import named_learner
from geld.learners.fine_tune.learner import FineTune
from geld.learners.tasks.dispatch import check_for_batches, check_learner
from geld.pipeline.planning.folders import KEPT, TEXT_BACKBONES, Keys, Steps
from geld.pipeline.planning.surveys import recalled_survey
from geld.review.results.folder import check_folder


@dataclass(frozen=True)
class Input:
    survey: Survey
    learning: Survey
    """Of the rows that models learn from."""
    keys: Keys


def add_input(steps: Steps, settings: Score, *, in_job: bool) -> Input:
    config = steps.config
    check_folder(config.folder, settings)
    learner = None if settings.learner is None else named_learner(settings.learner, config.learners)
    check_learner(learner, settings.target)
    if keeps := settings.reference is not None:
        check_for_batches(learner, settings.target)
    own = learning = recalled_survey(
        config.folder, settings.learning(), learns_pixels=bool(learner and learner.needs_images)
    )
    backbone, side = _add_backbone(steps, learning, learner)
    tuned = backbone if isinstance(learner, FineTune) else None
    text_backbone, prose = _add_text_backbone(steps, learning, in_job=in_job)

    def source(of: Survey, texts: Prose) -> dict[str, Any]:
        """What the features depend on."""
        return {
            "reading": of.settings.reading(),
            "checksums": of.checksums,
            "shards": _add_shards(steps, of, None if tuned else backbone, side),
            "prose": vars(texts) | {"texts": []},
            "text_shards": [
                steps.add("shard", "text", texts=each, backbone=text_backbone)
                for each in texts.shards()
            ],
        }

    given = settings.probabilities and file_checksum(settings.probabilities)
    seeds, options = Seeds(config.seed), {"probabilities": given, "keeps": keeps}
    keys = {
        "data": steps.add("own", "prepare", None, **source(learning, prose), **options),
        "text_backbone": text_backbone,
        "labels": steps.add("given", "prepare"),
        "model": steps.add_model(learner, seeds, tuned, prefix=KEPT * keeps),
        "backbone": backbone,
        "given": steps.add("given", "aggregate", files=list(learning.predictions.values())),
        **steps.add_splits(settings, seeds),
    }
    if keeps:
        own = survey_batch(settings, learning)
        batch = source(own, own.prose if prose.backbone else prose)
        keys["batch"] = steps.add("batch", "score", None, **batch, models=dict(keys))
    return Input(own, learning, keys)


def _add_backbone(steps: Steps, rows: Survey, learner: Learner | None) -> tuple[str | None, int]:
    """Its key, and the side of the images."""
    settings, key, side = rows.settings, None, rows.settings.side or PIXEL_SIDE
    tuned = isinstance(learner, FineTune)
    if tuned and rows.images:
        name: str | None = tuned_backbone(settings.backbone)
    else:
        name = rows.backbone(on_pixels=bool(learner and learner.needs_images))
    if name:
        side = settings.side or steps.backbones.side(small_images=rows.small_images)
        key = steps.add_backbone(name, side, exact=settings.side is not None)
    return key, tuning_side(small=rows.small_images, chosen=settings.side) if tuned else side


def _add_shards(steps: Steps, rows: Survey, backbone: str | None, side: int) -> list[str]:
    parts = (rows.images[block] for block in blocks(len(rows.images), shard_size(len(rows.images))))
    return [
        steps.add(
            "shard",
            "embed",
            images=list(map(astuple, images)),
            files=file_stamps(image.path for image in images),
            backbone=backbone,
            side=side,
        )
        for images in parts
    ]


def _add_text_backbone(steps: Steps, rows: Survey, *, in_job: bool) -> tuple[str | None, Prose]:
    """Its key, and the prose that will be embedded."""
    if not (name := rows.prose.backbone):
        return None, rows.prose
    revision = steps.backbones.revision(name)
    key = steps.add("text", "text", name=name, revision=revision)
    # Other jobs start after the one that fetches, so its folder tells what the run chose.
    fetched = (steps.config.folder / "work" / TEXT_BACKBONES / key).is_dir()
    sure = rows.settings.text_backbone or fetched
    if not sure and (in_job or revision is None or not can_be_fetched(name, revision)):
        return None, rows.prose.offline()
    return key, rows.prose
