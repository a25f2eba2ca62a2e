"""A table's design: a block of columns for each way of seeing its rows.

    kernel of the plain features | plain features | kernel of each embedding | terms

Each block but the plain features starts with a column of ones, and has a ridge fit of its own. So
hundreds of columns of one embedding cannot drown a single telling number, nor the other way round.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.hardware.threads import for_each, serial_blas
from geld.base.numeric.axes import chained_product, leading_axes
from geld.base.numeric.ridge import moments_of
from geld.base.seeds import Seeds
from geld.learners.ridge.kernel import Kernel

_LANDMARKS_IN_ALL, _FEWEST_LANDMARKS = 1792, 64
_MOST_SIMILARITIES = 2**28
"""The limit on rows times landmarks, over all embeddings of a table: one gigabyte."""
_MOST_TERM_COLUMNS = 1024
_MOST_TERM_CELLS = 2**26
"""The limit on rows times columns. Above 65,000 rows it reduces the number of columns."""
_TERM_SAMPLE = 12_000
_SPARSE_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class DesignBlocks:
    plain: Integers
    """The columns of the plain features, for trees."""
    ridges: list[tuple[Array, int]]
    """The moments and the first column of each other block, as `ridge_scorer` takes them."""


def design_blocks(shared: Mapping[str, Array]) -> DesignBlocks:
    start, end = len(shared["moments"]), len(shared["moments"]) + shared["mean"].size
    plain, ridges = np.arange(start, end), [(shared["moments"], 0)]
    for block in filter(None, (*_embeddings(shared), _part(shared, "term"))):
        ridges.append((block["moments"], end))
        end += len(block["moments"])
    return DesignBlocks(plain, ridges)


def with_extras(
    shared: Mapping[str, Array], vectors: list[Array], terms: Any, seeds: Seeds
) -> dict[str, Array]:
    """Adds a block for each embedding in `vectors`, and for the terms, to the shared arrays."""
    blocks = {}
    for number, each in enumerate(vectors):
        affordable = min(_LANDMARKS_IN_ALL, _MOST_SIMILARITIES // len(each)) // len(vectors)
        kernel = Kernel(landmarks=max(min(Kernel().landmarks, affordable), _FEWEST_LANDMARKS))
        blocks[f"embedding{number}"] = kernel.precompute(each, seeds.generator("embedding", number))
    if terms is not None:
        design, fitted = fit_terms(terms, seeds.generator("terms"))
        blocks["term"] = fitted | {"features": design, "moments": moments_of(design)}
    features = _joined([shared["features"], *(block.pop("features") for block in blocks.values())])
    named = {f"{n}_{key}": array for n, block in blocks.items() for key, array in block.items()}
    return {**shared, **named, "features": features}


def extended(
    design: Floats, vectors: list[Array], terms: Any, shared: Mapping[str, Array]
) -> Floats:
    """Appends the blocks of the embeddings and the terms to the design of any rows."""
    pairs = zip(vectors, _embeddings(shared), strict=True)
    parts = [design, *(Kernel().transform(*pair) for pair in pairs)]
    fitted = _part(shared, "term")
    return _joined([*parts, term_design(terms, fitted)] if fitted else parts)


def embedded_widths(shared: Mapping[str, Array]) -> list[int]:
    return [each["mean"].size for each in _embeddings(shared)]


def split_features(features: Array, embedded: Sequence[int]) -> tuple[Array, list[Array]]:
    """The plain features, and each of the embeddings that follow them."""
    if not embedded:
        return features, []
    plain, *vectors = np.hsplit(features, -np.cumsum(embedded[::-1])[::-1])
    return plain, vectors


def _embeddings(shared: Mapping[str, Array]) -> list[dict[str, Array]]:
    count = sum(name.startswith("embedding") and name.endswith("_mean") for name in shared)
    return [_part(shared, f"embedding{number}") for number in range(count)]


def _part(shared: Mapping[str, Array], name: str) -> dict[str, Array]:
    return {k.removeprefix(f"{name}_"): v for k, v in shared.items() if k.startswith(f"{name}_")}


def _joined(parts: list[Floats]) -> Floats:
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def fit_terms(terms: Any, rng: np.random.Generator) -> tuple[Floats, dict[str, Array]]:
    """A column of ones and each row's place along the leading directions of the terms, and the
    arrays from which `term_design` places other rows.

    The columns keep their lengths. Standardising them would give rare directions the say of common
    ones. The directions come from one step of the power method, on a sample of the rows. They are
    kept as mixtures of those rows, which are far fewer than the terms.
    """
    n_rows = terms.shape[0]
    sample = terms[np.sort(rng.permutation(n_rows)[:_TERM_SAMPLE])]
    width = min(_MOST_TERM_COLUMNS, _MOST_TERM_CELLS // n_rows, sample.shape[0])
    with serial_blas() as cores:
        start = rng.standard_normal((sample.shape[0], width), dtype=np.float32)
        transposed = sample.T.tocsr()
        mixes = leading_axes(transposed, width, start, steps=1, cores=cores)
        products = chained_product(terms, transposed, mixes, cores)
        own = (
            products
            if n_rows <= _TERM_SAMPLE
            else chained_product(sample, transposed, mixes, cores)
        )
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
