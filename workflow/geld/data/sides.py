"""The backbone that embeds a user's images by default, and the side at which it sees them."""

import statistics
from collections.abc import Iterable
from typing import Any

DEFAULT_BACKBONE = "facebook/dinov2-small"
PIXEL_SIDE = 32
"""For a learner that trains on the pixels."""
GPU_SIDE = 224
CPU_SIDES = {False: 140, True: 98}
"""For large and small images. Time grows faster than the area, and enlarging soon stops paying."""


def are_small(sample: Iterable[Any]) -> bool:
    """Of a few decoded images, among which may be notes."""
    sides = [min(image.size) for image in sample if not isinstance(image, str)]
    return bool(statistics.median(sides or [0]) <= 64)
