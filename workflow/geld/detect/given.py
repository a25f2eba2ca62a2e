"""Signs that a user's own probabilities are not what they should be."""

import numpy as np

from geld.base.arrays import Integers, at_labels
from geld.detect.evidence import Evidence

NO_VARIANCE = (
    "One matrix of probabilities has no variance, so that column is empty and geld is the bias. "
    "For the whole measure, give several models' predictions, or let GELD train."
)
_FEWEST_ROWS = 50


def given_warnings(evidence: Evidence, names: list[str]) -> list[str]:
    labels, predicted = evidence.labels, evidence.predicted
    if len(labels) < _FEWEST_ROWS:
        return []
    agreement = np.mean(predicted == labels)
    confidence = np.exp(at_labels(evidence.held_out, predicted)).mean()
    # Real labels are seldom 98% predictable. And a model that has learnt a row agrees with its
    # label more often than it is sure of it.
    if agreement >= 0.98 or (agreement >= 0.95 and agreement - confidence > 0.15):
        return [
            f"The probabilities agree with {agreement:.1%} of the labels, so they look in-sample. "
            "If the model has trained on these rows, it repeats their wrong labels, and few flags "
            "mean nothing. Use out-of-sample probabilities, such as those of cross_val_predict."
        ]
    return _permuted(predicted, labels, names)


def _permuted(predicted: Integers, labels: Integers, names: list[str]) -> list[str]:
    from scipy.optimize import linear_sum_assignment

    width = len(names)
    counts = np.bincount(labels * width + predicted, minlength=width**2).reshape(width, width)
    columns = linear_sum_assignment(counts + 0.5 * np.eye(width), maximize=True)[1]
    moved = np.flatnonzero(columns != np.arange(width))
    after, before = counts[moved, columns[moved]], counts[moved, moved]
    # The best of very many orders gains something by chance.
    if after.sum() < 2 * before.sum() + 10 or 3 * after.sum() < counts[moved].sum():
        return []
    worst = moved[(after - before).argmax()]
    return [
        "The columns of the probabilities look permuted: in another order they would agree with "
        f"{after.sum() - before.sum():,.0f} more labels. Rows labelled {names[worst]!r} go to the "
        f"column taken for {names[columns[worst]]!r}. Give a table with the classes as headings. "
        "If the order is right, whole classes have each other's labels."
    ]
