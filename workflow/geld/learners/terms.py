"""The sparse terms of a text as dense columns in which a ridge fit loses next to nothing."""

from typing import Any

import numpy as np

from geld.base.arrays import Floats, blocks
from geld.base.parallel import in_parallel, serial_blas

_MOST_COLUMNS = 1024
_MOST_CELLS = 2**26
"""A quarter of a gigabyte. Above 65,000 rows it narrows the columns."""
_SAMPLE = 12_000


def term_design(terms: Any, rng: np.random.Generator) -> Floats:
    """A column of ones, and each row's place along the leading directions of the terms.

    The columns keep their lengths. Standardising them would give rare directions the say of common
    ones. The directions come from one step of the power method, on a sample of the rows.
    """
    n_rows = terms.shape[0]
    sample = terms[np.sort(rng.permutation(n_rows)[:_SAMPLE])]
    width = min(_MOST_COLUMNS, _MOST_CELLS // n_rows, sample.shape[0])
    transposed = sample.T.tocsr()

    def likeness(rows: Any, mixes: Floats, cores: int) -> Floats:
        """The products of `rows` with mixtures of the sample's rows, a few at a time."""
        parts = (np.ascontiguousarray(mixes[:, block]) for block in blocks(width, 64))
        return np.hstack(list(in_parallel(lambda part: rows @ (transposed @ part), parts, cores)))

    with serial_blas() as cores:
        start = rng.standard_normal((sample.shape[0], width), dtype=np.float32)
        mixes = np.linalg.qr(likeness(sample, start, cores)).Q
        products = likeness(terms, mixes, cores)
        own = products if n_rows <= _SAMPLE else likeness(sample, mixes, cores)
        spreads, axes = np.linalg.eigh((mixes.T @ own).astype(np.float64))
        kept = spreads > 1e-5 * spreads[-1]
        design = products @ (axes[:, kept] / np.sqrt(spreads[kept])).astype(np.float32)
    design -= design.mean(axis=0)
    return np.hstack([np.ones((n_rows, 1), dtype=np.float32), design])
