"""The groups of rows that the first screen offers. Each count is the length of a list."""

from typing import Any

import numpy as np

from geld.base.arrays import Integers, Mask
from geld.reviewing.session.ranking import Ranking

_MOST_CONFUSIONS = 50
_MOST_SETS = 50
_MOST_LISTED = 1_000
"""The limit on faults, and on annotators."""


def groups(ranking: Ranking, undecided: Mask, held: Mask | None = None) -> dict[str, Any]:
    """Each group with its `count` of rows, of which `open` are undecided.

    `held` marks the rows that an offline copy has.
    """
    held = np.ones(len(ranking.scores), dtype=bool) if held is None else held
    flagged = held & ranking.flagged
    annotators = sorted(ranking.summary.get("annotators", ()), key=lambda each: each["accuracy"])
    return {
        "views": {
            name: _counts(np.count_nonzero(rows & held), np.count_nonzero(rows & held & undecided))
            for name, rows in _views(ranking).items()
        },
        "slices": _slices(ranking, held, undecided),
        "merges": ranking.summary["merges"],
        "confusions": _confusions(ranking, flagged, undecided) if ranking.exclusive else [],
        "faults": _faults(ranking, flagged, undecided),
        "annotators": annotators[:_MOST_LISTED],
        "classes": _classes(ranking, held, undecided),
        "copies": _copies(ranking, held, undecided),
    }


def _counts(rows: Any, undecided: Any) -> dict[str, int]:
    return {"count": int(rows), "open": int(undecided)}


def _views(ranking: Ranking) -> dict[str, Mask]:
    return {
        "flagged": ranking.flagged,
        "all": np.ones(len(ranking.scores), dtype=bool),
        "hardest": ranking.scored,
        "hard": ranking.hard & ~ranking.flagged,
        "copies": ranking.copies >= 0,
        "unscored": ~ranking.scored,
        "outliers": ranking.marks("outlier"),
        "undervoted": ~np.isnan(ranking.numbers("vote_order")),
        "offered": ranking.offered,
        "leaked": ranking.marks("in_reference"),
        "unchecked_changes": ranking.changed_unchecked,
        **{name: ranking.marks(name) for name in ("new", "relabelled", "newly_flagged")},
    }


def _sizes(codes: Integers, among: Mask, length: int) -> Integers:
    """How many of these rows have each code. A negative code stands for none."""
    return np.bincount(codes[among & (codes >= 0)], minlength=length)


def _slices(ranking: Ranking, held: Mask, undecided: Mask) -> list[dict[str, Any]]:
    found = ranking.summary["slices"]
    sizes, left = (_sizes(ranking.slices, m, len(found) + 1) for m in (held, held & undecided))
    return [
        {"slice": number, "name": each["name"], "text": each["text"]}
        | _counts(sizes[number], left[number])
        for number, each in enumerate(found, start=1)
    ]


def _confusions(ranking: Ranking, flagged: Mask, undecided: Mask) -> list[dict[str, Any]]:
    names, width = ranking.classes, len(ranking.classes)
    given, suggested = ranking.given.only(), ranking.suggested.only()
    rows = np.flatnonzero(flagged & (suggested >= 0))
    pairs, places = np.unique(given[rows] * width + suggested[rows], return_inverse=True)
    sizes, left = np.bincount(places), np.bincount(places, undecided[rows])
    return [
        {"given": names[pairs[at] // width], "suggested": names[pairs[at] % width]}
        | _counts(sizes[at], left[at])
        for at in np.argsort(-sizes, kind="stable")[:_MOST_CONFUSIONS]
    ]


def _faults(ranking: Ranking, flagged: Mask, undecided: Mask) -> list[dict[str, Any]]:
    sizes, left = ranking.faults.counts(flagged), ranking.faults.counts(flagged & undecided)
    return [
        {"fault": ranking.faults.names[at]} | _counts(sizes[at], left[at])
        for at in np.argsort(-sizes, kind="stable")[:_MOST_LISTED]
        if sizes[at]
    ]


def _classes(ranking: Ranking, held: Mask, undecided: Mask) -> list[dict[str, Any]]:
    """`count` and `open` are of each class's flagged rows, and `rows` of all."""
    flagged = held & ranking.flagged
    sizes, flags, left = map(ranking.given.counts, (held, flagged, flagged & undecided))
    return [
        {"name": ranking.classes[at], "rows": int(sizes[at])} | _counts(flags[at], left[at])
        for at in np.argsort(-flags, kind="stable")[:_MOST_LISTED]
        if sizes[at]
    ]


def _copies(ranking: Ranking, held: Mask, undecided: Mask) -> list[dict[str, Any]]:
    """First the sets whose labels disagree, and then the largest."""
    disagreeing = ranking.disagreeing
    sizes, left = (_sizes(ranking.copies, m, len(disagreeing)) for m in (held, held & undecided))
    sets = np.flatnonzero(sizes)
    return [
        {"set": at, "disagree": bool(disagreeing[at])} | _counts(sizes[at], left[at])
        for at in sets[np.lexsort((-sizes[sets], ~disagreeing[sets]))][:_MOST_SETS].tolist()
    ]
