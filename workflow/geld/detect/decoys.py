"""How many labels can be wrong, by comparison with decoys: rows that are made wrong on purpose."""

import numpy as np

from geld.base.arrays import Floats

_TAILS = np.array([0.1, 0.2, 0.3, 0.5, 0.7])


def most_rate(surprises: Floats, of_decoys: Floats) -> float:
    """Wrong rows are as surprising as decoys. So if a fifth of the decoys pass some mark, and 2%
    of the rows do, no more than 10% of the rows are wrong. It needs no model to be true."""
    counts = np.count_nonzero(surprises[:, None] >= np.quantile(of_decoys, 1 - _TAILS), axis=0)
    surest = ((counts + 2 * np.sqrt(counts + 1)) / _TAILS).argmin()
    return min(float(counts[surest] / _TAILS[surest] / len(surprises)), 1.0)


def at_rate(log_odds: Floats, rate: float) -> Floats:
    """The chances whose mean is `rate`, and whose odds keep these ratios."""
    from scipy.optimize import brentq
    from scipy.special import expit

    shift = brentq(lambda each: expit(log_odds + each).mean() - rate, -800, 800)
    chances: Floats = expit(log_odds + shift)
    return chances
