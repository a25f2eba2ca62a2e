"""A few steps of k-means. Importing scikit-learn's would cost more than they do."""

import numpy as np

from geld.base.arrays import Floats, Integers, blocks
from geld.base.hardware.threads import in_parallel


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    distances = rows @ (-2 * centres.T)
    distances += np.square(rows).sum(axis=1, keepdims=True)
    distances += np.square(centres).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def nearest_centres(rows: Floats, centres: Floats) -> Integers:
    across, squares = -2 * centres.T, np.square(centres).sum(axis=1)

    def nearest(block: slice) -> Integers:
        apart = rows[block] @ across
        apart += squares
        found: Integers = apart.argmin(axis=1)
        return found

    return np.concatenate(list(in_parallel(nearest, blocks(len(rows), 2048))))


def find_centres(sample: Floats, count: int, steps: int) -> Floats:
    """They start from the first rows."""
    centres = sample[:count].copy()
    for _ in range(steps if len(sample) > count else 0):
        nearest = nearest_centres(sample, centres)
        order = np.argsort(nearest, kind="stable")
        used, starts = np.unique(nearest[order], return_index=True)
        for centre, members in zip(used, np.split(order, starts[1:]), strict=True):
            centres[centre] = sample[members].mean(axis=0)
    return centres
