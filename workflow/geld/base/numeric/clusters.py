"""A few steps of k-means, and the approximate neighbour graph that its clusters make cheap."""

import numpy as np

from geld.base.arrays import Floats, Integers, blocks
from geld.base.hardware.threads import for_each, in_parallel
from geld.base.numeric.neighbours import NearestRows, NeighbourIndex

_CLUSTERS_A_ROW = 16
"""A row is a candidate neighbour for the rows of this many of its nearest clusters."""
_SAMPLE_A_CLUSTER = 24
_MOST_ROWS_EXACT = 4096


def nearest_centres(rows: Floats, centres: Floats) -> Integers:
    """The position of the centre that is nearest to each row."""
    return _ranked_centres(rows, centres, 1)[:, 0].astype(np.intp)


def find_centres(sample: Floats, count: int, steps: int) -> Floats:
    """The centres after so many steps of k-means, which start from the sample's first rows.

    Importing scikit-learn's k-means would take longer than these steps do.
    """
    centres = sample[:count].copy()
    if len(sample) <= count:
        return centres
    for _ in range(steps):
        for centre, members in _positions_by_value(nearest_centres(sample, centres)).items():
            centres[centre] = sample[members].mean(axis=0)
    return centres


def neighbour_graph(points: Floats, count: int) -> NearestRows:
    """The `count` nearest other rows of every row, or all others if there are fewer.

    On a few thousand rows it is exact. Beyond that each row is compared only with the rows in and
    around its cluster, so the time grows as N^1.5 and some far neighbours are missed. On 50,000
    CIFAR-10 embeddings it finds 97% of the nearest and 89% of the 48 nearest, in 5.6
    processor-seconds.
    """
    everyone, count = np.arange(len(points)), min(count, len(points) - 1)
    shape = (len(points), count)
    graph = NearestRows(np.empty(shape, np.int32), np.empty(shape, points.dtype))

    def search(cluster: tuple[Integers, Integers]) -> None:
        members, candidates = cluster
        candidates = candidates if len(candidates) > count else everyone
        index = NeighbourIndex(points[candidates], groups=candidates)
        found = index.nearest(points[members], count, groups=members)
        graph.rows[members] = candidates[found.rows]
        graph.squared_distances[members] = found.squared_distances

    exact = len(points) <= _MOST_ROWS_EXACT
    for_each(search, [(everyone, everyone)] if exact else _members_and_candidates(points))
    return graph


def _members_and_candidates(points: Floats) -> list[tuple[Integers, Integers]]:
    """For each cluster, its own rows and the rows that may be their neighbours."""
    n_clusters = int(2 * len(points) ** 0.5)
    sample = np.random.default_rng(0).permutation(len(points))[: _SAMPLE_A_CLUSTER * n_clusters]
    ranked = _ranked_centres(points, find_centres(points[sample], n_clusters, 2), _CLUSTERS_A_ROW)
    # Listed rank by rank, so that the limit on a crowded cluster drops its furthest candidates.
    around = _positions_by_value(ranked.T.ravel())
    most = 4 * ranked.size // n_clusters
    return [
        (members, around[cluster][:most] % len(points))
        for cluster, members in _positions_by_value(ranked[:, 0]).items()
    ]


def _ranked_centres(rows: Floats, centres: Floats, count: int) -> Integers:
    index = NeighbourIndex(centres)
    parts = in_parallel(lambda block: index.nearest(rows[block], count), blocks(len(rows), 2048))
    return np.concatenate([part.rows for part in parts])


def _positions_by_value(values: Integers) -> dict[int, Integers]:
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=True))
