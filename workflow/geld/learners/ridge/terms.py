"""The sparse terms of a text as dense columns in which a ridge fit loses next to nothing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.hardware.threads import for_each, serial_blas
from geld.base.numeric.axes import chained_product, leading_axes

_MOST_COLUMNS = 1024
_MOST_CELLS = 2**26
"""The limit on rows times columns. Above 65,000 rows it reduces the number of columns."""
_SAMPLE = 12_000
_SPARSE_PARTS = ("data", "indices", "indptr")


def fit_terms(terms: Any, rng: np.random.Generator) -> tuple[Floats, dict[str, Array]]:
    """A column of ones and each row's place along the leading directions of the terms, and the
    arrays from which `term_design` places other rows.

    The columns keep their lengths. Standardising them would give rare directions the say of common
    ones. The directions come from one step of the power method, on a sample of the rows. They are
    kept as mixtures of those rows, which are far fewer than the terms.
    """
    n_rows = terms.shape[0]
    sample = terms[np.sort(rng.permutation(n_rows)[:_SAMPLE])]
    width = min(_MOST_COLUMNS, _MOST_CELLS // n_rows, sample.shape[0])
    with serial_blas() as cores:
        start = rng.standard_normal((sample.shape[0], width), dtype=np.float32)
        transposed = sample.T.tocsr()
        mixes = leading_axes(transposed, width, start, steps=1, cores=cores)
        products = chained_product(terms, transposed, mixes, cores)
        own = products if n_rows <= _SAMPLE else chained_product(sample, transposed, mixes, cores)
        eigenvalues, axes = np.linalg.eigh((mixes.T @ own).astype(np.float64))
        kept = eigenvalues > 1e-5 * eigenvalues[-1]
        whitening = (axes[:, kept] / np.sqrt(eigenvalues[kept])).astype(np.float32)
    design = _whitened(products, whitening)
    fitted = {"mixes": mixes, "whitening": whitening, "mean": design[:, 1:].mean(axis=0)}
    design[:, 1:] -= fitted["mean"]
    return design, fitted | {n: getattr(sample, n) for n in _SPARSE_PARTS}


def term_design(terms: Any, fitted: Mapping[str, Array]) -> Floats:
    """The columns that `fit_terms` made, for any rows."""
    from scipy.sparse import csr_matrix

    shape = (len(fitted["mixes"]), terms.shape[1])
    sample = csr_matrix(tuple(fitted[name] for name in _SPARSE_PARTS), shape)
    with serial_blas() as cores:
        products = chained_product(terms, sample.T.tocsr(), fitted["mixes"], cores)
    design = _whitened(products, fitted["whitening"])
    design[:, 1:] -= fitted["mean"]
    return design


def _whitened(products: Floats, whitening: Floats) -> Floats:
    """The whitened products, after a column of ones."""
    design = np.empty((len(products), 1 + whitening.shape[1]), dtype=np.float32)

    def fill(block: slice) -> None:
        design[block, 0], design[block, 1:] = 1, products[block] @ whitening

    for_each(fill, blocks(len(design), 2048))
    return design
