"""How good an answer is, given which labels are wrong."""

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

from geld.base.arrays import Floats, Mask

_BINS = 15


def calibration_error(chance: Floats, wrong: Mask) -> float:
    """The gap between stated and true chance in bins of equal width, averaged over the rows."""
    bins = np.clip((chance * _BINS).astype(int), 0, _BINS - 1)
    return float(np.abs(np.bincount(bins, chance - wrong)).sum() / len(wrong))


def measures(flagged: Mask, chance: Floats, rate: float, wrong: Mask) -> dict[str, float]:
    """All but the calibration error are in percent. Clean labels have no F1 and no AUPRC."""
    return {
        "F1": 100 * f1_score(wrong, flagged) if wrong.any() else np.nan,
        "AUPRC": 100 * average_precision_score(wrong, chance) if wrong.any() else np.nan,
        "ECE": calibration_error(chance, wrong),
        "rate error": 100 * (rate - wrong.mean()),
        "flagged": 100 * flagged.mean(),
    }
