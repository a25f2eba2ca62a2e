"""The directions in which rows vary most, roughly and fast."""

import numpy as np

from geld.base.arrays import Floats


def leading_axes(centred: Floats, count: int) -> Floats:
    if centred.shape[1] <= count:
        return np.eye(centred.shape[1], dtype=np.float32)
    axes: Floats = np.random.default_rng(0).standard_normal((centred.shape[1], count), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(centred.T @ (centred @ axes)).Q
    return axes
