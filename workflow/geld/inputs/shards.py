"""Images as features, a shard at a time, so that a stopped run keeps what it has embedded."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np

from geld.arrays import Array, blocks
from geld.files import StrPath, load_arrays
from geld.inputs.images import SKETCH_SIDE, ImageRef, image_or_note, image_sources, sketch, square
from geld.parallel import in_parallel

BATCH = 32


@dataclass(frozen=True)
class Decoded:
    """A row for each image. One with a note has the features of a black image."""

    features: Array
    sketches: Array
    notes: Array

    @classmethod
    def load(cls, paths: Iterable[StrPath]) -> Self:
        return cls.join(map(load_arrays, paths))

    @classmethod
    def join(cls, parts: Iterable[dict[str, Array]]) -> Self:
        shards = list(parts)
        return cls(**{key: np.concatenate([each[key] for each in shards]) for key in shards[0]})


def shard_size(n_images: int) -> int:
    """Small enough to keep several cores busy, and large enough to outweigh loading the model."""
    return min(max(-(-n_images // 8), 256), 2048)


def decode_shard(
    refs: Sequence[ImageRef], side: int, embed: Callable[[Array], Array] | None
) -> Decoded:
    """The embeddings of the images or, without `embed`, their pixels."""
    sources = image_sources(refs)
    batches = (list(islice(sources, BATCH)) for _ in blocks(len(refs), BATCH))
    # Each decoding changes the warning filters, which threads could leave in any state.
    with warnings.catch_warnings():
        return Decoded.join(
            vars(batch) | ({} if embed is None else {"features": embed(batch.features)})
            for batch in in_parallel(lambda batch: _decode_batch(batch, side), batches)
        )


def _decode_batch(sources: list[Any], side: int) -> Decoded:
    pixels = np.zeros((len(sources), side, side, 3), dtype=np.uint8)
    sketches = np.zeros((len(sources), 3 * SKETCH_SIDE**2), dtype=np.uint8)
    notes = []
    for slot, source in enumerate(sources):
        image = image_or_note(source, side)
        notes.append(image if isinstance(image, str) else "")
        if not isinstance(image, str):
            pixels[slot], sketches[slot] = square(image, side), sketch(image)
    return Decoded(pixels, sketches, np.array(notes))
