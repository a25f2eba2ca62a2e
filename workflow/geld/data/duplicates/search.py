"""Copies and near copies. A model that has learnt a row's copy would repeat its label."""

import hashlib

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.hardware.threads import for_each, in_parallel
from geld.base.numeric.neighbours import NeighbourIndex, squared_norms
from geld.data.duplicates.points import Points

NEAR = 0.2
"""A near copy is at most this share of the usual distance to the tenth neighbour away."""
NEAR_EMBEDDING = 1 / 3
"""The same among embeddings, in which resized and recompressed images lie further apart."""
_BY_CHANCE = 1e-3
"""In few dimensions the radius shrinks until about this share of ordinary rows has a row in it."""
_SEARCHES, _WINDOW, _OUTLINE = 8, 6, 16
_BLOCK = 2048
_FEWEST_ROWS = 20


def equal_rows(vectors: Array) -> Integers:
    """A number for each row, the same for rows that are exactly equal."""
    _, sums, counts = np.unique(_checksums(vectors), return_inverse=True, return_counts=True)
    first: dict[bytes, int] = {}
    originals = np.arange(len(vectors))
    for row in np.flatnonzero(counts[sums] > 1).tolist():
        # Adding zero makes the two floating-point zeros one.
        digest = hashlib.blake2b((vectors[row] + 0).tobytes(), digest_size=16).digest()
        originals[row] = first.setdefault(digest, row)
    numbers: Integers = (originals == np.arange(len(vectors))).cumsum()[originals] - 1
    return numbers


def _checksums(vectors: Array) -> Integers:
    """Equal for equal rows, and for few others. It spares most rows a hash of their own."""
    factors = np.random.default_rng(0).integers(2**64, size=vectors.shape[1], dtype=np.uint64)

    def checksums(block: slice) -> Integers:
        sums: Integers = (vectors[block] + 0).view(f"u{vectors.itemsize}") @ factors
        return sums

    return np.concatenate(list(in_parallel(checksums, blocks(len(vectors), _BLOCK // 4))))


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
    pair at the edge of the radius. On 50,000 CIFAR-10 embeddings it takes 0.3 processor-seconds,
    where a search within k-means clusters took 3.8.
    """
    if equal.max() + 1 < _FEWEST_ROWS:
        return equal
    points = Points.of(vectors, equal, standardise=standardise).all()
    rng = np.random.default_rng(0)
    radius = _radius(points, near, rng)
    outline, keys = _hashes(points, rng)
    pairs = list(in_parallel(lambda each: _close_pairs(points, radius, outline, each), keys.T))
    return components(len(points), np.hstack(pairs))[equal]


def join(*numberings: Integers) -> Integers:
    """A number for each row, shared by all rows that any chain of the numberings connects."""
    links = []
    for numbers in numberings:
        _, first, positions = np.unique(numbers, return_index=True, return_inverse=True)
        links.append(np.stack([np.arange(len(numbers)), first[positions]]))
    return components(len(numberings[0]), np.hstack(links))


def components(size: int, pairs: Integers) -> Integers:
    """A number for each of `size` rows, shared by all that any chain of the pairs connects."""
    if (pairs[0] == pairs[1]).all():
        return np.arange(size)  # Importing SciPy takes longer than a search of most inputs.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(pairs.shape[1], dtype=bool), tuple(pairs)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int64)


def _radius(points: Floats, share: float, rng: np.random.Generator) -> float:
    """That `share` of the usual distance to the tenth neighbour, or less in few dimensions."""
    near = min(10, len(points) // 5)
    probes = points[rng.permutation(len(points))[:64]].astype(np.float64)

    def nearest_in(block: slice) -> Floats:
        index = NeighbourIndex(points[block].astype(np.float64))
        return index.nearest(probes, 4 * near + 1).squared_distances

    nearest = np.hstack(list(in_parallel(nearest_in, blocks(len(points), _BLOCK))))
    distances = np.sqrt(np.maximum(np.sort(nearest, axis=1), 1e-30))
    # In d dimensions four times the neighbours lie within 4 ** (1 / d) times the distance.
    per_dimension = np.median(np.log(distances[:, 4 * near] / distances[:, near])) / np.log(4)
    return float(np.median(distances[:, near]) * min(share, (_BY_CHANCE / near) ** per_dimension))


def _hashes(points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Each row's outline in a few random directions, and its key in each search.

    A key's whole part names the row's sides of some planes, which are its bucket. The fraction
    orders the rows within a bucket, so that one sort is enough.
    """
    bits = max(int(np.log2(len(points) / 8)), 0)
    planes = rng.standard_normal((points.shape[1], _OUTLINE + _SEARCHES * bits), dtype=np.float32)
    outline = np.empty((len(points), _OUTLINE), dtype=np.float32)
    keys = np.empty((len(points), _SEARCHES))

    def fill(block: slice) -> None:
        along, sides = np.hsplit(points[block] @ planes, [_OUTLINE])
        outline[block] = along / _OUTLINE**0.5
        keys[block] = np.arctan(along[:, :_SEARCHES], dtype=np.float64) / 4
        keys[block] += (sides > 0).reshape(len(sides), _SEARCHES, bits) @ 2.0 ** np.arange(bits)

    for_each(fill, blocks(len(points), _BLOCK))
    return outline, keys


def _close_pairs(points: Floats, radius: float, outline: Floats, keys: Floats) -> Integers:
    """(2, pairs): the rows within the radius, of those that nearly follow each other by key."""
    order = np.argsort(keys)
    found = [np.empty((2, 0), dtype=np.int64)]
    for start in range(0, len(order), 4 * _BLOCK):
        rows = order[start : start + 4 * _BLOCK + _WINDOW]
        window = outline.take(rows, axis=0)
        for step in range(1, _WINDOW + 1):
            # The outline nearly keeps distances, which rules most pairs out cheaply.
            apart = squared_norms(window[step:] - window[:-step])
            likely = np.flatnonzero(apart < (2 * radius) ** 2)
            pairs = np.stack([rows[likely], rows[likely + step]])
            close = squared_norms(points[pairs[0]] - points[pairs[1]]) <= radius**2
            found.append(pairs[:, close])
    return np.hstack(found)
