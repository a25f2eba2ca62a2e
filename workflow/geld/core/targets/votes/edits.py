"""Corrected votes, written as the file writes its own."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, is_blank
from geld.core.targets.base import Cells, Written
from geld.core.targets.classification.cells import LISTS, tidy_labels
from geld.core.targets.classification.edits import plain, spelt_as
from geld.core.targets.votes.cells import GAPS

CONSENSUS = "consensus_label"


def vote_edits(written: Written, corrections: Mapping[int, str]) -> Cells:
    """Every vote on the row becomes its label. A row without any gets one."""
    columns = written.columns
    if columns.shape[1] == 1 and isinstance(columns.iloc[0, 0], LISTS):
        lists = list(map(list, columns.iloc[:, 0]))
        found = vote_edits(replace(written, columns=pd.DataFrame(lists, dtype=object)), corrections)
        whole = {
            row: [found[at].get(row, plain(vote)) for at, vote in enumerate(lists[row])]
            for row in corrections
        }
        return {columns.columns[0]: whole}
    rows, missing = columns.index.get_level_values(0).to_numpy(), [*written.missing]
    missing += GAPS * (columns.index.nlevels == 1)
    lines = np.flatnonzero(np.isin(rows, list(corrections)))
    votes = {
        name: as_text(tidy_labels(as_text(column), missing, written.names)[0])
        for name, column in columns.items()
    }
    cast = np.column_stack([~is_blank(each.iloc[lines]) for each in votes.values()])
    for row in corrections.keys() - set(rows[lines[cast.any(axis=1)]].tolist()):
        own = np.flatnonzero(rows[lines] == row)
        signed = [at for at in own if columns.index.get_level_values(-1)[lines[at]] != ""]
        if not signed:
            raise GeldError(f"data row {lines[own[0]] + 1} has no annotator to give its label to.")
        cast[signed[0], 0] = True
    cells = {}
    for (name, texts), voted in zip(votes.items(), cast.T, strict=True):
        said = zip(lines[voted].tolist(), texts.iloc[lines[voted]].tolist(), strict=True)
        wanted = {line: new for line, old in said if (new := corrections[rows[line]]) != old}
        cells[name] = spelt_as(columns[name], texts, wanted, written.names)
    return cells
