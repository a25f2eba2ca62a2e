"""The backbone that embeds a user's images by default, and the side at which it sees them."""

import statistics
from collections.abc import Iterable
from typing import Any

from geld.base.errors import GeldError

DEFAULT_BACKBONE = "facebook/dinov2-small"
PIXEL_SIDE = 32
"""For a learner that trains on the pixels."""
GPU_SIDE = 224
CPU_SIDES = {False: 140, True: 98}
"""For large and small images. Time grows faster than the area, and enlarging soon stops paying."""
_SMALL = 64


def tuned_backbone(name: str | None) -> str:
    if name == "none":
        raise GeldError("fine_tune needs a backbone. To train from scratch, choose resnet34.")
    return name or DEFAULT_BACKBONE


def tuning_side(*, small: bool, chosen: int | None = None) -> int:
    """The side at which images are stored for fine-tuning, which resizes each batch."""
    return min(chosen or GPU_SIDE, _SMALL) if small else chosen or GPU_SIDE


def are_small(sample: Iterable[Any]) -> bool:
    """Of a few decoded images, among which may be notes."""
    sides = [min(image.size) for image in sample if not isinstance(image, str)]
    return bool(statistics.median(sides or [0]) <= _SMALL)
