"""Learns the log-odds of every tag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Array, Floats, Mask, blocks
from geld.learners.tasks.regressors import ForestRegressor, Predict, Regressor, stacked

_CALIBRATION_CELLS = 2**21
_NEWTON_STEPS = 12
_LEAST_WEIGHT = 0.2
"""Trees for many tags are slow, so all are grown only if the first few earn this weight."""


@dataclass(frozen=True)
class TagModel:
    scores: Predict
    slopes: Floats
    offsets: Floats

    def predict(self, features: Array) -> Floats:
        parts = (self.scores(features[block]) for block in blocks(len(features), 8192))
        return np.vstack([(self.slopes * each + self.offsets).astype(np.float32) for each in parts])


def fit_tags(regressors: Sequence[Regressor], marks: Mask) -> TagModel:
    """Least squares on the marks, and for each tag a logistic curve through its unseen scores."""
    fit = stacked(regressors, marks.astype(np.float32), rough=True)
    if isinstance(regressors[-1], ForestRegressor) and fit.weights[-1] > _LEAST_WEIGHT:
        fit = stacked(regressors, marks.astype(np.float32), rough=False)
    sample = slice(None, None, max(marks.size // _CALIBRATION_CELLS, 1))
    shares = (marks.sum(axis=0) + 0.5) / (len(marks) + 1)
    scores, deviations = fit.unseen[sample] - shares, np.sqrt(shares * (1 - shares))
    # One imagined row of mixed tags keeps the curve finite where no row is misjudged.
    targets = marks[sample] + (shares - marks[sample]) / (len(scores) + 1)
    design = np.stack([scores / deviations, np.ones_like(scores)])
    weights = np.array([np.zeros_like(shares), np.log(shares / (1 - shares))])
    prior = np.diag([0.1, 1e-3])
    for _ in range(_NEWTON_STEPS):
        chances = (1 + np.tanh(np.einsum("knt,kt->nt", design, weights) / 2)) / 2
        slope = np.einsum("knt,nt->tk", design, targets - chances) - weights.T @ prior
        curvature = np.einsum("knt,lnt->tkl", design * chances * (1 - chances), design) + prior
        step = np.linalg.solve(curvature, slope[:, :, None])[:, :, 0].T
        weights += step / np.maximum(np.abs(step).max(axis=0), 1)
        weights[0] = np.maximum(weights[0], 0)
    slopes = weights[0] / deviations
    return TagModel(fit.predict, slopes, weights[1] - slopes * shares)
