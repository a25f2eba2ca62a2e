"""Turns a table with a line for each vote into one with a row for each sample."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.base.errors import GeldError
from geld.base.text import as_text, is_blank
from geld.data.readers.grid import Table


@dataclass(frozen=True)
class VoteLines:
    samples: Table
    """A row for each sample. In each column it has the first filled cell of the sample's lines."""
    rows: Integers
    """The number of each line's sample."""
    votes: pd.DataFrame
    """The votes, indexed by sample and annotator."""
    varying: list[str]
    """The columns that describe the vote, such as its time, and not the sample."""


def vote_lines(table: Table, columns: dict[str, str]) -> VoteLines:
    """`columns` names the column of each role: `id`, `annotator` and `label`."""
    if table.parts:
        raise GeldError("lists images in its metadata, which takes a column for each annotator.")
    frame = table.frame
    ids, who, votes = (as_text(frame[columns[role]]) for role in ("id", "annotator", "label"))
    for role, lacking in (("id", is_blank(ids)), ("annotator", is_blank(who) & ~is_blank(votes))):
        if lacking.any():
            raise GeldError(f"data row {lacking.argmax() + 1} has no {role}. Fill it in.")
    rows = pd.factorize(ids.str.strip())[0]
    first = np.unique(rows, return_index=True)[1]
    cells, varying = {}, []
    for name, column in frame.items():
        chosen = first
        if pd.api.types.is_scalar(column.iloc[0]):
            filled = np.flatnonzero(~is_blank(texts := as_text(column)))
            found, places = np.unique(rows[filled], return_index=True)
            chosen = first.copy()
            chosen[found] = filled[places]
            differs = texts.to_numpy()[filled] != texts.to_numpy()[chosen[rows[filled]]]
            # A few slips between the lines of a sample are no reason to lose a feature.
            if differs.sum() > 0.05 * (len(filled) - len(found)):
                varying.append(str(name))
        cells[name] = column.iloc[chosen].reset_index(drop=True)
    splits = None if table.splits is None else [table.splits[line] for line in first]
    cut_short = None if table.cut_short is None else np.asarray(table.cut_short)[first]
    samples = replace(table, frame=pd.DataFrame(cells), splits=splits, cut_short=cut_short)
    index = pd.MultiIndex.from_arrays([rows, who.str.strip()])
    return VoteLines(samples, rows, frame[[columns["label"]]].set_axis(index), varying)
