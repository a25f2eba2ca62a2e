"""The rows that the mixture is fitted on, so that the fit's time does not grow with the data.

Most rows are plain: the models are sure of them, and the label agrees. A few of those can stand for
all the others. Rows near a boundary and disputed rows say more, and are drawn more densely.
"""

from typing import NamedTuple

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.seeds import Seeds
from geld.detect.evidence import Evidence

_MOST_ROWS = 60_000
"""The fit is weakly determined. With 20,000 of CIFAR-10N's rows, F1 is half a point lower."""
_FEWEST_OF_A_LABEL, _FEWEST_OF_A_CELL = 50, 20
"""A cell holds the rows that have the same label and the same predicted class."""
_ROWS_TO_REWEIGH = 5
"""A cell that can expect this many rows in the sample is given exactly its weight in the data."""


class Sample(NamedTuple):
    rows: Integers
    """Positions, in the order of their labels."""
    weights: Floats
    """How many independent rows each stands for."""


def sample_given(evidence: Evidence) -> Sample:
    labels, weights, width = evidence.labels, evidence.weights, evidence.held_out.shape[1]
    if len(labels) <= _MOST_ROWS:
        by_label = np.argsort(labels, kind="stable")
        return Sample(by_label, weights[by_label])
    cells = labels * width + evidence.predicted
    cell_sizes = np.bincount(cells, minlength=width**2).reshape(width, width)
    of_a_cell = min(_FEWEST_OF_A_CELL, _MOST_ROWS / 2 / np.count_nonzero(cell_sizes))
    least = np.maximum(
        of_a_cell / np.maximum(cell_sizes, 1),
        _FEWEST_OF_A_LABEL / np.maximum(cell_sizes.sum(axis=1, keepdims=True), 1),
    )
    chances = np.clip(_chances(evidence), least.take(cells), 1)
    rows = _drawn(chances, labels)
    inflated = weights[rows] / chances[rows]
    # The cells' totals decide the rates of errors, so chance is taken out of them.
    own = cells[rows]
    corrections = np.bincount(cells, weights)[own] / np.bincount(own, inflated)[own]
    is_large = np.bincount(cells, chances)[own] >= _ROWS_TO_REWEIGH
    return Sample(rows, np.where(is_large, corrections, 1) * inflated)


def sample_trusted(labels: Integers) -> Sample:
    chances = np.clip(_FEWEST_OF_A_LABEL / np.bincount(labels)[labels], _MOST_ROWS / len(labels), 1)
    rows = _drawn(chances, labels)
    return Sample(rows, 1 / chances[rows])


def _chances(evidence: Evidence) -> Floats:
    """Each row's chance to be drawn, roughly in proportion to how far it can move the fit."""
    doubt = np.exp(evidence.lead * (-2 / (evidence.lead.mean() + 1e-9)))
    worth: Floats = (doubt + 0.08) * (1 + 2.0 * (evidence.predicted != evidence.labels))
    worth *= _MOST_ROWS / worth.sum()
    return worth


def _drawn(chances: Floats, labels: Integers) -> Integers:
    """Every row has its own fixed lot, so a small change of the input hardly changes the sample."""
    # With a plain seed, the lots could be the very numbers that corrupted a user's labels.
    rows = np.flatnonzero(Seeds(0).generator("lots").random(len(chances)) < chances)
    return rows[np.argsort(labels[rows], kind="stable")]
