"""The mean and deviation by which features are standardised."""

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks

_GRID_SIZE = 8
_MOST_IMAGES = 10_000
"""This many images settle a channel's mean. A million would keep a GPU idle for half an hour."""


def flat(rows: Array) -> Floats:
    """The rows as a new array of vectors. An image becomes the means over a coarse grid."""
    if rows.ndim == 4:
        for axis in (1, 2):
            starts = np.arange(0, rows.shape[axis], -(-rows.shape[axis] // _GRID_SIZE))
            rows = np.add.reduceat(rows, starts, axis=axis, dtype=np.float32)
    return rows.reshape(len(rows), -1).astype(np.float32)


def mean_and_scale(features: Array, rows: Integers) -> tuple[Floats, Floats]:
    """Mean and deviation over `rows` of each feature, or of each channel of an image."""
    if features.ndim > 2:
        rows = rows[:: -(-len(rows) // _MOST_IMAGES)]
    width = features.shape[-1]
    # Measuring from one sample keeps the sums small, and those of a constant feature at zero.
    origin = features[rows[0]].reshape(-1, width)[0].astype(np.float64)
    # Whole samples make long inner loops, where an image's few channels would make short ones.
    origins = np.tile(origin, features[0].size // width)
    total, squares = np.zeros((2, len(origins)))
    for block in blocks(len(rows), max(2**16 // len(origins), 1)):
        values = features[rows[block]].reshape(-1, len(origins)) - origins
        total += values.sum(axis=0)
        squares += np.einsum("ij,ij->j", values, values)
    total, squares = (each.reshape(-1, width).sum(axis=0) for each in (total, squares))
    count = len(rows) * len(origins) // width
    shift = total / count
    deviation = np.sqrt(np.maximum(squares / count - shift**2, 0)).astype(np.float32)
    return (origin + shift).astype(np.float32), np.where(deviation > 0, deviation, np.float32(1))
