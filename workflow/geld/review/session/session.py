"""Everything that the page can ask of a review, with no word of HTTP."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from geld.base.arrays import Integers
from geld.base.errors import GeldError
from geld.review.decisions.records import Action, Decision, Overrules
from geld.review.results.opening import Results
from geld.review.session import items
from geld.review.session.journal import Journal
from geld.review.session.learning import Learning
from geld.review.session.neighbours import Neighbours
from geld.review.session.progress import asked_in_audit, plain_audit, progress
from geld.review.session.ranking import Ranking
from geld.review.session.selection import Query, groups, select

_MOST_LISTS = 8
_AGAIN = "Run `geld score` again to restore that. Your decisions are kept."


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    decision: Action
    label: str = ""
    """For a group, none stands for each row's own suggestion."""
    added: bool = False
    """The reviewer has confirmed that the label names a new class or tag."""


class RowAnswer(Answer):
    row: NonNegativeInt
    overrules: Overrules = ()
    """The other sides of a conflict that the page showed, and that this answer settles."""


@dataclass(frozen=True)
class _List:
    """It stays as it was opened, so that no row moves while someone works on it."""

    rows: Integers
    ranking: Ranking


class ReviewSession:
    """Callers hold `lock`, except for `neighbours` and for images."""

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
        measured = None if learning.possible else plain_audit(ranking, states)
        undo = self.journal.undoable(reviewer) if reviewer else None
        return progress(ranking, states, measured or ranking.summary) | {
            "edition": f"{ranking.summary.get('scores_csv_sha256')} {ranking.edition}",
            "learning": busy,
            "step": self.journal.last_step,
            "added": self.journal.vocabulary.added,
            "reviewers": states.reviewers(),
            "undo": undo[1].size if undo else 0,
            "warnings": [*ranking.summary["warnings"], *self.journal.warnings],
            "notices": self.notices(),
        }

    def notices(self) -> list[str]:
        notices = list(self.results.notices)
        strangeness = self.results.scores.get("outlier_score")
        had_features = strangeness is None or strangeness.first_valid_index() is not None
        lost = ["rows show no neighbours"] * (
            had_features and "features" not in self.results.cached
        )
        if self.learning.failure:
            notices.append(f"The order no longer learns from you. {self.learning.failure}")
        elif not self.learning.possible:
            lost.append("the order does not learn from your decisions")
        if lost:
            cause = "The folder's cache is gone, or is from an earlier version"
            notices.append(f"{cause}, so {' and '.join(lost)}. {_AGAIN}")
        return notices

    def groups(self) -> dict[str, Any]:
        return groups(self.learning.ranking)

    def page(self, query: Query, stamp: str, start: int, count: int) -> dict[str, Any]:
        """A new `stamp` selects the rows anew."""
        found = self._list(query, stamp)
        rows = found.rows[start : start + count].tolist()
        shown = self._items(rows, None if query.view == "audit" else found.ranking)
        undecided = int(self.journal.states.of("open")[found.rows].sum())
        return {"total": len(found.rows), "open": undecided, "items": shown}

    def row(self, row: int) -> items.Item:
        """One row by itself. It is blind if the audit's present round asks about it."""
        self.check_rows([row])
        ranking = self.learning.ranking
        if row in asked_in_audit(ranking, self.journal.states):
            return self._items([row], None)[0] | {"blind": True}
        return self._items([row], ranking)[0]

    def typical(self, label: str) -> list[items.Item]:
        return self._items(self.learning.ranking.typical(label), None)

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
        label = self._label(answer)
        if answer.decision == "relabel" and not label:
            raise GeldError("a relabelled row needs its new label.")
        (given,) = self.catalogue.texts("label", [answer.row])
        own = _decision(answer.row, answer.decision, label, given, reviewer)
        self.journal.decide(reviewer, [own._replace(overrules=answer.overrules)])

    def decide_group(
        self, reviewer: str, query: Query, stamp: str, expected: int, answer: Answer
    ) -> int:
        """Decides the list's undecided rows, if they are as many as the page said."""
        label, found = self._label(answer), self._list(query, stamp)
        rows = found.rows[self.journal.states.of("open")[found.rows]]
        if len(rows) != expected:
            raise GeldError(
                f"the list now has {len(rows):,} undecided rows, not {expected:,}. Look again."
            )
        texts = found.ranking.texts("suggested_label", rows), self.catalogue.texts("label", rows)
        decisions = [
            _decision(row, answer.decision, label or suggested, given, reviewer, True)
            for row, suggested, given in zip(rows.tolist(), *texts, strict=True)
            if answer.decision != "relabel" or label or suggested
        ]
        self.journal.decide(reviewer, decisions)
        return len(decisions)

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
            ranking = self.learning.ranking
            found = _List(select(query, ranking, self.journal.states, self._search), ranking)
        self._lists = dict([*self._lists.items(), ((query, stamp), found)][-_MOST_LISTS:])
        return found

    def _items(self, rows: list[int], ranking: Ranking | None) -> list[items.Item]:
        catalogue, histories = self.catalogue, self.histories(rows)
        if catalogue.pictures:
            catalogue.pictures.expect(rows)
        found = (
            items.judged(catalogue, ranking, rows) if ranking else items.contents(catalogue, rows)
        )
        return [item | {"history": histories[item["row"]]} for item in found]

    def _label(self, answer: Answer) -> str:
        return answer.label and self.journal.vocabulary.checked(answer.label, may_add=answer.added)


def _decision(
    row: int, action: str, label: str, given: str, reviewer: str, in_group: bool = False
) -> Decision:
    if action == "relabel" and label != given:
        return Decision(row, action, label, reviewer, 0, in_group)
    return Decision(row, "keep" if action == "relabel" else action, "", reviewer, 0, in_group)
