"""Argilla's records, nested as `to_json` writes them or flat as `to_datasets` does.

Argilla 1 has a list of responses under each question's name, beside a column of suggestions.
"""

import re
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import cell_text, normalise
from geld.core.targets.votes.lists import Vote, is_withdrawn, votes_in_cell
from geld.data.readers.adapters.base import Adapter, asks_for, chosen_question, column_named, newest
from geld.data.readers.adapters.nesting import as_list, first_item
from geld.data.readers.adapters.vote_lists import with_vote
from geld.data.readers.grid import Table
from geld.data.settings import Options

_RESPONSES = re.compile(r"responses\.(.+)|(.+)\.responses", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(external_|_server_)?id|status|(inserted|updated)_at|(responses|suggestions)(\..+)?"
    r"|.+[.-](responses|suggestion)([.-].+)?"
)


def _questions(frame: pd.DataFrame) -> dict[str, str]:
    """Each column of responses, with the name of its question."""
    questions = {}
    for name in frame.columns:
        if found := _RESPONSES.fullmatch(name.strip()):
            if column_named(frame, f"{name}.users", "_server_id") or _are_signed(frame[name]):
                questions[name] = found[1] or found[2]
        elif f"{name}-suggestion" in frame:
            questions[name] = name
    return questions


def _are_signed(responses: "pd.Series[Any]") -> bool:
    first = first_item(responses)
    return isinstance(first, dict) and {"user_id", "value"} <= first.keys()


class Argilla(Adapter):
    """A model's suggestions are no labels, and no features either."""

    layout = "Argilla's records"
    withdrawn = "are drafts or were discarded"

    @staticmethod
    def recognises(frame: pd.DataFrame, settings: Options) -> bool:
        questions = _questions(frame)
        return bool(questions or "_server_id" in frame) and asks_for(settings, frame, questions)

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        questions = _questions(frame)
        self.label, self.id = chosen_question(questions, settings), column_named(frame, "id")
        own = [name for name in frame.columns if _BOOKKEEPING.fullmatch(normalise(name))]
        self.features = frame.drop(columns=[*own, *questions])
        beside = (f"{self.label}.users", f"{self.label}.status")
        self._columns = [self.label, *(column_named(frame, name) or name for name in beside)]
        self._is_flat = self._columns[1] in frame
        cells = frame.reindex(columns=self._columns).itertuples(index=False)
        self._lines = [list(map(as_list, line)) for line in cells]

    def answers(self) -> list[list[Vote]]:
        return list(map(self._votes, range(len(self._lines))))

    def _votes(self, line: int) -> list[Vote]:
        values, users, statuses = self._lines[line]
        if not self._is_flat:
            return votes_in_cell(values)
        statuses = statuses or [None] * len(values)
        if not len(values) == len(users) == len(statuses):
            raise GeldError(
                f"data row {line + 1} does not have a user and a status for each of its responses."
            )
        return [
            Vote(cell_text(user), value, not is_withdrawn(status))
            for value, user, status in zip(values, users, statuses, strict=True)
        ]

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        """A record without a response gets one, in nobody's name."""
        values, users, statuses = self._lines[line]
        if not self._is_flat:
            return {self.label: with_vote(values, label, {"user_id": None, "value": None})}
        if (at := newest(self._votes(line))) is not None:
            return {self.label: [*values[:at], label, *values[at + 1 :]]}
        cells = ([*values, label], [*users, None], [*statuses, "submitted"])
        pairs = zip(self._columns, cells, strict=True)
        return {name: cell for name, cell in pairs if name in self.frame}
