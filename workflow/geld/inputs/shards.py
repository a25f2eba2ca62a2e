"""Images as features, a shard at a time, so that a stopped run keeps what it has embedded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.arrays import Array, blocks
from geld.files import StrPath, load_arrays
from geld.inputs.images import SKETCH_SIDE, ImageRef, load_images, sketch, square

_BATCH = 32


@dataclass(frozen=True)
class Decoded:
    """A row for each image. One with a note has the features of a black image."""

    features: Array
    sketches: Array
    notes: Array

    @classmethod
    def load(cls, paths: Iterable[StrPath]) -> Self:
        shards = [load_arrays(path) for path in paths]
        return cls(**{key: np.concatenate([each[key] for each in shards]) for key in shards[0]})


def shard_size(n_images: int) -> int:
    """Small enough to keep several cores busy, and large enough to outweigh loading the model."""
    return min(max(-(-n_images // 8), 256), 2048)


def decode_shard(
    refs: Sequence[ImageRef], side: int, embed: Callable[[Array], Array] | None
) -> Decoded:
    """The embeddings of the images or, without `embed`, their pixels."""
    images = load_images(refs, side)
    features, notes = [], []
    sketches = np.zeros((len(refs), 3 * SKETCH_SIDE**2), dtype=np.uint8)
    for block in blocks(len(refs), _BATCH):
        pixels = np.zeros((len(refs[block]), side, side, 3), dtype=np.uint8)
        for slot, image in zip(range(len(pixels)), images, strict=False):
            notes.append(image if isinstance(image, str) else "")
            if not isinstance(image, str):
                pixels[slot], sketches[block.start + slot] = square(image, side), sketch(image)
        features.append(pixels if embed is None else embed(pixels))
    return Decoded(np.concatenate(features), sketches, np.array(notes))
