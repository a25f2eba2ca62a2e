"""Which rows are alike, judged from their features and never from their labels.

The kernel is a sum with one part for each view of a row: its plain columns, each of its embeddings,
and the words of its text. Rows are compared with a limited number of landmarks (Nyström's method),
so time and memory grow in proportion to the rows. Nothing is computed until it is first needed, and
then it is kept for every later refit.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.hardware.threads import for_each, serial_blas
from geld.base.numeric.neighbours import NeighbourIndex
from geld.base.numeric.scaling import flat, mean_and_scale
from geld.core.prepared import Examples

_FEWEST_LANDMARKS = 128
_MOST_CELLS = 2**25
"""Rows times landmarks, so that a pass over all rows takes a fraction of a second."""
_PENALTY = 3.0
"""Of the ridge regression. From 1 to 10 the results on real wrong labels hardly differ."""
_RANKS = 16
_FEW_COLUMNS = 64
_NEIGHBOURS = 10
_MOST_ROWS_IN_A_GRAPH = 2**13
"""More rows are dealt into separate graphs, since the search in one grows faster than its rows."""
_SAMPLE_FOR_UNLABELLED = (5000, 20_000)
"""The fewest and the most labelled rows from which unlabelled ones are predicted."""

Kernel = Callable[[Integers], Floats]
"""The similarities of some rows to the landmarks."""


@dataclass(frozen=True, eq=False)
class Similarity:
    """Among the first `n_rows` rows of the data. Its labels are not read."""

    data: Examples
    n_rows: int
    most_landmarks: int = 1536
    """There are fewer if these would not fit into `_MOST_CELLS`."""

    @cached_property
    def coordinates(self) -> Floats:
        """(N, R) centred principal components, the leading one first.

        Their dot products are the kernel, and a row has a squared length of one on average.
        """
        count = int(np.clip(_MOST_CELLS // self.n_rows, _FEWEST_LANDMARKS, self.most_landmarks))
        landmarks = np.sort(np.random.default_rng(0).permutation(self.n_rows)[:count])
        with serial_blas():
            kernels = [_unit_variance(each, landmarks) for each in _views(self.data, landmarks)]
            spreads, axes = _principal_axes(sum(kernel(landmarks) for kernel in kernels))
        whitening = axes / np.sqrt(spreads)
        found = np.empty((self.n_rows, len(spreads)), dtype=np.float32)
        everyone = np.arange(self.n_rows)

        def fill(block: slice) -> None:
            found[block] = sum(kernel(everyone[block]) for kernel in kernels) @ whitening

        for_each(fill, blocks(self.n_rows, 2048))
        found -= found.mean(axis=0, dtype=np.float64).astype(np.float32)
        with serial_blas():
            spreads, axes = _principal_axes(found.T @ found)
            rotated: Floats = found @ (axes * np.sqrt(self.n_rows / max(spreads.sum(), 1e-6)))
        return rotated

    def ridge(self, targets: Floats) -> Floats:
        """Each row's (N, C) targets, as kernel ridge regression on all other rows predicts them."""
        shrinkage, leverage = self._ridge
        mean = targets.mean(axis=0)
        fitted = self.coordinates @ (shrinkage * (self.coordinates.T @ (targets - mean)))
        return np.asarray((fitted - leverage * (targets - mean)) / (1 - leverage) + mean)

    def neighbour_means(self, targets: Floats) -> Floats:
        """The mean of the (N, C) targets over each row's nearest other rows."""
        return np.asarray(self._graph @ targets)

    def neighbours(self, row: int) -> Integers:
        graph = self._graph
        return np.asarray(graph.indices[graph.indptr[row] : graph.indptr[row + 1]])

    @cached_property
    def _ridge(self) -> tuple[Floats, Floats]:
        """The inverse of the penalised Gram matrix, which is diagonal, and each row's leverage."""
        values = self.coordinates
        shrinkage = 1 / (np.einsum("ij,ij->j", values, values) + _PENALTY)
        return shrinkage[:, None], np.einsum("ij,ij,j->i", values, values, shrinkage)[:, None]

    @cached_property
    def _graph(self) -> Any:
        """A sparse matrix that averages over a row's neighbours, and over those whose it is."""
        from scipy.sparse import csr_matrix

        n_graphs = -(-self.n_rows // _MOST_ROWS_IN_A_GRAPH)
        # On many rows the search is by far the dearest step, so it uses the leading axes only.
        width = max(_MOST_CELLS // 4 // self.n_rows, _FEWEST_LANDMARKS // 4)
        dealt = np.random.default_rng(0).permutation(self.n_rows)
        starts, ends = [], []
        for rows in np.array_split(dealt, n_graphs):
            points = self.coordinates[rows, :width]
            points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
            index = NeighbourIndex(points, groups=rows)
            nearest = index.nearest(points, min(_NEIGHBOURS, len(rows) - 1), groups=rows).rows
            starts.append(np.repeat(rows, nearest.shape[1]))
            ends.append(rows[nearest].ravel())
        pairs = np.concatenate(starts + ends), np.concatenate(ends + starts)
        shares = 1 / np.bincount(pairs[0]).astype(np.float32)
        return csr_matrix((shares[pairs[0]], pairs), shape=(self.n_rows, self.n_rows))


@dataclass(frozen=True, eq=False)
class UnlabelledRows:
    """The unlabelled rows of some data, and a sample of its first `n_labelled` rows to learn from.

    Every run needs them, also without checks, so a few missing labels must cost little.
    """

    data: Examples
    n_labelled: int

    @cached_property
    def sample(self) -> Integers:
        assert self.data.unlabelled is not None
        count = np.clip(20 * len(self.data.unlabelled), *_SAMPLE_FOR_UNLABELLED)
        return np.sort(np.random.default_rng(0).permutation(self.n_labelled)[:count])

    @cached_property
    def coordinates(self) -> Floats:
        """As in `Similarity`, of the sample followed by the unlabelled rows."""
        joined = self.data.joined(self.sample)
        return Similarity(joined, len(joined), Similarity.most_landmarks // 2).coordinates


def _views(data: Examples, landmarks: Integers) -> Iterator[Kernel]:
    from geld.learners.ridge.design import split_features

    plain, embeddings = split_features(data.features, data.embedded)
    if data.topics and embeddings:  # They would be a third and coarser view of the same text.
        plain = np.delete(plain, data.topics, axis=1)
    for columns in (plain, *embeddings):
        if columns.size:
            yield _gaussian(columns, landmarks)
    if data.terms is not None:
        theirs = data.terms[landmarks].T.tocsr()
        yield lambda rows: (data.terms[rows] @ theirs).toarray()


def _gaussian(columns: Array, landmarks: Integers) -> Kernel:
    """A Gaussian kernel on the columns' ranks, which no unit and no long tail can distort.

    Ranks close the gaps between clusters. Among many columns that hardly matters, but a few columns
    also count by their standardised values.
    """
    sample = flat(columns[landmarks])
    cuts = np.sort(sample, axis=0)[:: max(len(landmarks) // _RANKS, 1)]
    centre, scale = mean_and_scale(sample, np.arange(len(sample)))

    def placed(rows: Integers) -> Floats:
        values = flat(columns[rows])
        below = np.zeros(values.shape, dtype=np.int8)
        for cut in cuts:  # Equal values share the middle of their ranks.
            below += values > cut
            below -= values < cut
        ranks = below / np.float32(len(cuts))
        if values.shape[1] > _FEW_COLUMNS:
            return ranks
        with np.errstate(over="ignore"):
            return np.hstack([ranks, np.clip((values - centre) / scale, -3, 3)])

    theirs = placed(landmarks)
    their_squares = np.square(theirs).sum(axis=1)
    mean_squared_distance = max(2 * float(theirs.var(axis=0).sum()), 1e-3)

    def kernel(rows: Integers) -> Floats:
        own = placed(rows)
        exponents = 2 * own @ theirs.T - their_squares - np.square(own).sum(axis=1, keepdims=True)
        return np.asarray(np.exp(exponents / mean_squared_distance))

    return kernel


def _unit_variance(kernel: Kernel, landmarks: Integers) -> Kernel:
    """Scales a view so that it has the same say as any other."""
    among = kernel(landmarks)
    variance = max(float(among.diagonal().mean() - among.mean()), 1e-3)
    return lambda rows: kernel(rows) / variance


def _principal_axes(gram: Any) -> tuple[Floats, Floats]:
    """The eigenvalues and eigenvectors, largest first, without those that are rounding error."""
    spreads, axes = np.linalg.eigh(gram)
    kept = np.flatnonzero(spreads > 1e-6 * np.max(spreads, initial=1))[::-1]
    return spreads[kept], axes[:, kept]
