"""The lists of rows that a reviewer can open."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from geld.base.arrays import Integers, Mask
from geld.reviewing.session.ranking import Ranking
from geld.reviewing.session.states import States

View = Literal[
    "audit",
    "again",
    "teaching",
    "queue",
    "flagged",
    "all",
    "hardest",
    "hard",
    "copies",
    "unscored",
    "outliers",
    "undervoted",
    "offered",
    "leaked",
    "unchecked_changes",
    "new",
    "relabelled",
    "newly_flagged",
]
BLIND_VIEWS = ("audit", "again")
"""The rows of these lists are shown without the models' opinion."""


class Query(BaseModel):
    """A list's rows and filters. An empty filter lets every row pass."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    view: View = "flagged"
    search: str = Field("", max_length=1000)
    given: str = ""
    suggested: str = ""
    fault: str = ""
    state: Literal["", "open", "decided", "keep", "relabel", "drop", "unsure", "conflict"] = ""
    copies: int | None = None
    slice: int | None = None


def in_view(ranking: Ranking, view: View) -> Integers:
    """The rows of a list in their order, before any filter."""
    likeliest, hardest = ranking.likeliest, ranking.hardest

    def among(wanted: Mask) -> Integers:
        return ranking.everything[wanted[ranking.everything]]

    views: dict[View, Callable[[], Integers]] = {
        "audit": lambda: ranking.audit,
        "again": lambda: ranking.asked_twice,
        "teaching": lambda: ranking.teaching,
        "queue": lambda: likeliest,
        "flagged": lambda: likeliest[ranking.flagged[likeliest]],
        "all": lambda: ranking.everything,
        "hardest": lambda: hardest,
        "hard": lambda: hardest[(ranking.hard & ~ranking.flagged)[hardest]],
        "copies": lambda: ranking.copied,
        "unscored": lambda: ranking.unscored,
        "outliers": lambda: ranking.outliers,
        "undervoted": lambda: ranking.undervoted,
        "offered": lambda: np.flatnonzero(ranking.offered),
        "leaked": lambda: np.flatnonzero(ranking.marks("in_reference")),
        "unchecked_changes": lambda: ranking.unchecked_changes,
        "new": lambda: among(ranking.marks("new")),
        "relabelled": lambda: among(ranking.marks("relabelled")),
        "newly_flagged": lambda: among(ranking.marks("newly_flagged")),
    }
    return views[view]()


def select(
    query: Query, ranking: Ranking, states: States, search: Callable[[str], Mask]
) -> Integers:
    """The rows that pass the filters. The lists of Check hold only what is still to be done."""
    passes = np.ones(len(ranking.scores), dtype=bool)
    if query.view == "audit" and not query.state:
        passes &= ~states.looked_at
    if query.view in ("queue", "teaching"):
        passes &= states.of("open")
    if query.state:
        passes &= ~states.of("open") if query.state == "decided" else states.of(query.state)
    if query.given:
        passes &= ranking.given.having(query.given)
    if query.suggested:
        passes &= ranking.suggested.having(query.suggested)
    if query.fault:
        passes &= ranking.faults.having(query.fault)
    if query.copies is not None:
        passes &= ranking.copies == query.copies
    if query.slice is not None:
        passes &= ranking.slices == query.slice
    if query.search.strip():
        passes &= search(query.search.strip())
    rows = in_view(ranking, query.view)
    return rows[passes[rows]]
