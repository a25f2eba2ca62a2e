"""Kernel ridge regression on a few landmarks (Nyström's method)."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.hardware.threads import for_each, serial_blas
from geld.base.numeric.clusters import find_centres
from geld.base.numeric.ridge import moments_of
from geld.base.settings import Count
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.calibration import TrainingRows, calibrate
from geld.learners.ridge.classes import ridge_scorer
from geld.learners.ridge.conjugate_gradients import shared_spectrum
from geld.learners.ridge.linear import standardisation, standardised

_BLOCK, _BAND = 2048, 128
_ROWS_A_LANDMARK = 24
_KMEANS_STEPS = 2


class KernelLearner(Learner):
    """A learner whose features become similarities to landmarks, after a column of ones."""

    landmarks: Count = 896
    """How many typical rows each row is compared with. Memory is 4 bytes for each pair."""

    precomputes = thread_safe = True

    def precompute(self, features: Array, rng: np.random.Generator) -> dict[str, Array]:
        shared = standardisation(features)
        rows = rng.permutation(len(features))[: _ROWS_A_LANDMARK * self.landmarks]
        sample = standardised(features[rows], shared)
        bandwidth = max(2 * float(sample.var(axis=0).sum()), 1e-6)
        landmarks = find_centres(sample, self.landmarks, _KMEANS_STEPS)
        with serial_blas():
            whitening = _whitening(_similarity(landmarks, landmarks, bandwidth))
        shared |= {
            "landmarks": landmarks,
            "bandwidth": np.array([bandwidth]),
            "whitening": whitening,
        }
        design = self.transform(features, shared)
        moments = moments_of(design[:, : 1 + whitening.shape[1]])
        return {**shared, "features": design, "moments": moments, **shared_spectrum(moments)}

    def transform(self, features: Array, shared: Mapping[str, Array], terms: Any = None) -> Array:
        return self._design(features, shared, 0)

    def _design(self, features: Array, shared: Mapping[str, Array], spare: int) -> Floats:
        """The transformed rows, with `spare` further columns for the caller to fill."""
        landmarks, whitening, bandwidth = (
            shared["landmarks"],
            shared["whitening"],
            shared["bandwidth"][0],
        )
        width = 1 + whitening.shape[1]
        # Centring keeps the large common part of the similarities out of single-precision sums.
        with serial_blas():
            typical = _similarity(landmarks, landmarks, bandwidth).mean(axis=0)
        design = np.empty((len(features), width + spare), dtype=np.float32)

        def fill(block: slice) -> None:
            similarity = _similarity(standardised(features[block], shared), landmarks, bandwidth)
            similarity -= typical
            design[block, 0] = 1
            for part in blocks(width - 1, _BAND):
                own = design[block, 1:width][:, part]
                np.matmul(similarity[:, part.start :], whitening[part.start :, part], out=own)

        for_each(fill, blocks(len(features), _BLOCK))
        return design


class Kernel(KernelLearner):
    """Kernel ridge regression, with the penalty chosen by each fit."""

    kind: Literal["kernel"] = "kernel"

    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        training = TrainingRows.of(train_set, rng)
        return calibrate(training, [ridge_scorer(training)])


def _whitening(similarities: Floats) -> Floats:
    """A matrix that whitens the similarities to the landmarks.

    It is made triangular, which halves the products. A ridge fit is the same in any basis.
    """
    eigenvalues, axes = np.linalg.eigh(similarities.astype(np.float64))
    # Smaller directions are rounding error in single precision.
    kept = eigenvalues > 1e-6 * eigenvalues[-1]
    upper: Any = np.linalg.qr((axes[:, kept] / np.sqrt(eigenvalues[kept])).T, mode="r")
    triangle: Floats = upper.T * np.copysign(1, upper.diagonal())
    return triangle.astype(np.float32)


def _similarity(rows: Floats, landmarks: Floats, bandwidth: float) -> Floats:
    """The Cauchy kernel, whose long tail still tells apart rows that are far from all landmarks."""
    distances = rows @ (-2 * landmarks.T)
    distances += np.square(rows).sum(axis=1, keepdims=True)
    distances += np.square(landmarks).sum(axis=1)
    np.maximum(distances, 0, out=distances)
    distances += np.float32(bandwidth)
    return np.divide(np.float32(bandwidth), distances, out=distances)
