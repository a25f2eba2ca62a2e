"""The first step: what an input holds that must be embedded, and which backbones do that."""

import json
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from geld.base.errors import GeldError
from geld.data.backbones.prose import Prose
from geld.data.backbones.runners import DEFAULT_BACKBONE
from geld.data.labels import check_samples
from geld.data.readers.images import ImageRef, image_or_note, load_images
from geld.data.reference.batches import batch_prose
from geld.data.samples import Samples
from geld.data.settings import Options
from geld.learners.base import Learner
from geld.learners.fine_tune.learner import FineTune

PIXEL_SIZE = 32
"""The side of the images that a learner trains on without a backbone."""
GPU_SIZE = 224
CPU_SIZES = {False: 140, True: 98}
"""For large and small images. Time grows faster than the area, and enlarging soon stops paying."""
_SMALL = 64
"""Images are small if their shorter side has at most this many pixels."""


@dataclass(frozen=True)
class Survey:
    """The images and texts of an input and its trusted set, and how they become features."""

    prose: Prose = field(default_factory=Prose)
    """The texts, and the backbone that embeds them."""
    may_use_words: bool = True
    """Whether the words alone will do if that backbone is out of reach: the user named none."""
    images: list[Any] = field(default_factory=list)
    has_images: bool = False
    """It stays true in a saved survey, which lacks the images themselves."""
    backbone: str | None = None
    """The image backbone, or None if a learner trains on the pixels."""
    tuned: bool = False
    """Whether the learner fine-tunes that backbone, in which case the features are pixels."""
    small_images: bool = False
    chosen_size: int | None = None
    """The image size that the user has set."""
    n_classes: int = 0
    """Known only where something is embedded, so that a lack of disk is noticed before that."""

    def as_json(self) -> str:
        """The survey without its images."""
        return json.dumps(vars(self) | {"images": []}, default=vars)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        values = json.loads(text)
        return cls(**values | {"prose": Prose(**values["prose"])})

    def backbone_size(self, *, gpu: bool) -> int:
        """The image size that the backbone is asked to take."""
        return self.chosen_size or (GPU_SIZE if gpu else CPU_SIZES[self.small_images])

    @property
    def pixel_size(self) -> int:
        """The size of images that are kept as pixels. Fine-tuning enlarges each batch itself."""
        if not self.tuned:
            return self.chosen_size or PIXEL_SIZE
        size = self.chosen_size or GPU_SIZE
        return min(size, _SMALL) if self.small_images else size

    def within_reach(self, can_be_fetched: Callable[[str], bool]) -> Self:
        """This survey, with the words alone in place of a default backbone that cannot be had."""
        name = self.prose.backbone
        if name and self.may_use_words and not can_be_fetched(name):
            return replace(self, prose=self.prose.offline())
        return self

    def for_batch(self, batch: Samples) -> Self:
        """The survey of new rows, which are embedded in the same way as this reference."""
        images = _images([batch])
        if bool(images) != self.has_images:
            raise GeldError("of the input and the reference, only one holds images.")
        return replace(self, images=images, prose=batch_prose(self.prose, batch))


def survey(
    sets: list[Samples], options: Options, learner: Learner | None, *, trains: bool = True
) -> Survey:
    """Surveys the input, which is the first of `sets`, and the trusted set if there is one."""
    images, tuned = _images(sets), isinstance(learner, FineTune)
    has_pixels = getattr(sets[0].content, "ndim", 0) == 4
    if learner and learner.needs_images and not (images or (has_pixels and not tuned)):
        arrays = "" if tuned else " An array must be uint8 of shape (N, height, width, channels)."
        raise GeldError(f"'{learner.kind}' needs images, and the input has none.{arrays}")
    if options.side is not None and not images:
        raise GeldError("the input holds no images, so 'side' does not apply.")
    for_images, for_text = _named_backbones(options, has_images=bool(images))
    if tuned and for_images == "none":
        raise GeldError("fine_tune needs a backbone. To train from scratch, choose resnet34.")
    learns_pixels = learner is not None and learner.needs_images
    if learns_pixels and not tuned and for_images not in (None, "none"):
        raise GeldError("this learner trains on pixels, so it takes no backbone.")
    on_pixels = learns_pixels or for_images == "none" or not trains
    prose = Prose.of(sets, for_text, on_pixels=on_pixels)
    if not (images or prose.texts):
        return Survey(prose)
    # A fault in the labels is reported before the embedding, which may take minutes.
    target, _ = check_samples(
        sets[0], sets[1] if sets[1:] else None, options.folds if trains else 1
    )
    has_backbone = images and (tuned or not on_pixels)
    return Survey(
        prose,
        may_use_words=for_text is None,
        images=images,
        has_images=bool(images),
        backbone=(for_images or DEFAULT_BACKBONE) if has_backbone else None,
        tuned=tuned,
        small_images=bool(images) and _are_small(images),
        chosen_size=options.side,
        n_classes=target.width,
    )


def _named_backbones(options: Options, *, has_images: bool) -> tuple[str | None, str | None]:
    """The user's backbones for images and text. Without images, either names the text's."""
    if has_images:
        return options.backbone, options.text_backbone
    if options.text_backbone and options.backbone not in (None, "none"):
        raise GeldError("the input holds no images, so only the text's backbone can be named.")
    return None, options.text_backbone or options.backbone


def _images(sets: list[Samples]) -> list[Any]:
    return [image for each in sets if isinstance(each.content, list) for image in each.content]


def _are_small(images: list[Any]) -> bool:
    """Judges by about ten of them. One that cannot be decoded is a note, and does not count."""
    few = images[:: max(len(images) // 9, 1)]
    in_files = isinstance(few[0], ImageRef)
    decoded = load_images(few, 128) if in_files else (image_or_note(each, 128) for each in few)
    sides = [min(image.size) for image in decoded if not isinstance(image, str)]
    return bool(statistics.median(sides or [0]) <= _SMALL)
