"""Sparse matrices, which are reduced to a few dense columns and never made dense themselves."""

from typing import Any

import numpy as np

from geld.base.arrays import Floats
from geld.base.parallel import serial_blas

_WIDTH = 256
_SAMPLE = 20_000


def is_sparse(values: Any) -> bool:
    return hasattr(values, "tocsr")


def reduce_sparse(parts: list[Any]) -> Floats:
    """The rows of all parts. No label is seen, so all folds can share them."""
    from scipy.sparse import csr_matrix, vstack
    from sklearn.decomposition import TruncatedSVD

    whole = vstack([csr_matrix(part) for part in parts], format="csr", dtype=np.float32)
    # A hashed matrix has millions of columns, most of them empty.
    used, columns = np.unique(whole.indices, return_inverse=True)
    peaks = np.ones(max(len(used), 2), dtype=np.float32)
    np.maximum.at(peaks, columns, np.abs(whole.data))
    # Or one column of large numbers would swamp all the others.
    scaled = (whole.data / peaks[columns], columns, whole.indptr)
    whole = csr_matrix(scaled, shape=(whole.shape[0], len(peaks)))
    sample = whole[np.random.default_rng(0).permutation(whole.shape[0])[:_SAMPLE]]
    analysis = TruncatedSVD(min(_WIDTH, sample.shape[0] // 2, len(peaks)), random_state=0)
    with serial_blas(), np.errstate(invalid="ignore"):
        return np.asarray(analysis.fit(sample).transform(whole), dtype=np.float32)
