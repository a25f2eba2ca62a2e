"""The scores as arrays, in the orders that a review goes through them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Integers, Mask, descending_order
from geld.base.text import as_text
from geld.detect.checks.audit import FIRST_ROUND
from geld.reviewing.decisions.vocabulary import target_in
from geld.reviewing.session.members import Members, faults

AUDIT_ROUND = FIRST_ROUND
"""The page asks for this many rows of the audit, and then offers as many again."""
TYPICAL_ROWS = 6


class Ranking:
    """One edition of the estimate. It never changes, so a list can outlive it."""

    def __init__(self, scores: pd.DataFrame, summary: Mapping[str, Any], edition: int = 0) -> None:
        self.scores, self.summary, self.edition = scores, summary, edition
        self.classes: list[str] = summary["classes"]
        self.exclusive = target_in(summary).exclusive
        self.given = Members.of(scores["label"], self.classes, len(scores))
        self.suggested = Members.of(scores["suggested_label"], self.classes, len(scores))
        self.scored: Mask = scores["rank"].notna().to_numpy()
        self.flagged: Mask = scores["flagged"].to_numpy(dtype=bool)
        self.chance: Floats = scores["error_probability"].fillna(0).to_numpy(dtype=np.float64)
        self.rank: Integers = scores["rank"].fillna(len(scores) + 1).to_numpy(dtype=np.int64)
        self.copies: Integers = scores["duplicate_group"].fillna(-1).to_numpy(dtype=np.int64)
        self.slices: Integers = np.nan_to_num(self.numbers("slice"), nan=-1).astype(np.int64)
        self.hardest: Integers = _in_order(self.rank, self.scored)
        self.likeliest: Integers = self.hardest[
            descending_order(self.chance[self.hardest].astype(np.float32))
        ]
        """The scored rows, the likeliest error first."""
        self.audit_places: Integers = scores["audit_order"].fillna(0).to_numpy(dtype=np.int64)
        self.audit: Integers = _in_order(self.audit_places, self.scored)

    @cached_property
    def everything(self) -> Integers:
        """All rows: the likeliest error first, and the unscored ones last."""
        return np.concatenate([self.likeliest, self.unscored])

    @cached_property
    def teaching(self) -> Integers:
        """First the rows whose answers would improve the labels most. Older results have none."""
        places = self.numbers("check_order")
        return _in_order(places, ~np.isnan(places))

    @cached_property
    def asked_twice(self) -> Integers:
        """The rows of the audit that a reviewer is shown again, to measure their consistency."""
        return self.audit[:AUDIT_ROUND][4::10]

    @cached_property
    def changed_unchecked(self) -> Mask:
        """The labels that `geld apply --best-labels` would change without anybody's check."""
        if "best_label" not in self.scores:
            return np.zeros(len(self.scores), dtype=bool)
        best, given = self.scores["best_label"], self.scores["label"]
        changed: Mask = self.scored & ~self.marks("verified") & best.notna().to_numpy()
        # Writing a million labels as text takes seconds, and most are plainly the same.
        if best.dtype == given.dtype and best.dtype != object:
            changed &= (best != given).to_numpy(dtype=bool, na_value=True)
        rows = np.flatnonzero(changed)
        changed[rows] = (as_text(best.iloc[rows]) != as_text(given.iloc[rows])).to_numpy()
        return changed

    @cached_property
    def unchecked_changes(self) -> Integers:
        """Those rows, the least certain change first."""
        return _in_order(self.numbers("best_label_probability"), self.changed_unchecked)

    def suggestions(self, rows: Sequence[int] | Integers) -> list[str]:
        """What the page suggests for each row. It agrees with what `--best-labels` would write."""
        rows = np.asarray(rows, dtype=np.int64)
        suggested = self.texts("suggested_label", rows)
        if "best_label" not in self.scores:
            return suggested
        takes_best = self.changed_unchecked[rows] | ~self.scored[rows]
        options = zip(self.texts("best_label", rows), takes_best, suggested, strict=True)
        return [best if best and taken else other for best, taken, other in options]

    @cached_property
    def hard(self) -> Mask:
        return (self.scores["band"] == "hard").fillna(False).to_numpy(dtype=bool)

    @cached_property
    def faults(self) -> Members:
        return faults(self.scores, self.flagged)

    @cached_property
    def offered(self) -> Mask:
        """The rows that have a suggestion in place of a score."""
        offered: Mask = ~self.scored & self.scores["suggested_label"].notna().to_numpy()
        offered[offered] = [bool(t) for t in self.texts("suggested_label", np.flatnonzero(offered))]
        return offered

    @cached_property
    def outliers(self) -> Integers:
        """The outliers, the highest score first."""
        return _in_order(-self.numbers("outlier_score"), self.marks("outlier"))

    @cached_property
    def undervoted(self) -> Integers:
        """First the rows that most need another vote."""
        places = self.numbers("vote_order")
        return _in_order(places, ~np.isnan(places))

    def marks(self, column: str) -> Mask:
        """A column of marks. No row is marked if the scores lack it."""
        if column not in self.scores:
            return np.zeros(len(self.scores), dtype=bool)
        return self.scores[column].to_numpy(dtype=bool, na_value=False)

    def numbers(self, column: str, rows: Any = slice(None)) -> Floats:
        """A column of numbers, with NaN where a row has none or the scores lack it."""
        values: Floats = np.broadcast_to(np.nan, len(self.scores))[rows]
        if column in self.scores:
            values = self.scores[column].iloc[rows].to_numpy(np.float64, na_value=np.nan)
        return values

    def texts(self, column: str, rows: Sequence[int] | Integers) -> list[str]:
        return as_text(self.scores[column].iloc[np.asarray(rows, dtype=np.int64)]).tolist()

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
        given = pd.factorize(as_text(self.scores["label"].iloc[rows]))[0]
        one[sets] = given
        return np.bincount(sets, given != one[sets], len(one)) > 0

    @cached_property
    def unscored(self) -> Integers:
        """The rows without a score, the rarest cause first."""
        rows = np.flatnonzero(~self.scored)
        cause = pd.factorize(self.scores["note"].iloc[rows], use_na_sentinel=False)[0]
        return rows[np.lexsort((cause, np.bincount(cause)[cause]))]

    def typical(self, name: str) -> list[int]:
        """Easy rows of a class or tag that nothing speaks against, and no two of them copies."""
        easiest = self.hardest[::-1]
        members = easiest[(self.given.having(name) & ~self.flagged)[easiest]]
        # The audit's rows must be judged unprompted, so others are shown where there are any.
        unasked = members[self.audit_places[members] > AUDIT_ROUND]
        members = unasked if len(unasked) else members
        # The very easiest are all alike, so they are drawn from the easier half.
        drawn = members[:: max(len(members) // (4 * TYPICAL_ROWS), 1)][: 4 * TYPICAL_ROWS]
        sets = np.where(self.copies[drawn] < 0, -1 - drawn, self.copies[drawn])
        chosen: list[int] = drawn[~pd.Index(sets).duplicated()][:TYPICAL_ROWS].tolist()
        return chosen


def _in_order(places: Integers | Floats, among: Mask) -> Integers:
    rows = np.flatnonzero(among)
    return rows[np.argsort(places[rows], kind="stable")]
