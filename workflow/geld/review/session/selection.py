"""The lists that a reviewer can open, and the groups that lead to them."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from geld.base.arrays import Integers, Mask
from geld.review.session.ranking import Ranking
from geld.review.session.states import States

View = Literal[
    "audit",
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
]
_MOST_CONFUSIONS = 50
_MOST_SETS = 50
_MOST_LISTED = 1_000
"""Of faults and of annotators."""


class Query(BaseModel):
    """An empty filter lets every row pass."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    view: View = "flagged"
    search: str = Field("", max_length=1000)
    given: str = ""
    suggested: str = ""
    fault: str = ""
    state: Literal["", "open", "decided", "keep", "relabel", "drop", "unsure", "conflict"] = ""
    copies: int | None = None


def in_view(ranking: Ranking, view: View) -> Integers:
    likeliest, hardest = ranking.likeliest, ranking.hardest
    views: dict[View, Callable[[], Integers]] = {
        "audit": lambda: ranking.audit,
        "queue": lambda: likeliest,
        "flagged": lambda: likeliest[ranking.flagged[likeliest]],
        "all": lambda: np.concatenate([likeliest, ranking.unscored]),
        "hardest": lambda: hardest,
        "hard": lambda: hardest[(ranking.hard & ~ranking.flagged)[hardest]],
        "copies": lambda: ranking.copied,
        "unscored": lambda: ranking.unscored,
        "outliers": lambda: ranking.outliers,
        "undervoted": lambda: ranking.undervoted,
        "offered": lambda: np.flatnonzero(ranking.offered),
        "leaked": lambda: np.flatnonzero(ranking.marks("in_reference")),
    }
    return views[view]()


def select(
    query: Query, ranking: Ranking, states: States, search: Callable[[str], Mask]
) -> Integers:
    """The audit and the queue hold only what is still to be done."""
    passes = np.ones(len(ranking.scores), dtype=bool)
    if query.view == "audit":
        passes &= ~states.looked_at
    if query.view == "queue":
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
    if query.search.strip():
        passes &= search(query.search.strip())
    rows = in_view(ranking, query.view)
    return rows[passes[rows]]


def groups(ranking: Ranking, held: Mask | None = None) -> dict[str, Any]:
    """Each count is the length of a list. `held` are the rows that an offline copy has."""
    held = np.ones(len(ranking.scores), dtype=bool) if held is None else held
    names, flagged = ranking.classes, held & ranking.flagged
    sizes, flags = ranking.given.counts(held), ranking.given.counts(flagged)
    faults = ranking.faults.counts(flagged)
    annotators = sorted(ranking.summary.get("annotators", ()), key=lambda each: each["accuracy"])
    members = np.bincount(ranking.copies[held & (ranking.copies >= 0)])
    sets = np.flatnonzero(members)
    sets = sets[np.lexsort((-members[sets], ~ranking.disagreeing[sets]))][:_MOST_SETS]
    views = {
        "flagged": ranking.flagged,
        "all": held,
        "hardest": ranking.scored,
        "hard": ranking.hard & ~ranking.flagged,
        "copies": ranking.copies >= 0,
        "unscored": ~ranking.scored,
        "outliers": ranking.marks("outlier"),
        "undervoted": ~np.isnan(ranking.numbers("vote_order")),
        "offered": ranking.offered,
        "leaked": ranking.marks("in_reference"),
    }
    return {
        "views": {name: int(np.count_nonzero(rows & held)) for name, rows in views.items()},
        "confusions": _confusions(ranking, flagged) if ranking.exclusive else [],
        "faults": [
            {"fault": ranking.faults.names[at], "count": int(faults[at])}
            for at in np.argsort(-faults, kind="stable")[:_MOST_LISTED]
            if faults[at]
        ],
        "annotators": annotators[:_MOST_LISTED],
        "classes": [
            {"name": names[at], "count": int(sizes[at]), "flagged": int(flags[at])}
            for at in np.argsort(-flags, kind="stable")
        ],
        "copies": [
            {"set": at, "count": int(members[at]), "disagree": bool(ranking.disagreeing[at])}
            for at in sets.tolist()
        ],
    }


def _confusions(ranking: Ranking, flagged: Mask) -> list[dict[str, Any]]:
    names, width = ranking.classes, len(ranking.classes)
    given, suggested = (each.only()[flagged] for each in (ranking.given, ranking.suggested))
    pairs, counts = np.unique((given * width + suggested)[suggested >= 0], return_counts=True)
    largest = np.argsort(-counts, kind="stable")[:_MOST_CONFUSIONS]
    return [
        {"given": names[pair // width], "suggested": names[pair % width], "count": count}
        for pair, count in zip(pairs[largest].tolist(), counts[largest].tolist(), strict=True)
    ]
