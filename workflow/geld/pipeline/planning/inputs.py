"""The folders of the jobs on a user's files: an input, its reference, or a data set."""

from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from geld.base.arrays import blocks
from geld.base.errors import GeldError
from geld.base.files import digest, file_checksum, file_stamps, reading, save_text
from geld.base.seeds import Seeds
from geld.base.version import __version__
from geld.data.backbones.embedding import shard_size
from geld.data.backbones.prose import FIRST_ROWS, MOST_ROWS, candidates
from geld.data.input_files import InputFiles, sources
from geld.data.readers.layouts import layout
from geld.data.samples import Samples
from geld.data.settings import Score
from geld.data.sources.files import read_samples
from geld.learners.base import Learner
from geld.learners.choice import named_learner
from geld.paper.datasets.table import OwnTable
from geld.pipeline.planning.folders import KEPT, TEXT_BACKBONES, Folders, Keys
from geld.reviewing.results.folder import check_folder
from geld.reviewing.results.ignored import refuse_forgotten
from geld.steps.learner import wanted_learner
from geld.steps.saved_reference import is_saved_reference
from geld.steps.stages import stage
from geld.steps.survey import Survey, survey


@dataclass(frozen=True)
class Surveyed:
    """One input's files, and what they hold."""

    files: InputFiles
    survey: Survey

    @property
    def state(self) -> str:
        return self.files.state(self.survey.images)

    def save(self, folder: Path) -> None:
        """Spares a later plan from reading the table. Images can change while their table stays."""
        record = _record(folder, self.files)
        if not (self.survey.images or record.exists()):
            save_text(record, self.survey.as_json())


@dataclass(frozen=True)
class Input:
    scored: Surveyed
    learnt: Surveyed
    """What the models learn from: the reference if there is one, and else the same input."""
    keys: Keys


def add_input(folders: Folders, settings: Score) -> Input:
    config = folders.config
    check_folder(config.folder, settings)
    first_rows = partial(read_samples, settings, settings.input, FIRST_ROWS)
    refuse_forgotten(config.folder, settings, first_rows)
    keeps = settings.reference is not None
    if settings.reference and is_saved_reference(settings.reference):
        raise GeldError("a saved reference leaves no jobs to plan. Give it to `geld score`.")
    named = None if settings.learner is None else named_learner(settings.learner, config.learners)
    learner = wanted_learner(named, settings.target, keeps=keeps)
    scored = learnt = survey_files(config.folder, settings.learning(), learner)
    found = learnt.survey.within_reach(lambda name: _has_text_backbone(folders, name))
    backbone, text_backbone = _add_backbones(folders, found)
    source = partial(_source, folders, backbone, text_backbone)
    given = settings.probabilities and file_checksum(settings.probabilities)
    seeds, options = Seeds(config.seed), {"probabilities": given, "keeps": keeps}
    tuned = backbone if found.tuned else None
    keys = {
        "data": folders.add("own", "prepare", None, **source(learnt.files, found), **options),
        "text_backbone": text_backbone,
        "labels": folders.add("given", "prepare"),
        "model": folders.add_model(learner, seeds, tuned, prefix=KEPT if keeps else ""),
        "backbone": backbone,
        "given": folders.add("given", "aggregate", files=list(learnt.files.predictions.values())),
        **folders.add_splits(settings, seeds),
    }
    if keeps:
        if found.images or found.prose.columns:  # Otherwise planning need not read the batch.
            found = found.for_batch(read_samples(settings, settings.input))
        scored = Surveyed(InputFiles.of(settings), found)
        batch = source(scored.files, found)
        keys["batch"] = folders.add("batch", "score", None, **batch, models=dict(keys))
    return Input(scored, learnt, keys)


def add_table(folders: Folders, name: str, dataset: OwnTable) -> tuple[str, Surveyed]:
    """The folder of a data set that is read and embedded as a user's input is.

    An experiment never falls back to the words of a text, since its results would depend on that.
    """
    try:
        surveyed = survey_files(folders.config.folder, dataset.as_input(), None)
    except GeldError as error:
        raise GeldError(f"datasets.{name}: {error}") from None
    source = _source(
        folders, *_add_backbones(folders, surveyed.survey), surveyed.files, surveyed.survey
    )
    return folders.add(dataset.kind, "prepare", dataset, **source), surveyed


def _add_backbones(folders: Folders, found: Survey) -> tuple[str | None, str | None]:
    """The folders of the backbones for the images and for the texts, where there are any."""
    backbone = text_backbone = None
    if found.backbone:
        size = found.backbone_size(gpu=folders.pinned.device == "cuda")
        exact = found.chosen_size is not None
        backbone = folders.add_backbone(found.backbone, size, exact=exact, embeds=not found.tuned)
    if found.prose.backbone:
        text_backbone = _add_text_backbone(folders, found.prose.backbone)
    return backbone, text_backbone


def _source(
    folders: Folders,
    backbone: str | None,
    text_backbone: str | None,
    files: InputFiles,
    contents: Survey,
) -> dict[str, Any]:
    """What the features depend on."""
    return {
        "reading": files.settings.reading(),
        "checksums": files.checksums,
        "shards": _add_shards(folders, contents, None if contents.tuned else backbone),
        "prose": vars(contents.prose) | {"texts": []},
        "text_shards": [
            folders.add(
                "shard", "text", texts=each, backbone=text_backbone, device=folders.pinned.device
            )
            for each in contents.prose.shards()
        ],
    }


def survey_files(folder: Path, settings: Score, learner: Learner | None) -> Surveyed:
    """Surveys the input, unless an earlier run in this folder has saved the same survey."""
    files = InputFiles.of(settings)
    with suppress(OSError, ValueError):
        return Surveyed(files, Survey.from_json(_record(folder, files).read_bytes()))
    sets = _read_enough(settings, learns_pixels=bool(learner and learner.needs_images))
    found = survey(sets, settings, learner, trains=settings.trains) if sets else Survey()
    return Surveyed(files, found)


def _read_enough(settings: Score, *, learns_pixels: bool) -> list[Samples]:
    """Reads only as much as a survey needs: of most tables the first rows, and of arrays none."""
    with reading(settings.input, "an input"):
        kind = layout(settings.input, settings.first_label)
    named = {settings.backbone, settings.text_backbone, settings.side} - {None, "none"}
    if kind == "npz" and not (named or learns_pixels):
        return []
    most_rows = None
    if kind == "table" and not named:
        head = read_samples(settings, settings.input, FIRST_ROWS)
        if head.kind != "images":
            words_alone = "none" in (settings.backbone, settings.text_backbone)
            if words_alone or not (settings.trains and candidates(head)):
                return [head]
            most_rows = MOST_ROWS + FIRST_ROWS
    own, *trusted = sources(settings)
    return [read_samples(settings, own, most_rows), *(read_samples(settings, t) for t in trusted)]


def _record(folder: Path, files: InputFiles) -> Path:
    values = files.settings.model_dump(mode="json", exclude={"decisions", "mu", "fail_above"})
    key = digest([values, files.checksums, stage("prepare"), __version__])
    return folder / "work" / "surveys" / f"{key[:16]}.json"


def _add_shards(folders: Folders, contents: Survey, backbone: str | None) -> list[str]:
    images = contents.images
    return [
        folders.add(
            "shard",
            "embed",
            images=list(map(astuple, images[block])),
            files=file_stamps(image.path for image in images[block]),
            backbone=backbone,
            side=None if backbone else contents.pixel_size,
        )
        for block in blocks(len(images), shard_size(len(images)))
    ]


def _add_text_backbone(folders: Folders, name: str) -> str:
    return folders.add("text", "text", name=name, revision=folders.pinned.revision(name))


def _has_text_backbone(folders: Folders, name: str) -> bool:
    folder = folders.config.folder / "work" / TEXT_BACKBONES / _add_text_backbone(folders, name)
    return folders.pinned.has_text_backbone(name, fetched=folder.is_dir())
