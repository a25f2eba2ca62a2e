"""Signs that a user's own probabilities are not what they should be."""

import numpy as np

from geld.base.arrays import Floats, Integers, at_labels

NO_VARIANCE = (
    "One matrix of probabilities has no variance, so that column is empty and geld is the bias. "
    "For the whole measure, give several models' predictions, or let GELD train."
)
_FEWEST_ROWS = 50


def given_warnings(log_probs: Floats, labels: Integers, names: list[str]) -> list[str]:
    if len(labels) < _FEWEST_ROWS:
        return []
    predicted = log_probs.argmax(axis=1)
    agreement, confidence = np.mean(predicted == labels), np.exp(log_probs.max(axis=1)).mean()
    # A model that has learnt a row agrees with its label more often than it is sure of it.
    unsure = agreement >= 0.95 and agreement - confidence > 0.15
    undisputed = agreement >= 0.98 and np.exp(at_labels(log_probs, labels).min()) > 0.3
    if agreement >= 0.998 or unsure or undisputed:
        return [
            f"The probabilities agree with {agreement:.1%} of the labels, so they look in-sample. "
            "A model repeats the wrong labels that it has trained on. Use out-of-sample "
            "probabilities, such as those of cross_val_predict."
        ]
    return _permuted(predicted, labels, names)


def _permuted(predicted: Integers, labels: Integers, names: list[str]) -> list[str]:
    from scipy.optimize import linear_sum_assignment

    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (labels, predicted), 1)
    columns = linear_sum_assignment(counts + 0.5 * np.eye(len(names)), maximize=True)[1]
    moved = np.flatnonzero(columns != np.arange(len(names)))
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
