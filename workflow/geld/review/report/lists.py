"""Which rows the report shows, and in what order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.detect.audit import USUAL_ROWS

_MOST_HARD = 100
_MOST_LISTED = 2_000
"""Of copies and of unscored rows, either of which can be most of a large input."""
_MOST_OF_A_GROUP = 10


@dataclass(frozen=True)
class RowList:
    name: str
    title: str
    order: str
    """A sentence on what the list holds."""
    rows: Integers
    total: int
    """How many rows of the input are of this kind, listed or not."""
    opening_share: float
    """The part of the first page that is kept for this list."""
    continues: bool
    """Whether the rows that do not fit on the first page get further pages."""


def row_lists(scores: pd.DataFrame) -> list[RowList]:
    """The lists that have any rows. A row can be in several."""
    ranked = scores.loc[scores["rank"].notna(), ["rank", "error_probability", "flagged", "band"]]
    suspects = ranked[ranked["flagged"]].sort_values(
        ["error_probability", "rank"], ascending=[False, True]
    )
    unflagged = ranked[~ranked["flagged"] & (ranked["band"] == "hard")]
    copies = scores.loc[scores["duplicate_group"].notna(), ["duplicate_group", "label"]]
    notes = scores.loc[scores["rank"].isna(), "note"]
    audit = scores.get("audit_order", pd.Series(dtype=int)).dropna().nsmallest(USUAL_ROWS)
    lists = [
        RowList(
            "flagged",
            "Flagged",
            "Labels that are probably wrong, the likeliest error first.",
            suspects.index.to_numpy(),
            len(suspects),
            opening_share=0.4,
            continues=True,
        ),
        RowList(
            "audit",
            "Audit",
            "A random sample. Check it from the top, skipping none, to measure the error rate.",
            audit.index.to_numpy(),
            len(audit),
            opening_share=0.2,
            continues=True,
        ),
        RowList(
            "hardest",
            "Hardest",
            "The highest GELD first, whether the label is right or wrong.",
            _hardest(ranked),
            len(ranked),
            opening_share=0.15,
            continues=False,
        ),
        RowList(
            "unflagged",
            "Hard, not flagged",
            "Rows of the hard band whose label is not in doubt enough to flag, the hardest first.",
            _hardest(unflagged),
            len(unflagged),
            opening_share=0.1,
            continues=False,
        ),
        RowList(
            "copies",
            "Copies",
            f"Copies side by side, up to {_MOST_OF_A_GROUP} of a group. "
            "Groups whose labels disagree come first.",
            _copies(copies),
            len(copies),
            opening_share=0.1,
            continues=True,
        ),
        RowList(
            "unscored",
            "Not scored",
            "Rows that have no score, the rarest cause first.",
            _unscored(notes),
            len(notes),
            opening_share=0.05,
            continues=True,
        ),
    ]
    return [each for each in lists if len(each.rows)]


def _hardest(ranked: pd.DataFrame) -> Integers:
    return ranked["rank"].nsmallest(_MOST_HARD).index.to_numpy()


def _copies(copies: pd.DataFrame) -> Integers:
    group = pd.factorize(copies["duplicate_group"], sort=True)[0]
    label = pd.factorize(copies["label"])[0]
    # Labels take turns within a group, so that cutting it short hides no disagreement.
    turn = pd.Series(group).groupby([group, label]).cumcount().to_numpy()
    agreed = np.bincount(group, weights=(turn == 0) & (label >= 0))[group] < 2
    order = np.lexsort((turn, group, agreed))
    place = pd.Series(order).groupby(group[order]).cumcount().to_numpy()
    rows: Integers = copies.index.to_numpy()[order[place < _MOST_OF_A_GROUP]]
    return rows[:_MOST_LISTED]


def _unscored(notes: pd.Series) -> Integers:
    cause = pd.factorize(notes, use_na_sentinel=False)[0]
    order = np.lexsort((cause, np.bincount(cause)[cause]))
    rows: Integers = notes.index.to_numpy()[order[:_MOST_LISTED]]
    return rows
