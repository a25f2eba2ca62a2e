"""Sparse matrices, which are reduced to a few dense columns and never made dense themselves."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.hardware.threads import serial_blas

_WIDTH = 256
_SAMPLE = 20_000


def is_sparse(values: Any) -> bool:
    return hasattr(values, "tocsr")


@dataclass(frozen=True)
class Reduction:
    used: Integers
    """The columns that are not empty. A hashed matrix has millions, most of which are."""
    peaks: Floats
    """The largest value of each, by which it is divided so that no column swamps the others."""
    analysis: Any

    @classmethod
    def fit(cls, whole: Any) -> Self:
        """Fits a truncated SVD. It sees no label, so all folds can share it."""
        from sklearn.decomposition import TruncatedSVD

        used, columns = np.unique(whole.indices, return_inverse=True)
        peaks = np.ones(max(len(used), 2), dtype=np.float32)
        np.maximum.at(peaks, columns, np.abs(whole.data))
        sample = whole[np.random.default_rng(0).permutation(whole.shape[0])[:_SAMPLE]]
        analysis = TruncatedSVD(min(_WIDTH, sample.shape[0] // 2, len(peaks)), random_state=0)
        reduction = cls(used, peaks, analysis)
        with serial_blas(), np.errstate(invalid="ignore"):
            analysis.fit(reduction._scaled(sample))
        return reduction

    def __call__(self, rows: Any) -> Floats:
        with serial_blas():
            return np.asarray(self.analysis.transform(self._scaled(rows)), dtype=np.float32)

    def _scaled(self, rows: Any) -> Any:
        from scipy.sparse import csr_matrix

        columns = np.minimum(np.searchsorted(self.used, rows.indices), len(self.peaks) - 1)
        values = np.where(np.isin(rows.indices, self.used), rows.data / self.peaks[columns], 0)
        return csr_matrix((values, columns, rows.indptr), shape=(rows.shape[0], len(self.peaks)))


def stacked(parts: list[Any]) -> Any:
    from scipy.sparse import csr_matrix, vstack

    return vstack([csr_matrix(part) for part in parts], format="csr", dtype=np.float32)
