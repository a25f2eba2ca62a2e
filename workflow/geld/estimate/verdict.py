"""From the chances of the true classes to flags, and to the reasons to doubt them."""

import numpy as np

from geld.arrays import Floats, Integers, Mask

_LEAST_FLAGGED_CHANCE = 0.25
_FEW_MEMBERS = 5


def flags(error_probability: Floats) -> tuple[Mask, float]:
    """The flags of highest expected F1, and the F1 that they are expected to have.

    On clean data that rule would still flag the least unlikely rows, hence the least chance.
    """
    ordered = np.sort(error_probability)[::-1]
    expected = 2 * ordered.cumsum() / (np.arange(1, len(ordered) + 1) + ordered.sum())
    cut = max(ordered[expected.argmax()], _LEAST_FLAGGED_CHANCE)
    flagged = error_probability >= cut
    return flagged, float(expected[flagged.sum() - 1]) if flagged.any() else 0.0
