"""Embeds the images that `geld.score` is given, in the caller's process."""

import secrets
import tempfile
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError
from geld.base.home import redirect_caches
from geld.data.embedding import Decoded, embed_images
from geld.data.readers.images import image_or_note
from geld.data.samples import Samples
from geld.data.sides import CPU_SIDES, DEFAULT_BACKBONE, GPU_SIDE, PIXEL_SIDE, are_small


def embed_sets(
    sets: list[Samples], backbone: str | None, *, on_pixels: bool
) -> tuple[Decoded | None, dict[str, Any]]:
    """The features of all their images, and what the summary says of the backbone."""
    images: list[Any] = [x for each in sets if isinstance(each.content, list) for x in each.content]
    if not images:
        if backbone is not None:
            raise GeldError("X is no list of images or their paths, so backbone does not apply.")
        return None, {"backbone": None}
    if on_pixels and backbone not in (None, "none"):
        raise GeldError("this learner trains on pixels, so it takes no backbone.")
    if on_pixels or backbone == "none":
        return embed_images(images, PIXEL_SIDE, None), {"backbone": None}
    name = str(backbone or DEFAULT_BACKBONE)
    with tempfile.TemporaryDirectory() as scratch:
        redirect_caches(Path(tempfile.gettempdir(), f"geld-cache-{secrets.token_hex(8)}"))
        import torch

        from geld.data.backbone import Backbone, fetch_backbone

        small = are_small(image_or_note(each, 128) for each in images[:: max(len(images) // 9, 1)])
        side = GPU_SIDE if torch.cuda.is_available() else CPU_SIDES[small]
        card = fetch_backbone(name, side, folder := Path(scratch, "backbone"))
        embed = Backbone(folder, "auto", torch.get_num_threads()).embed
        return embed_images(images, card.side, embed, card.pixels.resample), card.facts()
