"""A frozen backbone's vectors for the prepared images of an experiment."""

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from geld.arrays import Array, Floats, blocks
from geld.inputs.images import square

if TYPE_CHECKING:
    from geld.backbone import Backbone

_BATCH = 64


def embed_images(backbone: "Backbone", images: Array) -> Floats:
    if not len(images):
        return backbone.embed(np.zeros((1, backbone.side, backbone.side, 3), np.uint8))[:0]
    batches = (images[block] for block in blocks(len(images), _BATCH))
    return np.concatenate([backbone.embed(_resized(batch, backbone.side)) for batch in batches])


def embed_changes(backbone: "Backbone", images: Array, earlier: Array, vectors: Floats) -> Floats:
    """Embeds only the images that differ from the `earlier` ones, whose vectors are given."""
    changed = np.flatnonzero(
        [not np.array_equal(*pair) for pair in zip(images, earlier, strict=True)]
    )
    vectors = np.array(vectors)
    for block in blocks(len(changed), _BATCH):
        vectors[changed[block]] = embed_images(backbone, images[changed[block]])
    return vectors


def _resized(images: Array, side: int) -> Array:
    pictures = map(Image.fromarray, images if images.shape[-1] > 1 else images[..., 0])
    return np.stack([square(picture.convert("RGB"), side) for picture in pictures])
