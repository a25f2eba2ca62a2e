"""A few steps of k-means. Importing scikit-learn's would cost more than they do."""

import numpy as np

from geld.base.arrays import Floats, Integers, blocks
from geld.base.parallel import in_parallel


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    distances = rows @ (-2 * centres.T)
    distances += np.square(rows).sum(axis=1, keepdims=True)
    distances += np.square(centres).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def nearest_centres(rows: Floats, centres: Floats) -> Integers:
    def nearest(block: slice) -> Integers:
        found: Integers = squared_distances(rows[block], centres).argmin(axis=1)
        return found

    return np.concatenate(list(in_parallel(nearest, blocks(len(rows), 2048))))


def find_centres(sample: Floats, count: int, steps: int) -> Floats:
    """They start from the first rows."""
    centres = sample[:count].copy()
    for _ in range(steps if len(sample) > count else 0):
        nearest = nearest_centres(sample, centres)
        for centre in np.unique(nearest):
            centres[centre] = sample[nearest == centre].mean(axis=0)
    return centres
