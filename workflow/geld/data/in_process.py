"""Embeds the images and texts that `geld.score` is given, in the caller's process."""

import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError
from geld.base.files import digest
from geld.base.home import redirect_caches
from geld.base.settings import Device
from geld.base.vision.card import Card
from geld.base.vision.packing import Packed
from geld.data.backbones.embedding import Decoded, embed_images
from geld.data.backbones.image_sizes import (
    CPU_SIDES,
    DEFAULT_BACKBONE,
    GPU_SIDE,
    PIXEL_SIDE,
    are_small,
    tuned_backbone,
    tuning_side,
)
from geld.data.backbones.prose import Prose, Sentences
from geld.data.backbones.runners import image_runner, text_runner
from geld.data.backbones.texts import can_be_fetched, fetch_text_backbone, text_facts
from geld.data.readers.images import image_or_note
from geld.data.samples import Samples

EmbedImages = Callable[[list[Any]], Decoded]

_MOST_KEPT = 2**25
"""Texts times their width: an eighth of a gigabyte."""

_last: dict[str, Sentences] = {}
"""The texts of the last call, which another with other labels or verified rows needs again."""


@dataclass(frozen=True)
class Embedders:
    """What has embedded some samples, and can embed others alike."""

    facts: dict[str, Any]
    """What the summary says of the backbones."""
    prose: Prose
    images: EmbedImages | None

    def embed(self, samples: Samples) -> tuple[Decoded | None, Sentences]:
        """`prose` must have their texts."""
        sentences, _ = embed_prose(self.prose, self.facts.get("text_backbone_revision"))
        return self.images(_images([samples])) if self.images else None, sentences


def embed_sets(
    sets: list[Samples], backbone: Any, *, on_pixels: bool
) -> tuple[Decoded | None, Sentences, Embedders]:
    """The features of their images and texts, and what made them.

    `backbone` is a pair for images and text, or that of the images if there are any.
    """
    images = _images(sets)
    for_images, for_text = _names(backbone, has_images=bool(images))
    if for_images not in (None, "none") and not images:
        raise GeldError("X has no images, so the first backbone of the pair does not apply.")
    prose = Prose.of(sets, for_text, on_pixels=on_pixels or bool(images and for_images == "none"))
    embed, facts = _image_embedder(images, for_images, on_pixels=on_pixels)
    if prose.backbone and for_text is None:
        _find_caches()
        prose = prose if can_be_fetched(prose.backbone, None) else prose.offline()
    sentences, more = embed_prose(prose)
    return embed(images) if embed else None, sentences, Embedders(facts | more, prose, embed)


def decode_to_tune(
    sets: list[Samples], backbone: Any
) -> tuple[Decoded, Sentences, Embedders, Packed]:
    """As `embed_sets` for `fine_tune`: the features are pixels, and the backbone comes too."""
    if not (images := _images(sets)):
        raise GeldError("fine_tune needs images: a list of PIL images, or of their paths.")
    for_images, for_text = _names(backbone, has_images=True)
    sentences, facts = embed_prose(Prose.of(sets, for_text, on_pixels=True))
    small = _are_small(images)
    with _fetched(tuned_backbone(for_images), small=small) as folder:
        start = Packed.of(folder)
    decoded = embed_images(images, tuning_side(small=small), None)
    return decoded, sentences, Embedders(start.card.facts() | facts, Prose(), None), start


def _images(sets: list[Samples]) -> list[Any]:
    return [image for each in sets if isinstance(each.content, list) for image in each.content]


def _names(backbone: Any, *, has_images: bool) -> list[str | None]:
    if not isinstance(backbone, tuple | list):
        backbone = (backbone, None) if has_images else (None, backbone)
    if len(backbone) != 2:
        raise GeldError("backbone must be one name, or a pair: for the images, and for the text.")
    return [None if name is None else str(name) for name in backbone]


def embed_prose(prose: Prose, revision: str | None = None) -> tuple[Sentences, dict[str, Any]]:
    if prose.backbone is None:
        return Sentences(prose), text_facts(None)
    _find_caches()
    with tempfile.TemporaryDirectory() as scratch:
        fetch_text_backbone(prose.backbone, revision, folder := Path(scratch, "backbone"))
        key = digest([facts := text_facts(folder), prose.columns, prose.texts])
        if key in _last:
            return _last[key], facts
        _last.clear()
        sentences = Sentences.join(prose, map(text_runner(folder, "auto").embed, prose.shards()))
    if sentences.vectors.size <= _MOST_KEPT:
        _last[key] = sentences
    return sentences, facts


def _find_caches() -> None:
    redirect_caches(Path(tempfile.gettempdir(), f"geld-cache-{secrets.token_hex(8)}"))


def _image_embedder(
    images: list[Any], backbone: str | None, *, on_pixels: bool
) -> tuple[EmbedImages | None, dict[str, Any]]:
    if not images:
        return None, {"backbone": None}
    if on_pixels and backbone not in (None, "none"):
        raise GeldError("this learner trains on pixels, so it takes no backbone.")
    if on_pixels or backbone == "none":
        return lambda each: embed_images(each, PIXEL_SIDE, None), {"backbone": None}
    with _fetched(backbone or DEFAULT_BACKBONE, small=_are_small(images)) as folder:
        import torch

        device: Device = "cuda" if torch.cuda.is_available() else "cpu"
        card, embed = Card.load(folder), image_runner(folder, device, torch.get_num_threads()).embed
        return lambda each: embed_images(
            each, card.image_size, embed, card.pixels.resample
        ), card.facts()


def _are_small(images: list[Any]) -> bool:
    return are_small(image_or_note(each, 128) for each in images[:: max(len(images) // 9, 1)])


@contextmanager
def _fetched(name: str, *, small: bool) -> Iterator[Path]:
    _find_caches()
    import torch

    from geld.data.backbones.images import fetch_backbone

    with tempfile.TemporaryDirectory() as scratch:
        side = GPU_SIDE if torch.cuda.is_available() else CPU_SIDES[small]
        fetch_backbone(name, side, folder := Path(scratch, "backbone"))
        yield folder
