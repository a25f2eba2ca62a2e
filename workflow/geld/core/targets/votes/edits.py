"""The one label that each sample's votes come to, written beside the votes."""

from collections.abc import Mapping

from geld.core.targets.base import Cells, Written
from geld.core.targets.classification.edits import first_cell, like

CONSENSUS = "consensus_label"

CONSENSUS = "consensus_label"


def vote_edits(written: Written, labels: Mapping[int, str]) -> Cells:
    """A column with the sample's label on each of its lines. No vote is ever changed.

    The labels are numbers if the votes are, and if every label can be one.
    """
    example = first_cell(written.columns.iloc[:, 0])
    if isinstance(example, list):
        example = next(iter(example), None)
    cells = {name: like(example, name) for name in set(labels.values())}
    if written.names or {type(cell) for cell in cells.values()} not in ({int}, {float}, {bool}):
        cells = {name: name for name in cells}
    samples = written.columns.index.get_level_values(0).tolist()
    return {CONSENSUS: {at: cells[labels[row]] for at, row in enumerate(samples) if row in labels}}
