"""Learns a number and the spread to expect around it, undisturbed by wild values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.core.targets.regression.scale import Scale
from geld.learners.tasks.regressors import Predict, Regressor, RidgeRegressor, stacked

_ROUNDS = 2
_FIRST_LIMIT = 2.5
"""The first fit clips the scaled labels to this distance from their centre."""
_CROWDED = 0.25
_WILD = 5.0
"""A residual of this many spreads counts half, and larger ones soon count nothing."""


@dataclass(frozen=True)
class RobustModel:
    value: Predict
    log_spread: Predict
    scale: Scale

    def predict(self, features: Array) -> Floats:
        predictions = np.empty((len(features), 2))
        for block in blocks(len(features), 8192):
            values = predictions[block, 0] = self.scale.undo(self.value(features[block])[:, 0])
            spreads = np.exp(self.log_spread(features[block])[:, 0])
            predictions[block, 1] = spreads / self.scale.slope(values)
        return predictions


def fit_robustly(regressors: Sequence[Regressor], labels: Floats, scale: Scale) -> RobustModel:
    """Fits in rounds. Each replaces the labels that the last found extreme by its predictions."""
    values = scale.apply(labels)[:, None]
    targets = np.clip(values, -_FIRST_LIMIT, _FIRST_LIMIT)
    # Where one value crowds out the others, any other would look wild, and never be learnt.
    crowded = np.unique(labels, return_counts=True)[1].max() > _CROWDED * len(labels)
    least = 0.6 if crowded else 0.0
    # Finding the wildest labels needs no trees, and neither does a rough idea of the spread.
    quick = [each for each in regressors if isinstance(each, RidgeRegressor)] or regressors
    for turn in range(_ROUNDS + 1):
        value = stacked(regressors if turn else quick, targets, rough=turn < _ROUNDS)
        residuals = values - value.unseen
        usual = max(float(np.median(np.abs(residuals))), 1e-3)
        # A mean of logarithms is hardly moved by a few wild residuals.
        sizes = np.log(np.minimum(np.abs(residuals), 30 * usual + 1) + usual / 2)
        spread = stacked(quick if turn < _ROUNDS else regressors, sizes, rough=True)
        limits = _WILD * np.maximum(np.exp(spread.unseen), least)
        reach = np.minimum(np.abs(residuals) / limits, 1e6)
        targets = value.unseen + residuals / (1 + reach**4)
    return RobustModel(value.predict, spread.predict, scale)
