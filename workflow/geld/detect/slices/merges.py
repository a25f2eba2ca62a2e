"""Pairs of classes that look like one, such as `car` and `automobile`."""

from typing import Any

import numpy as np

from geld.base.arrays import Floats, Mask
from geld.core.targets.base import Target
from geld.detect.evidence import Evidence

_FEWEST_ROWS = 15
_LEAST_TOGETHER = 0.5
"""The share of each class's rows taken for one of the two, less that of other rows."""
_MOST_SEPARATION = 0.66
"""For the upper 95% limit of the area under the ROC curve between the two. Chance gives a half."""
_MOST_PAIRS = 10


def find_merges(target: Target, evidence: Evidence) -> list[dict[str, Any]]:
    """The pairs that the models tell from all other classes, but not at all from each other."""
    if not target.exclusive or target.width < 3 or not len(evidence.labels):
        return []
    labels, held_out, width = evidence.labels, evidence.held_out, target.width
    predicted, sizes = evidence.predicted, np.bincount(labels, minlength=width)
    cells, counts = np.unique(labels * width + predicted, return_counts=True)
    confusions = dict(zip(cells.tolist(), counts.tolist(), strict=True))
    crossed = cells[(cells // width != cells % width) & (4 * counts >= sizes[cells // width])]
    how_often = np.bincount(predicted, minlength=width)
    merges = []
    for pair in sorted({tuple(sorted(divmod(cell, width))) for cell in crossed.tolist()}):
        if sizes[list(pair)].min() < _FEWEST_ROWS:
            continue
        together = min(sum(confusions.get(a * width + b, 0) for b in pair) / sizes[a] for a in pair)
        others = len(labels) - sizes[list(pair)].sum()
        taken = how_often[list(pair)].sum() - sum(
            confusions.get(a * width + b, 0) for a in pair for b in pair
        )
        error = 0.5 * np.sqrt(1 / sizes[list(pair)].min() + 1 / max(others, 1))
        if together - taken / max(others, 1) - error < _LEAST_TOGETHER:
            continue
        rows = np.flatnonzero(np.isin(labels, pair))
        lead = held_out[rows, pair[0]] - held_out[rows, pair[1]]
        if _separation(lead, labels[rows] == pair[0], evidence.weights[rows]) < _MOST_SEPARATION:
            merges.append(_described([str(target.names[each]) for each in pair], len(rows)))
    return sorted(merges, key=lambda merge: -merge["rows"])[:_MOST_PAIRS]


def _separation(lead: Floats, is_first: Mask, weights: Floats) -> float:
    """The upper limit of the chance that a row of the first class leads one of the second."""
    firsts, seconds = lead[is_first], np.sort(lead[~is_first])
    below = np.searchsorted(seconds, firsts, "left") + np.searchsorted(seconds, firsts, "right")
    error = np.sqrt((1 / weights[is_first].sum() + 1 / weights[~is_first].sum()) / 12)
    return float(below.mean() / (2 * len(seconds)) + 1.65 * error)


def _described(names: list[str], rows: int) -> dict[str, Any]:
    text = (
        f"The classes {names[0]!r} and {names[1]!r} look like one: the models tell their {rows:,} "
        "rows from all others, but not from each other. If they mean the same, merge them."
    )
    return {"classes": names, "rows": rows, "text": text}
