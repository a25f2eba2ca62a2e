"""From columns, lines or lists of votes to one table of them, and each row's majority."""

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
from geld.core.targets.votes.lists import ANONYMOUS, have_fixed_places, unpacked, votes_in_cell

GAPS = ("NA", "N/A", "NaN", "nan", "NULL", "<NA>")
"""What R, pandas and databases write into the empty cells of a wide table."""


def read_votes(
    columns: pd.DataFrame, missing: Sequence[str], names: dict[str, str] | None
) -> Reading:
    """Each row's majority. The detail is a table of the `row`, `annotator` and `vote` of each."""
    if columns.index.nlevels == 2:
        votes = columns.reset_index().set_axis(["row", "annotator", "vote"], axis=1)
        n_rows, warnings = int(votes["row"].max()) + 1, list[str]()
    else:
        n_rows = len(columns)
        votes, warnings = _stacked(columns) if columns.shape[1] > 1 else _listed(columns.iloc[:, 0])
    cells, noted = tidy_labels(votes["vote"], missing, names)
    votes = votes.assign(vote=cells)[~is_blank(as_text(cells))]
    again = votes.duplicated(["row", "annotator"], keep="last") & (votes["annotator"] != ANONYMOUS)
    if repeated := int(again.sum()):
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


def _listed(column: "pd.Series[Any]") -> tuple[pd.DataFrame, list[str]]:
    """The votes of a column in which each cell holds all those on its row, and warnings."""
    cells = list(map(unpacked, column))
    if not any(isinstance(cell, (*LISTS, dict)) for cell in cells):
        raise GeldError(
            "--task votes needs a column for each annotator (repeat --label, or give a pattern "
            "such as 'vote_*'), a line for each vote with --annotator and --id, or lists of votes."
        )
    if have_fixed_places(cells):
        return _stacked(pd.DataFrame([list(c) if isinstance(c, LISTS) else [] for c in cells]))
    cast = [
        (row, vote.annotator.strip() or ANONYMOUS, vote.value)
        for row, cell in enumerate(cells)
        for vote in votes_in_cell(cell)
        if vote.counts
    ]
    votes = pd.DataFrame(cast, columns=["row", "annotator", "vote"]).astype({"row": np.int64})
    if pd.api.types.infer_dtype(votes["vote"]) == "floating":
        votes["vote"] = votes["vote"].convert_dtypes()
    warnings = []
    if unsigned := int((votes["annotator"] == ANONYMOUS).sum()):
        warnings.append(
            f"{unsigned:,} votes name no annotator, so they are all trusted alike. If another "
            "column lists who voted, give it as --annotator. If each place in the lists is one "
            "person, give each a column."
        )
    return votes, warnings


def _stacked(columns: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The votes of a table with a column for each annotator, and warnings."""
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
    warnings = [f"Cells with {listing(sorted(gaps))} count as no vote."] if gaps else []
    return votes.reset_index(drop=True), warnings


def _majority(votes: pd.DataFrame) -> "pd.Series[Any]":
    """A tie goes to the side whose annotators agree with the others more often, and else to
    a side that is drawn at random, so that the models do not learn one annotator's habits."""
    codes, classes = pd.factorize(as_text(votes["vote"]), sort=True)
    check_size(len(classes), MOST_CLASSES, "different votes")
    rows = np.unique(votes["row"])
    winners = np.zeros(len(rows), dtype=np.int64)
    if len(classes) > 1:  # These may be only the first rows of a file, so none is refused here.
        ballots = counted(votes, classes.to_numpy(), codes)[1]
        lots = 1e-9 * np.random.default_rng(0).random((len(rows), len(classes)))
        winners = (ballots.tally() + ballots.consensus() / 2 + lots).argmax(axis=1)
    written = votes["vote"].iloc[np.unique(codes, return_index=True)[1]]
    return written.iloc[winners].set_axis(rows)
