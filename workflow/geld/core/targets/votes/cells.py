"""From a wide or a long table of votes to one list of them, and each row's majority."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError
from geld.base.files import natural_order
from geld.base.limits import MOST_CLASSES, MOST_PROBABILITIES, check_size
from geld.base.text import as_text, is_blank, listing
from geld.core.targets.base import Reading
from geld.core.targets.classification.cells import LISTS, tidy_labels
from geld.core.targets.votes.dawid_skene import DawidSkene

GAPS = ("NA", "N/A", "NaN", "nan", "NULL", "<NA>")
"""What R, pandas and databases write into the empty cells of a wide table."""


def read_votes(
    columns: pd.DataFrame, missing: Sequence[str], names: dict[str, str] | None
) -> Reading:
    """Its detail has the `row`, `annotator` and `vote` of each vote."""
    if columns.index.nlevels == 2:
        votes = columns.reset_index().set_axis(["row", "annotator", "vote"], axis=1)
        n_rows, warnings = int(votes["row"].max()) + 1, list[str]()
    else:
        n_rows, (votes, warnings) = len(columns), _stacked(_wide(columns))
    cells, noted = tidy_labels(votes["vote"], missing, names)
    votes = votes.assign(vote=cells)[~is_blank(as_text(cells))]
    if repeated := int((again := votes.duplicated(["row", "annotator"], keep="last")).sum()):
        noted.append(f"{repeated:,} votes are left out, as their annotator voted on the row again.")
    votes = votes[~again]
    return Reading(_majority(votes).reindex(range(n_rows)), warnings + noted, votes)


def counted(votes: pd.DataFrame, classes: Array, codes: Integers) -> tuple[Array, DawidSkene]:
    """The annotators, and the votes on those rows that have any. `codes` are the votes' classes."""
    rows = np.unique(votes["row"], return_inverse=True)[1]
    who = sorted(votes["annotator"].unique(), key=natural_order)
    check_size(len(votes) * len(classes), MOST_PROBABILITIES, "votes times classes")
    annotators = pd.Index(who).get_indexer(pd.Index(votes["annotator"]))
    order = np.lexsort((annotators, rows))  # A wide and a long table then give the same digits.
    ballots = DawidSkene(rows[order], annotators[order], codes[order], rows.max() + 1, len(classes))
    return np.array(who, dtype=object), ballots


def _wide(columns: pd.DataFrame) -> pd.DataFrame:
    if columns.shape[1] > 1:
        return columns
    cells = columns.iloc[:, 0].tolist()
    if all(isinstance(cell, LISTS) for cell in cells) and len(set(map(len, cells))) == 1:
        return pd.DataFrame(list(map(list, cells)))
    raise GeldError(
        "--task votes needs a column for each annotator (repeat --label, or give a pattern such "
        "as 'vote_*'), or a line for each vote with --annotator and --id."
    )


def _stacked(columns: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    parts, kinds, gaps = [], set(), set()
    for name, column in columns.reset_index(drop=True).items():
        cells = column.dropna().convert_dtypes()
        if cells.dtype.kind not in "biuf":
            cells = as_text(cells)
            gaps |= set(cells[cells.isin(GAPS)])
            cells = cells[~(cells.isin(GAPS) | is_blank(cells))]
        if len(cells):
            kinds.add(cells.dtype.kind.replace("u", "i").replace("f", "i"))
            parts.append(pd.DataFrame({"row": cells.index, "annotator": str(name), "vote": cells}))
    if kinds == {"b", "i"}:
        parts = [part.assign(vote=part["vote"] * 1) for part in parts]
    elif len(kinds) > 1:
        parts = [part.assign(vote=as_text(part["vote"])) for part in parts]
    votes = pd.concat(parts or [pd.DataFrame(columns=["row", "annotator", "vote"])])
    warning = f"Cells with {listing(sorted(gaps))} count as no vote."
    return votes.reset_index(drop=True), [warning] * bool(gaps)


def _majority(votes: pd.DataFrame) -> "pd.Series[Any]":
    """A tie goes to the side whose annotators agree with the others more often."""
    codes, classes = pd.factorize(as_text(votes["vote"]), sort=True)
    check_size(len(classes), MOST_CLASSES, "different votes")
    rows = np.unique(votes["row"])
    winners = np.zeros(len(rows), dtype=np.int64)
    if len(classes) > 1:  # These may be only the first rows of a file, so none is refused here.
        ballots = counted(votes, classes.to_numpy(), codes)[1]
        winners = (ballots.tally() + ballots.consensus() / 2).argmax(axis=1)
    written = votes["vote"].iloc[np.unique(codes, return_index=True)[1]]
    return written.iloc[winners].set_axis(rows)
