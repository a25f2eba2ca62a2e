"""Regions of similar rows, found without their labels, where labels may have gone wrong alike."""

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.numeric.clusters import find_centres, nearest_centres
from geld.base.numeric.scaling import mean_and_scale

_ROWS_A_REGION = 50
_MOST_REGIONS = 128
_SAMPLE = 6000
_STEPS = 4


def find_regions(vectors: Array) -> Integers:
    """The number of each row's region, from a few steps of k-means."""
    rows = np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]
    mean, scale = mean_and_scale(vectors, np.sort(rows))

    def standardised(part: Array) -> Floats:
        with np.errstate(over="ignore"):
            values: Floats = np.subtract(part, mean, dtype=np.float32)
            values /= scale
        return np.clip(values, -6, 6, out=values)

    count = min(len(vectors) // _ROWS_A_REGION + 1, _MOST_REGIONS)
    centres = find_centres(standardised(vectors[rows]), count, _STEPS)
    parts = (standardised(vectors[block]) for block in blocks(len(vectors), 8192))
    return np.concatenate([nearest_centres(part, centres) for part in parts])
