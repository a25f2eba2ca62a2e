"""A table's design: a block of columns for each way of seeing its rows.

    kernel of the plain features | plain features | kernel of each embedding | terms

Each block but the plain features starts with a column of ones, and has a ridge fit of its own. So
hundreds of columns of one embedding cannot drown a single telling number, nor the other way round.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.numeric.ridge import moments_of
from geld.base.seeds import Seeds
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.terms import fit_terms, term_design

_LANDMARKS_IN_ALL, _FEWEST_LANDMARKS = 1792, 64
_MOST_SIMILARITIES = 2**28
"""The limit on rows times landmarks, over all embeddings of a table: one gigabyte."""


@dataclass(frozen=True)
class DesignBlocks:
    plain: Integers
    """The columns of the plain features, for trees."""
    ridges: list[tuple[Array, int]]
    """The moments and the first column of each other block, as `ridge_scorer` takes them."""


def design_blocks(shared: Mapping[str, Array]) -> DesignBlocks:
    start, end = len(shared["moments"]), len(shared["moments"]) + shared["mean"].size
    plain, ridges = np.arange(start, end), [(shared["moments"], 0)]
    for block in filter(None, (*_embeddings(shared), _part(shared, "term"))):
        ridges.append((block["moments"], end))
        end += len(block["moments"])
    return DesignBlocks(plain, ridges)


def with_extras(
    shared: Mapping[str, Array], vectors: list[Array], terms: Any, seeds: Seeds
) -> dict[str, Array]:
    """Adds a block for each embedding in `vectors`, and for the terms, to the shared arrays."""
    blocks = {}
    for number, each in enumerate(vectors):
        affordable = min(_LANDMARKS_IN_ALL, _MOST_SIMILARITIES // len(each)) // len(vectors)
        kernel = Kernel(landmarks=max(min(Kernel().landmarks, affordable), _FEWEST_LANDMARKS))
        blocks[f"embedding{number}"] = kernel.precompute(each, seeds.generator("embedding", number))
    if terms is not None:
        design, fitted = fit_terms(terms, seeds.generator("terms"))
        blocks["term"] = fitted | {"features": design, "moments": moments_of(design)}
    features = _joined([shared["features"], *(block.pop("features") for block in blocks.values())])
    named = {f"{n}_{key}": array for n, block in blocks.items() for key, array in block.items()}
    return {**shared, **named, "features": features}


def extended(
    design: Floats, vectors: list[Array], terms: Any, shared: Mapping[str, Array]
) -> Floats:
    """Appends the blocks of the embeddings and the terms to the design of any rows."""
    pairs = zip(vectors, _embeddings(shared), strict=True)
    parts = [design, *(Kernel().transform(*pair) for pair in pairs)]
    fitted = _part(shared, "term")
    return _joined([*parts, term_design(terms, fitted)] if fitted else parts)


def embedded_widths(shared: Mapping[str, Array]) -> list[int]:
    return [each["mean"].size for each in _embeddings(shared)]


def split_features(features: Array, embedded: Sequence[int]) -> tuple[Array, list[Array]]:
    """The plain features, and each of the embeddings that follow them."""
    if not embedded:
        return features, []
    plain, *vectors = np.hsplit(features, -np.cumsum(embedded[::-1])[::-1])
    return plain, vectors


def _embeddings(shared: Mapping[str, Array]) -> list[dict[str, Array]]:
    count = sum(name.startswith("embedding") and name.endswith("_mean") for name in shared)
    return [_part(shared, f"embedding{number}") for number in range(count)]


def _part(shared: Mapping[str, Array], name: str) -> dict[str, Array]:
    return {k.removeprefix(f"{name}_"): v for k, v in shared.items() if k.startswith(f"{name}_")}


def _joined(parts: list[Floats]) -> Floats:
    return parts[0] if len(parts) == 1 else np.hstack(parts)
