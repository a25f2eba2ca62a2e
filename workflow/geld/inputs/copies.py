"""Copies and near copies. A model that has learnt a row's twin would vouch for its label."""

import hashlib

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from geld.arrays import Array, Floats, Integers, blocks
from geld.learners.scaling import mean_and_scale

NEAR = 0.2
"""A near copy is at most this share of the usual distance to the tenth neighbour away."""
_BY_CHANCE = 1e-3
"""In few dimensions the radius shrinks until about this share of ordinary rows has a row in it."""
_SEARCHES, _WINDOW = 8, 6


def equal_rows(vectors: Array) -> Integers:
    """A number for each row, the same for rows that are exactly equal."""
    first: dict[bytes, int] = {}
    # Adding zero makes the two floating-point zeros one.
    digests = (hashlib.blake2b((row + 0).tobytes(), digest_size=16).digest() for row in vectors)
    return np.fromiter((first.setdefault(each, len(first)) for each in digests), np.int64)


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


def near_copies(vectors: Array, equal: Integers, *, standardise: bool) -> Integers:
    """`equal`, with the numbers of rows that are nearly equal merged too.

    The search hashes rows by random hyperplanes, so its time grows as N log N, and it can miss a
    pair at the edge of the radius.
    """
    rows = np.unique(equal, return_index=True)[1]
    if len(rows) < 20:
        return equal
    mean, scale = mean_and_scale(vectors, rows)
    points = vectors[rows].astype(np.float32, copy=False)
    points -= mean
    points /= scale if standardise else scale.max()
    rng = np.random.default_rng(0)
    radius = _radius(points, rng)
    pairs = [_close_pairs(points, radius, rng) for _ in range(_SEARCHES)]
    return _components(len(rows), np.hstack(pairs))[equal]


def join(*numberings: Integers) -> Integers:
    """A number for each row, shared by all rows that any chain of the numberings connects."""
    links = []
    for numbers in numberings:
        _, first, positions = np.unique(numbers, return_index=True, return_inverse=True)
        links.append(np.stack([np.arange(len(numbers)), first[positions]]))
    return _components(len(numberings[0]), np.hstack(links))


def _components(size: int, pairs: Integers) -> Integers:
    graph = coo_array((np.ones(pairs.shape[1], dtype=bool), tuple(pairs)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int64)


def _radius(points: Floats, rng: np.random.Generator) -> float:
    near = min(10, len(points) // 5)
    probes = points[rng.permutation(len(points))[:64]].astype(np.float64)
    nearest = np.empty((len(probes), 0))
    for block in blocks(len(points), 16384):
        chunk = points[block].astype(np.float64)
        squares = (probes**2).sum(axis=1)[:, None] - 2 * probes @ chunk.T + (chunk**2).sum(axis=1)
        nearest = np.partition(np.hstack([nearest, squares]), 4 * near, axis=1)[:, : 4 * near + 1]
    distances = np.sqrt(np.maximum(np.sort(nearest, axis=1), 1e-30))
    # In d dimensions four times the neighbours lie within 4 ** (1 / d) times the distance.
    per_dimension = np.median(np.log(distances[:, 4 * near] / distances[:, near])) / np.log(4)
    return float(np.median(distances[:, near]) * min(NEAR, (_BY_CHANCE / near) ** per_dimension))


def _close_pairs(points: Floats, radius: float, rng: np.random.Generator) -> Integers:
    bits = max(int(np.log2(len(points) / 8)), 0)
    projected = points @ rng.standard_normal((points.shape[1], bits + 16), dtype=np.float32)
    buckets = (projected[:, :bits] > 0) @ (1 << np.arange(bits))
    order = np.lexsort((projected[:, -1], buckets))
    outline = projected[order, bits:] / 4
    found = [np.empty((2, 0), dtype=np.int64)]
    for step in range(1, _WINDOW + 1):
        # Sixteen random directions nearly keep distances, which rules most pairs out cheaply.
        likely = np.flatnonzero(
            np.linalg.norm(outline[step:] - outline[:-step], axis=1) < 2 * radius
        )
        for block in blocks(len(likely), 8192):
            pairs = np.stack([order[likely[block]], order[likely[block] + step]])
            close = np.linalg.norm(points[pairs[0]] - points[pairs[1]], axis=1) <= radius
            found.append(pairs[:, close])
    return np.hstack(found)
