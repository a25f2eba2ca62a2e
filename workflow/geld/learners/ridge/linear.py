"""Ridge regression on the classes, which is a solve and not a descent, and so cheap to repeat."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.hardware.threads import for_each, serial_blas
from geld.base.numeric.axes import leading_axes
from geld.base.numeric.ridge import moments_of
from geld.base.numeric.scaling import mean_and_scale
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.calibration import TrainingRows, calibrate
from geld.learners.ridge.classes import ridge_scorer
from geld.learners.ridge.conjugate_gradients import shared_spectrum

_BLOCK = 2048
_MOST_COLUMNS = 1024
_MOST_DEVIATIONS = 6


class Linear(Learner):
    """Ridge regression on standardised features, with the penalty chosen by each fit.

    Of more than 1,024 features it keeps that many leading directions.
    """

    kind: Literal["linear"] = "linear"

    precomputes = thread_safe = True

    def precompute(self, features: Array, rng: np.random.Generator) -> dict[str, Array]:
        shared = standardisation(features)
        if features[0].size > _MOST_COLUMNS:
            sample = standardised(features[np.sort(rng.permutation(len(features))[:4096])], shared)
            start = sample[rng.permutation(len(sample))[:_MOST_COLUMNS]].T
            with serial_blas() as cores:
                shared["directions"] = leading_axes(sample, _MOST_COLUMNS, start, cores=cores)
        design = self.transform(features, shared)
        moments = moments_of(design)
        return {**shared, "features": design, "moments": moments, **shared_spectrum(moments)}

    def transform(self, features: Array, shared: Mapping[str, Array], terms: Any = None) -> Array:
        directions = shared.get("directions")
        width = features[0].size if directions is None else directions.shape[1]
        design = np.empty((len(features), width + 1), dtype=np.float32)

        def fill(block: slice) -> None:
            values = standardised(features[block], shared)
            design[block, 0] = 1
            design[block, 1:] = values if directions is None else values @ directions

        for_each(fill, blocks(len(features), _BLOCK))
        return design

    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        training = TrainingRows.of(train_set, rng)
        return calibrate(training, [ridge_scorer(training)])


def standardisation(features: Array) -> dict[str, Array]:
    mean, scale = mean_and_scale(features, np.arange(len(features)))
    return {"mean": mean, "scale": scale}


def standardised(features: Array, shared: Mapping[str, Array]) -> Floats:
    """Flattens and standardises the rows, and clips them so that no one value dominates."""
    with np.errstate(over="ignore"):
        values: Floats = np.subtract(features, shared["mean"], dtype=np.float32)
    values /= shared["scale"]
    np.clip(values, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=values)
    return values.reshape(len(values), -1)
