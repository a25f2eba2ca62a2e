"""Whether measured curves have the shapes that Assumptions 1 and 2 take for granted."""

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.paper.theory.curves import Curves


def breaches(curves: Curves, tolerance: float = 0.0) -> dict[str, Mask]:
    """For each clause of Assumption 2, the samples that break it by more than `tolerance`.

    On pooled curves it is Assumption 1.
    """
    error = curves.error
    past_optimum = np.arange(len(error))[:, None] > error.argmin(axis=0)
    # The error must fall towards its minimum from both ends of the grid.
    bumps = np.where(past_optimum, _rise(error[::-1])[::-1], _rise(error))
    return {
        "bias_rises": _rise(curves.bias).max(axis=0) > tolerance,
        "variance_falls": _rise(-curves.variance).max(axis=0) > tolerance,
        "second_dip": bumps.max(axis=0) > tolerance,
        "no_turn": np.isin(error.argmin(axis=0), (0, len(error) - 1)),
    }


def _rise(values: Floats) -> Floats:
    """How far each curve stands above its lowest point so far, however fine the grid is."""
    return values - np.minimum.accumulate(values, axis=0)
