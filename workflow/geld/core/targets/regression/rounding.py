"""Rounds the numbers that are suggested in place of labels."""

import numpy as np

from geld.base.arrays import Floats
from geld.core.targets.regression.target import RegressionTarget


def rounded_like(labels: Floats, values: Floats, target: RegressionTarget) -> Floats:
    """Rounds to the labels' own decimals, or to a thousandth of their range if that is coarser."""
    sample = labels[:: max(len(labels) // 1000, 1)]
    fitting = (d for d in range(12) if np.mean(sample.round(d) == sample) >= 0.9)
    useful = np.maximum(2 + np.ceil(np.log10(target.scale.slope(values))), 0)
    return _rounded(values, np.minimum(next(fitting, 99), useful))


def to_digits(values: Floats) -> Floats:
    """Removes the error of a division, which turns 0.7 into 0.7000000000000001."""
    return _rounded(values, 13 - np.floor(np.log10(np.abs(values) + 1e-100)))


def _rounded(values: Floats, decimals: Floats) -> Floats:
    return np.round(values * 10.0**decimals) / 10.0**decimals + 0.0
