"""Images as features: a user's files, a shard at a time, or the stored pixels of a data set."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.files import StrPath, load_arrays, map_array, save_array, save_arrays
from geld.base.hardware.threads import in_parallel
from geld.base.settings import Device
from geld.base.vision.card import Pixels
from geld.data.backbones.runners import image_runner
from geld.data.readers.images import (
    SKETCH_SIDE,
    ImageRef,
    decode,
    image_or_note,
    image_sources,
    sketch,
    square,
)

BATCH = 32

Embed = Callable[[Array], Array]


@dataclass(frozen=True)
class Decoded:
    """A row for each image. One with a note has the features of a black image."""

    features: Array
    sketches: Array
    notes: Array

    def save(self, features: StrPath, rest: StrPath | None) -> None:
        save_array(features, self.features)
        if rest is not None:
            save_arrays(rest, {"sketches": self.sketches, "notes": self.notes})

    @classmethod
    def load(cls, features: Iterable[StrPath], rests: Iterable[StrPath]) -> Self:
        pairs = zip(features, rests, strict=True)
        return cls.join(load_arrays(rest) | {"features": map_array(file)} for file, rest in pairs)

    @classmethod
    def join(cls, parts: Iterable[dict[str, Array]]) -> Self:
        shards = list(parts)
        return cls(**{key: np.concatenate([each[key] for each in shards]) for key in shards[0]})


@dataclass(frozen=True)
class ImageEmbedder:
    """Turns images into features: a backbone's vectors or, without one, their pixels."""

    side: int
    embed: Embed | None = None
    resample: int = Pixels.resample

    @classmethod
    def load(cls, folder: StrPath, device: Device, threads: int, *, quantise: bool = True) -> Self:
        """The embedder of a fetched backbone."""
        runner = image_runner(Path(folder), device, threads, quantise=quantise)
        return cls(runner.image_size, runner.embed, runner.resample)

    def __call__(self, images: Sequence[ImageRef] | Sequence[Array]) -> Decoded:
        return embed_images(images, self.side, self.embed, self.resample)

    def changes(self, images: Array, earlier: Array, vectors: Floats) -> Floats:
        """The vectors of `images`, embedding only those that differ from the `earlier` ones."""
        rows = [row for row in range(len(images)) if not np.array_equal(images[row], earlier[row])]
        vectors = np.array(vectors)
        vectors[rows] = self([images[row] for row in rows]).features
        return vectors


def shard_size(n_images: int) -> int:
    """Small enough to keep several cores busy, and large enough to outweigh loading the model."""
    return min(max(-(-n_images // 8), 256), 2048)


def embed_images(
    images: Sequence[ImageRef] | Sequence[Array],
    side: int,
    embed: Embed | None,
    resample: int = Pixels.resample,
) -> Decoded:
    """The embeddings of the images or, without `embed`, their pixels."""
    if not len(images):  # Even no rows have a width.
        blank = embed_images([np.zeros((side, side, 3), np.uint8)], side, embed)
        return Decoded(blank.features[:0], blank.sketches[:0], blank.notes[:0])
    stored: Any = images
    sources = image_sources(stored) if isinstance(images[0], ImageRef) else iter(images)
    batches = (list(islice(sources, BATCH)) for _ in blocks(len(images), BATCH))
    # Each decoding changes the warning filters, which threads could leave in any state.
    with warnings.catch_warnings():
        return Decoded.join(
            vars(batch) | ({} if embed is None else {"features": embed(batch.features)})
            for batch in in_parallel(lambda batch: _decode_batch(batch, side, resample), batches)
        )


def comparable(features: Array) -> Array:
    """Flat rows for the search for copies. Large images are sketched for it."""
    shape = features.shape
    if len(shape) == 4 and shape[1] * shape[2] > 64**2 and shape[3] in (1, 3):
        parts = (features[block] for block in blocks(len(features), 1024))
        return np.array([sketch(decode(image)) for part in parts for image in part])
    return features[:].reshape(len(features), -1)


def _decode_batch(sources: list[Any], side: int, resample: int) -> Decoded:
    pixels = np.zeros((len(sources), side, side, 3), dtype=np.uint8)
    sketches = np.zeros((len(sources), 3 * SKETCH_SIDE**2), dtype=np.uint8)
    notes = []
    for slot, source in enumerate(sources):
        image = image_or_note(source, side)
        notes.append(image if isinstance(image, str) else "")
        if not isinstance(image, str):
            pixels[slot], sketches[slot] = square(image, side, resample), sketch(image)
    return Decoded(pixels, sketches, np.array(notes))
