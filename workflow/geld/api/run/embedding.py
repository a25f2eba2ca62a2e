"""Embeds the images and texts of a call, in the caller's process."""

import secrets
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from geld.api.run.memory import last_sentences
from geld.base.arrays import blocks
from geld.base.files import digest
from geld.base.hardware.devices import uses_gpu
from geld.base.hardware.threads import available_cores
from geld.base.home import lasting_scratch, redirect_caches
from geld.base.progress import report, report_evenly
from geld.base.settings import Device
from geld.data.backbones.embedding import BATCH, Decoded, ImageEmbedder
from geld.data.backbones.hub import local_revision
from geld.data.backbones.prose import Prose, Sentences
from geld.data.backbones.runners import text_runner
from geld.data.backbones.texts import TEXT_FILES, fetch_text_backbone
from geld.steps.survey import Survey

_IMAGES_A_REPORT = 8 * BATCH


@dataclass(frozen=True)
class Backbones:
    """The fetched backbones of a survey. They embed its rows, and later batches in the same way."""

    survey: Survey
    device: Device
    image_folder: Path | None = None
    text_folder: Path | None = None

    @classmethod
    def fetch(cls, survey: Survey, device: Device, method: Mapping[str, Any] | None = None) -> Self:
        """With the `method` of an earlier run, they are fetched at the revisions that it used."""
        if not (survey.backbone or survey.prose.backbone):
            return cls(survey, device)
        redirect_caches(Path(tempfile.gettempdir(), f"geld-cache-{secrets.token_hex(8)}"))
        survey, gpu = survey.within_reach(TEXT_FILES.can_be_fetched), uses_gpu(device)
        report("Fetching the backbone")
        image_folder = text_folder = None

        def revision(name: str, key: str) -> str | None:
            return method[key] if method and not Path(name).is_dir() else local_revision(name)

        if name := survey.backbone:
            size = method["side"] if method else survey.backbone_size(gpu=gpu)
            image_folder = _image_folder(name, revision(name, "backbone_revision"), size)
        if name := survey.prose.backbone:
            text_folder = _text_folder(name, revision(name, "text_backbone_revision"))
        return cls(survey, "cuda" if gpu else "cpu", image_folder, text_folder)

    def embed(self, rows: Survey) -> tuple[Decoded | None, Sentences]:
        """The features of the images and the vectors of the texts that a survey has found."""
        images, decoded = rows.images, None
        if images:
            parts = [images[block] for block in blocks(len(images), _IMAGES_A_REPORT)]
            embedded = map(self._image_embedder, _reporting(parts, "Embedding", "images"))
            decoded = Decoded.join(map(vars, embedded))
        return decoded, self._embed_texts(rows.prose)

    @cached_property
    def _image_embedder(self) -> ImageEmbedder:
        if self.image_folder is None or self.survey.tuned:
            return ImageEmbedder(self.survey.pixel_size)
        return ImageEmbedder.load(self.image_folder, self.device, available_cores())

    def _embed_texts(self, prose: Prose) -> Sentences:
        if self.text_folder is None:
            return Sentences(prose)
        key = digest([str(self.text_folder), self.device, prose.columns, prose.texts])
        if (sentences := last_sentences.recall(key)) is None:
            embed = text_runner(self.text_folder, self.device, available_cores()).embed
            sentences = Sentences.join(
                prose, map(embed, _reporting(prose.shards(), "Embedding text", "texts"))
            )
            last_sentences.keep(key, sentences, sentences.vectors.size)
        return sentences


def _reporting(parts: list[list[Any]], stage: str, unit: str) -> Iterator[list[Any]]:
    done, total = 0, sum(map(len, parts))
    for part in parts:
        report_evenly(stage, done, total, unit)
        yield part
        done += len(part)


@cache
def _image_folder(name: str, revision: str | None, size: int) -> Path:
    """A process fetches each revision once."""
    from geld.data.backbones.images import fetch_backbone

    fetch_backbone(name, size, folder := lasting_scratch() / "backbone", revision)
    return folder


@cache
def _text_folder(name: str, revision: str | None) -> Path:
    fetch_text_backbone(name, revision, folder := lasting_scratch() / "backbone")
    return folder
