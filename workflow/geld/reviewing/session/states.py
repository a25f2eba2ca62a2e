"""Where each row stands, as arrays that filters and counts can run over."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from geld.base.arrays import Mask
from geld.reviewing.decisions.records import ACTIONS, Decision, Record, latest, standing

STATES = ("open", *ACTIONS, "conflict")
_CODES = {name: code for code, name in enumerate(STATES)}


class States:
    """The rule's verdict on every row, brought up to date as decisions are added."""

    def __init__(self, n_rows: int, decisions: Iterable[Decision] = ()) -> None:
        self.record = Record()
        self._codes = np.zeros(n_rows, dtype=np.int8)
        self.looked_at = np.zeros(n_rows, dtype=bool)
        """Someone has answered for this row by itself, and not only with its group."""
        self.carried = np.zeros(n_rows, dtype=bool)
        """The row's newest answer was given on an earlier version of the input."""
        self.times = np.zeros(n_rows, dtype=np.int64)
        self.second_looks: Counter[str] = Counter()
        """How many second looks gave the `same` answer, and how many `changed` it."""
        self._answers: Counter[str] = Counter()
        self.add(list(decisions))

    def add(self, decisions: Sequence[Decision]) -> None:
        rows = list({each.row for each in decisions})
        self._count(rows, -1)
        self.record.add(decisions)
        self._count(rows, +1)
        found = [standing(self.record.history[row]) for row in rows]
        self._codes[rows] = [_CODES[_state(answers)] for answers in found]
        self.looked_at[rows] = [any(not each.in_group for each in answers) for answers in found]
        self.carried[rows] = [bool(answers) and answers[-1].carried for answers in found]
        self.times[rows] = [answers[-1].time if answers else 0 for answers in found]

    def of(self, *names: str) -> Mask:
        """Marks the rows that are in any of these states."""
        found = np.zeros(len(self._codes), dtype=bool)
        for name in names:
            found |= self._codes == _CODES[name]
        return found

    def tally(self) -> dict[str, int]:
        return {name: int(np.count_nonzero(self.of(name))) for name in STATES[1:]}

    def reviewers(self) -> list[dict[str, str | int]]:
        """Everybody who has an answer in the log, and on how many rows."""
        counts = sorted(self._answers.items(), key=lambda each: (-each[1], each[0]))
        return [{"name": name, "rows": rows} for name, rows in counts if rows]

    def _count(self, rows: Sequence[int], sign: int) -> None:
        for row in rows:
            for each in latest(self.record.history.get(row, ())):
                if each.action:
                    self._answers[each.reviewer] += sign
                if each.second_look:
                    self.second_looks[each.second_look] += sign


def _state(answers: Sequence[Decision]) -> str:
    if len(answers) > 1:
        return "conflict"
    return answers[0].action if answers else "open"
