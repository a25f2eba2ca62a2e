"""A few steps of k-means."""

import numpy as np

from geld.base.arrays import Floats, Integers, blocks
from geld.base.hardware.threads import in_parallel
from geld.base.numeric.neighbours import NeighbourIndex


def nearest_centres(rows: Floats, centres: Floats) -> Integers:
    """The position of the centre that is nearest to each row."""
    index = NeighbourIndex(centres)
    parts = in_parallel(lambda block: index.nearest(rows[block], 1), blocks(len(rows), 2048))
    return np.concatenate([part.rows[:, 0] for part in parts]).astype(np.intp)


def find_centres(sample: Floats, count: int, steps: int) -> Floats:
    """The centres after so many steps of k-means, which start from the sample's first rows.

    Importing scikit-learn's k-means would take longer than these steps do.
    """
    centres = sample[:count].copy()
    if len(sample) <= count:
        return centres
    for _ in range(steps):
        nearest = nearest_centres(sample, centres)
        order = np.argsort(nearest, kind="stable")
        used, starts = np.unique(nearest[order], return_index=True)
        for centre, members in zip(used, np.split(order, starts[1:]), strict=True):
            centres[centre] = sample[members].mean(axis=0)
    return centres
