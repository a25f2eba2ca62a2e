"""The scores as arrays, in the orders that a review goes through them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers, Mask
from geld.base.text import as_text
from geld.detect.audit import audit_order

AUDIT_ROUND = 100
"""The page asks for this many rows of the audit, and then offers as many again."""
TYPICAL_ROWS = 6


class Ranking:
    """One edition of the estimate. It never changes, so a list can outlive it."""

    def __init__(self, scores: pd.DataFrame, summary: Mapping[str, Any], edition: int = 0) -> None:
        self.scores, self.summary, self.edition = scores, summary, edition
        self.classes: list[str] = summary["classes"]
        self.given = _codes(scores["label"], self.classes)
        self.suggested = _codes(scores["suggested_label"], self.classes)
        self.scored: Mask = scores["rank"].notna().to_numpy()
        self.flagged: Mask = scores["flagged"].to_numpy(dtype=bool)
        self.chance: Floats = scores["error_probability"].fillna(0).to_numpy(dtype=np.float64)
        self.rank: Integers = scores["rank"].fillna(len(scores) + 1).to_numpy(dtype=np.int64)
        self.copies: Integers = scores["duplicate_group"].fillna(-1).to_numpy(dtype=np.int64)
        self.hardest: Integers = _in_order(self.rank, self.scored)
        self.likeliest: Integers = self.hardest[
            np.argsort(-self.chance[self.hardest].astype(np.float32), kind="stable")
        ]
        """The scored rows, the likeliest error first."""
        self.audit_places = self._audit_places()
        self.audit: Integers = _in_order(self.audit_places, self.scored)

    def _audit_places(self) -> Integers:
        if "audit_order" in self.scores:
            return self.scores["audit_order"].fillna(0).to_numpy(dtype=np.int64)
        places = np.zeros(len(self.scores), dtype=np.int64)
        places[self.scored] = audit_order(self.given[self.scored], self.summary["method"]["seed"])
        return places

    @cached_property
    def hard(self) -> Mask:
        return (self.scores["band"] == "hard").fillna(False).to_numpy(dtype=bool)

    @cached_property
    def copied(self) -> Integers:
        """Copies side by side, first the sets whose labels disagree."""
        rows = np.flatnonzero(self.copies >= 0)
        sets = self.copies[rows]
        return rows[np.argsort(sets + len(self.copies) * ~self.disagreeing[sets], kind="stable")]

    @cached_property
    def disagreeing(self) -> Mask:
        """For each number of a set of copies, whether its labels differ."""
        rows = np.flatnonzero(self.copies >= 0)
        sets, one = self.copies[rows], np.zeros(self.copies.max() + 1, dtype=np.int64)
        one[sets] = self.given[rows]
        return np.bincount(sets, self.given[rows] != one[sets], len(one)) > 0

    @cached_property
    def unscored(self) -> Integers:
        """The rarest cause first."""
        rows = np.flatnonzero(~self.scored)
        cause = pd.factorize(self.scores["note"].iloc[rows], use_na_sentinel=False)[0]
        return rows[np.lexsort((cause, np.bincount(cause)[cause]))]

    def code(self, name: str) -> int:
        """No row has the code of a name that is no class."""
        return self.classes.index(name) if name in self.classes else len(self.classes)

    def typical(self, name: str) -> list[int]:
        """Easy members of a class that nothing speaks against, and no two of them copies."""
        easiest = self.hardest[::-1]
        members = easiest[((self.given == self.code(name)) & ~self.flagged)[easiest]]
        # The very easiest are all alike, so they are drawn from the easier half.
        drawn = members[:: max(len(members) // (4 * TYPICAL_ROWS), 1)][: 4 * TYPICAL_ROWS]
        sets = np.where(self.copies[drawn] < 0, -1 - drawn, self.copies[drawn])
        chosen: list[int] = drawn[~pd.Index(sets).duplicated()][:TYPICAL_ROWS].tolist()
        return chosen


def _in_order(places: Integers, scored: Mask) -> Integers:
    rows = np.flatnonzero(scored)
    return rows[np.argsort(places[rows])]


def _codes(cells: "pd.Series[Any]", classes: Sequence[str]) -> Integers:
    """Each cell's position among the classes, or -1."""
    codes, written = pd.factorize(cells)
    known = pd.Index(classes).get_indexer(pd.Index(as_text(pd.Series(written))))
    positions: Integers = np.append(known, -1)[codes].astype(np.int32)
    return positions
