"""How many labels can be wrong, by comparison with decoys: rows that are made wrong on purpose."""

import numpy as np

from geld.base.arrays import Floats

_TAILS = np.array([0.1, 0.2, 0.3, 0.5, 0.7])
"""The shares of the most surprising decoys that are tried as marks."""
_FEWEST_PLAIN = 5
_PLAIN_TAIL = 0.4


def most_rate(surprises: Floats, of_decoys: Floats) -> float:
    """An upper estimate of the share of wrong rows, which holds whether or not the model is true.

    Wrong rows are as surprising as decoys. So if a fifth of the decoys pass some mark, and 2% of
    the rows do, no more than 10% of the rows are wrong.
    """
    counts = np.count_nonzero(surprises[:, None] >= np.quantile(of_decoys, 1 - _TAILS), axis=0)
    surest = ((counts + 2 * np.sqrt(counts + 1)) / _TAILS).argmin()
    return min(float(counts[surest] / _TAILS[surest] / len(surprises)), 1.0)


def plain_rate(surprises: Floats, of_decoys: Floats) -> float:
    """The share of wrong rows if they stand clear of the right ones, and else zero.

    Lowering the mark then lets rows pass no faster than decoys.
    """
    marks = np.quantile(of_decoys, (1 - _PLAIN_TAIL, 1 - 2 * _PLAIN_TAIL))
    high, low = np.count_nonzero(surprises[:, None] >= marks, axis=0)
    if high < _FEWEST_PLAIN or low > 2 * high + 2 * np.sqrt(2 * high):
        return 0.0
    return float(min(low / 2, high) / _PLAIN_TAIL / len(surprises))


def shift_to(log_odds: Floats, rate: float) -> float:
    """What must be added to the log-odds for their chances to have a mean of `rate`."""
    from scipy.optimize import brentq
    from scipy.special import expit

    reach = 2 * (np.abs(log_odds).max() - np.log(rate))
    return float(brentq(lambda each: expit(log_odds + each).mean() - rate, -reach, reach))
