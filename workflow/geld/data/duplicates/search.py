"""Copies and near copies. A model that has learnt a row's copy would repeat its label."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.hardware.threads import for_each, in_parallel
from geld.base.numeric.neighbours import NeighbourIndex, squared_norms
from geld.data.duplicates.numbering import components, first_rows, numbered
from geld.data.duplicates.points import Points

NEAR = 0.2
"""A near copy is at most this share of the usual distance to the tenth neighbour away."""
NEAR_EMBEDDING = 1 / 3
"""The same among embeddings, in which resized and recompressed images lie further apart."""
_BY_CHANCE = 1e-3
"""In few dimensions the radius shrinks until about this share of ordinary rows has a row in it."""
_SEARCHES, _WINDOW, _OUTLINE = 8, 6, 16
_BLOCK = 2048
_CACHED_CELLS = 2**18
_FEWEST_ROWS = 20
_PROBES = 64
_RESOLVED = 1e-3
"""Single precision resolves a squared distance that is this share of the rows' squared lengths."""


def equal_rows(vectors: Array) -> Integers:
    """A number for each row, the same for rows that are exactly equal."""
    sums = pd.factorize(_checksums(vectors))[0]
    originals = first_rows(sums)[sums]
    repeats = np.flatnonzero(originals != np.arange(len(vectors)))
    differs = np.zeros(len(repeats), dtype=bool)
    for block in _cached_blocks(len(repeats), vectors.shape[1]):
        rows = repeats[block]
        differs[block] = (_bits(vectors[rows]) != _bits(vectors[originals[rows]])).any(axis=1)
    if len(rows := repeats[differs]):  # These only happen to have an earlier row's checksum.
        _, first, sets = np.unique(
            _bits(vectors[rows]), axis=0, return_index=True, return_inverse=True
        )
        originals[rows] = rows[first[sets]]
    return numbered(originals)


def _checksums(vectors: Array) -> Integers:
    """Equal for equal rows, and for hardly any others."""
    factors = np.random.default_rng(0).integers(2**64, size=vectors.shape[1], dtype=np.uint64)

    def checksums(block: slice) -> Integers:
        sums: Integers = np.einsum("ij,j->i", _bits(vectors[block]), factors)
        return sums

    return np.concatenate(list(in_parallel(checksums, _cached_blocks(*vectors.shape))))


def _bits(vectors: Array) -> Integers:
    """The values' bits as whole numbers. Adding zero makes the two floating-point zeros one."""
    bits: Integers = (vectors + 0).view(f"u{vectors.itemsize}")
    return bits


def _cached_blocks(n_rows: int, width: int) -> Iterable[slice]:
    """Blocks of rows that are small enough for the processor's cache."""
    return blocks(n_rows, max(_CACHED_CELLS // max(width, 1), 1))


def is_coarse(columns: list[Floats], equal: Integers) -> bool:
    """Whether a table has so few values that unrelated rows are equal too.

    Shuffling each column apart destroys true copies, and leaves those that arise by chance.
    """
    repeats = len(equal) - int(equal.max()) - 1
    if not repeats:
        return False
    rng = np.random.default_rng(0)
    by_chance = (
        len(equal) - int(equal_rows(np.hstack([rng.permutation(c) for c in columns])).max()) - 1
    )
    return by_chance >= max(0.1 * repeats, 2)


def near_copies(
    vectors: Array, equal: Integers, *, standardise: bool, near: float = NEAR
) -> Integers:
    """`equal`, with the numbers of rows that are nearly equal merged too.

    The search hashes rows by random hyperplanes, so its time grows as N log N, and it can miss a
    pair at the edge of the radius. A search within k-means clusters took ten times as long.
    """
    if equal.max() + 1 < _FEWEST_ROWS:
        return equal
    points = Points.of(vectors, equal, standardise=standardise)
    rng = np.random.default_rng(0)
    radius = _radius(points, near, rng)
    outline, keys = _hashes(points, rng)
    pairs = list(in_parallel(lambda each: _close_pairs(points, radius, outline, each), keys.T))
    return components(len(points), np.hstack(pairs))[equal]


def _radius(points: Points, share: float, rng: np.random.Generator) -> float:
    """That `share` of the usual distance to the tenth neighbour, or less in few dimensions."""
    near = min(10, len(points) // 5)
    probes = points[rng.permutation(len(points))[:_PROBES]]
    squares = _nearest_squares(points, probes, 4 * near + 1)
    if np.median(squares[:, near]) < _RESOLVED * squared_norms(probes).mean():
        squares = _nearest_squares(points, probes.astype(np.float64), 4 * near + 1)
    distances = np.sqrt(np.maximum(squares, 1e-30), dtype=np.float64)
    # In d dimensions four times the neighbours lie within 4 ** (1 / d) times the distance.
    per_dimension = np.median(np.log(distances[:, 4 * near] / distances[:, near])) / np.log(4)
    return float(np.median(distances[:, near]) * min(share, (_BY_CHANCE / near) ** per_dimension))


def _nearest_squares(points: Points, probes: Floats, count: int) -> Floats:
    """The squared distances from each probe to its nearest points, in the probes' precision."""

    def nearest_in(block: slice) -> Floats:
        index = NeighbourIndex(points[block].astype(probes.dtype, copy=False))
        return index.nearest(probes, count).squared_distances

    return np.sort(np.hstack(list(in_parallel(nearest_in, points.blocks()))), axis=1)


def _hashes(points: Points, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Each row's outline in a few random directions, and its key in each search.

    A key's whole part names the row's sides of some planes, which are its bucket. The fraction
    orders the rows within a bucket, so that one sort is enough.
    """
    bits = max(int(np.log2(len(points) / 8)), 0)
    planes = rng.standard_normal((points.width, _OUTLINE + _SEARCHES * bits), dtype=np.float32)
    outline = np.empty((len(points), _OUTLINE), dtype=np.float32)
    keys = np.empty((len(points), _SEARCHES), order="F")
    powers = 2 ** np.arange(bits, dtype=np.float32)

    def fill(block: slice) -> None:
        along, sides = np.hsplit(points[block] @ planes, [_OUTLINE])
        outline[block] = along / _OUTLINE**0.5
        keys[block] = np.arctan(along[:, :_SEARCHES], dtype=np.float64) / 4
        above = (sides > 0).astype(np.float32).reshape(len(sides) * _SEARCHES, bits)
        keys[block] += (above @ powers).reshape(len(sides), _SEARCHES)

    for_each(fill, blocks(len(points), _BLOCK))
    return outline, keys


def _close_pairs(points: Points, radius: float, outline: Floats, keys: Floats) -> Integers:
    """(2, pairs): the rows within the radius, of those that nearly follow each other by key."""
    order = np.argsort(keys)
    found = [np.empty((2, 0), dtype=np.int64)]
    for start in range(0, len(order), 4 * _BLOCK):
        rows = order[start : start + 4 * _BLOCK + _WINDOW]
        window = outline.take(rows, axis=0)
        candidates = []
        for step in range(1, _WINDOW + 1):
            # The outline nearly keeps distances, which rules most pairs out cheaply.
            apart = squared_norms(window[step:] - window[:-step])
            likely = np.flatnonzero(apart < (2 * radius) ** 2)
            candidates.append(np.stack([rows[likely], rows[likely + step]]))
        pairs = np.hstack(candidates)
        for block in _cached_blocks(pairs.shape[1], points.width):
            left, right = pairs[:, block]
            close = squared_norms(points[left] - points[right]) <= radius**2
            found.append(pairs[:, block][:, close])
    return np.hstack(found)
