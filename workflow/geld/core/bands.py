"""Easy, medium and hard samples (Definition 5), with GELD standing in for learning difficulty."""

import numpy as np

from geld.base.arrays import Array, Floats

BANDS = ("easy", "medium", "hard")
EASY_UP_TO = 0.5
HARD_ABOVE = 2.0


def trichotomy(coefficients: Floats, easy_up_to: float, hard_above: float) -> Array:
    """Definition 5: the name of each sample's band."""
    return np.array(BANDS)[np.searchsorted([easy_up_to, hard_above], coefficients)]


def band_limits(geld: Floats) -> tuple[float, float]:
    """The GELD up to which a sample is easy, and that above which it is hard.

    Eq. 16 divides a sample's difficulty by that of the whole space, for which the mean stands.
    """
    mean = float(geld.mean())
    return EASY_UP_TO * mean, HARD_ABOVE * mean
