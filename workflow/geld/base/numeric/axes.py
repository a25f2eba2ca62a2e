"""The directions in which rows vary most, roughly and fast."""

from typing import Any

import numpy as np

from geld.base.arrays import Floats, blocks
from geld.base.hardware.threads import in_parallel

_COLUMNS_A_PRODUCT = 64


def leading_axes(
    rows: Any, count: int, start: Floats | None = None, steps: int = 2, cores: int | None = None
) -> Floats:
    """(D, count) orthonormal axes near the leading right singular vectors, by the power method.

    `rows` is a dense or sparse (N, D) matrix, which is not centred here. The steps begin at the
    columns of `start`, or else at fixed random directions.
    """
    if start is None and rows.shape[1] <= count:
        return np.eye(rows.shape[1], dtype=np.float32)
    if start is None:
        start = np.random.default_rng(0).standard_normal((rows.shape[1], count), np.float32)
    axes = start
    for _ in range(steps):
        axes = np.linalg.qr(chained_product(rows.T, rows, axes, cores)).Q
    return axes


def chained_product(left: Any, right: Any, columns: Floats, cores: int | None = None) -> Floats:
    """`left @ right @ columns`, a few columns at a time, since `right @ columns` may be huge."""
    width = _COLUMNS_A_PRODUCT
    parts = (np.ascontiguousarray(columns[:, block]) for block in blocks(columns.shape[1], width))
    return np.hstack(list(in_parallel(lambda part: left @ (right @ part), parts, cores)))
