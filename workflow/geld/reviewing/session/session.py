"""Everything that the page can ask of a review, with no word of HTTP."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from geld.base.arrays import Integers
from geld.base.errors import GeldError
from geld.reviewing.decisions.records import Decision
from geld.reviewing.results.opening import Results
from geld.reviewing.session import items
from geld.reviewing.session.answers import (
    GroupAnswer,
    Plan,
    RowAnswer,
    decision_for,
    only_copy,
    plan_for,
)
from geld.reviewing.session.groups import groups
from geld.reviewing.session.journal import Journal
from geld.reviewing.session.learning import Learning
from geld.reviewing.session.neighbours import Neighbours
from geld.reviewing.session.progress import asked_in_audit, plain_audit, progress
from geld.reviewing.session.ranking import Ranking
from geld.reviewing.session.selection import BLIND_VIEWS, Query, select

_MOST_LISTS = 16
_AGAIN = "Run `geld score` again to restore that. Your decisions are kept."


@dataclass(frozen=True)
class _List:
    """A list stays as it was opened, so that no row moves while someone works on it."""

    rows: Integers
    ranking: Ranking
    hides_id: bool = False
    """The search names a row's id, and the list's other filters leave that row out."""


class ReviewSession:
    """The review of one results folder. Callers hold `lock`, except for neighbours and images."""

    def __init__(self, folder: Path) -> None:
        self.results = Results.open(folder)
        self.catalogue = self.results.catalogue
        self.journal, self.learning = Journal(self.results), Learning(self.results)
        self.journal.load_scored_with()
        self.lock, self._index_lock = threading.RLock(), threading.Lock()
        self._lists: dict[tuple[Query, str], _List] = {}
        self._search = lru_cache(4)(self.catalogue.search)

    def status(self, reviewer: str) -> dict[str, Any]:
        learning, states = self.learning, self.journal.states
        busy, ranking = learning.busy, learning.ranking
        is_counted = not (learning.possible or self.results.is_corrected)
        measured = plain_audit(ranking, states) if is_counted else None
        undo = self.journal.undoable(reviewer) if reviewer else None
        return progress(ranking, states, measured or ranking.summary) | {
            "edition": f"{ranking.summary['scores_csv_sha256']} {ranking.edition}",
            "learns": learning.possible,
            "learning": busy,
            "step": self.journal.last_step,
            "added": self.journal.vocabulary.added,
            "reviewers": states.reviewers(),
            "undo": undo[1].size if undo else 0,
            "warnings": list(dict.fromkeys([*ranking.summary["warnings"], *self.journal.warnings])),
            "notices": self.notices(),
        }

    def notices(self) -> list[str]:
        notices = list(self.results.notices)
        had_features = self.results.scores["outlier_score"].notna().any()
        lost = []
        if had_features and "features" not in self.results.cached:
            lost.append("rows show no neighbours")
        if self.learning.failure:
            notices.append(f"The order no longer learns from you. {self.learning.failure}")
        elif not self.learning.possible:
            lost.append("the order does not learn from your decisions")
        if lost:
            cause = "The folder's cache is gone, or is from an earlier version"
            notices.append(f"{cause}, so {' and '.join(lost)}. {_AGAIN}")
        return notices

    def groups(self) -> dict[str, Any]:
        return groups(self.learning.ranking, self.journal.states.of("open"))

    def page(self, query: Query, stamp: str, start: int, count: int) -> dict[str, Any]:
        """A part of a list. A new `stamp` selects the rows anew."""
        found = self._list(query, stamp)
        rows = found.rows[start : start + count].tolist()
        return {
            "total": len(found.rows),
            "open": int(self.journal.states.of("open")[found.rows].sum()),
            "hidden": found.hides_id,
            "items": self._items(rows, None if query.view in BLIND_VIEWS else found.ranking),
        }

    def row(self, row: int) -> items.Item:
        """One row by itself. It is blind if the audit's present round asks about it."""
        self.check_rows([row])
        ranking = self.learning.ranking
        if row in asked_in_audit(ranking, self.journal.states):
            return self._items([row], None)[0] | {"blind": True}
        return self._items([row], ranking)[0]

    def typical(self, label: str, *, blind: bool = False) -> list[items.Item]:
        """To call a row typical is to vouch for its label, so the audit sees none of its own."""
        ranking = self.learning.ranking
        asked = asked_in_audit(ranking, self.journal.states) if blind else ()
        return self._items([row for row in ranking.typical(label) if row not in asked], None)

    def neighbours(self, rows: Sequence[int]) -> dict[int, list[items.Item]]:
        self.check_rows(rows)
        with self._index_lock:
            index = self._index
        found = index.of(rows) if index else {}
        return {row: items.contents(self.catalogue, near) for row, near in found.items()}

    def histories(self, rows: Sequence[int]) -> dict[int, list[items.Item]]:
        history = self.journal.states.record.history
        return {row: list(map(items.entry, history.get(row, ()))) for row in rows}

    def entries(self) -> list[items.Item]:
        return items.named_entries(self.catalogue, list(self.journal.states.record.current()))

    def decide(self, reviewer: str, answer: RowAnswer) -> None:
        self.check_rows([answer.row])
        label = answer.label and self.journal.vocabulary.typed(answer.label, may_add=answer.added)
        if answer.decision == "relabel" and not label:
            raise GeldError("a relabelled row needs its new label.")
        (given,) = self.catalogue.texts("label", [answer.row])
        made = decision_for(answer.row, answer.decision, label, given)._replace(
            reviewer=reviewer, overrules=answer.overrules, second_look=answer.second_look
        )
        self.journal.decide(reviewer, [made])

    def plan_group(self, query: Query, stamp: str, answer: GroupAnswer) -> Plan:
        found, journal = self._list(query, stamp), self.journal
        return plan_for(answer, found.rows, found.ranking, journal.states, journal.vocabulary)

    def decide_group(
        self, reviewer: str, query: Query, stamp: str, expected: int, answer: GroupAnswer
    ) -> int:
        """Decides the list's undecided rows, if they are as many as the reviewer confirmed."""
        decisions = self.plan_group(query, stamp, answer).decisions
        if len(decisions) != expected:
            raise GeldError(
                f"the list now has {len(decisions):,} undecided rows, not {expected:,}. Look again."
            )
        own = [each._replace(reviewer=reviewer, in_group=True) for each in decisions]
        self.journal.decide(reviewer, own)
        return len(own)

    def keep_only(self, reviewer: str, row: int) -> int:
        """Keeps this row of a set of copies, drops the others, and returns how many those are."""
        self.check_rows([row])
        decisions = only_copy(row, self.learning.ranking, self.journal.states)
        self.journal.decide(reviewer, [each._replace(reviewer=reviewer) for each in decisions])
        return sum(each.action == "drop" for each in decisions)

    def learn(self) -> None:
        def settled() -> list[Decision]:
            with self.lock:
                return self.journal.states.record.settled()

        self.learning.request(self.journal.last_step, settled)

    def check_rows(self, rows: Sequence[int]) -> None:
        if not all(0 <= row < len(self.catalogue) for row in rows):
            raise GeldError(f"the rows are numbered from 0 to {len(self.catalogue) - 1:,}.")

    @cached_property
    def _index(self) -> Neighbours | None:
        return Neighbours.among(self.results.cached.get("features"), self.learning.ranking.scored)

    def _list(self, query: Query, stamp: str) -> _List:
        if (found := self._lists.pop((query, stamp), None)) is None:
            found = self._selected(query)
        self._lists = dict([*self._lists.items(), ((query, stamp), found)][-_MOST_LISTS:])
        return found

    def _selected(self, query: Query) -> _List:
        """A row whose id is just what was searched for comes first."""
        ranking, words = self.learning.ranking, query.search.strip()
        rows = select(query, ranking, self.journal.states, self._search)
        named = self.catalogue.find([words])[0] if words else None
        if named is None or named not in rows:
            return _List(rows, ranking, hides_id=named is not None)
        return _List(np.concatenate([[named], rows[rows != named]]), ranking)

    def _items(self, rows: list[int], ranking: Ranking | None) -> list[items.Item]:
        catalogue, histories = self.catalogue, self.histories(rows)
        if catalogue.pictures:
            catalogue.pictures.expect(rows)
        found = (
            items.judged(catalogue, ranking, rows) if ranking else items.contents(catalogue, rows)
        )
        return [item | {"history": histories[item["row"]]} for item in found]
