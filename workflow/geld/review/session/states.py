"""Where each row stands, as arrays that filters and counts can run over."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from geld.base.arrays import Mask
from geld.review.decisions.records import ACTIONS, Decision, Record, latest, standing

STATES = ("open", *ACTIONS, "conflict")
_CODES = {name: code for code, name in enumerate(STATES)}


class States:
    def __init__(self, n_rows: int, decisions: Iterable[Decision] = ()) -> None:
        self.record = Record()
        self._codes = np.zeros(n_rows, dtype=np.int8)
        self.looked_at = np.zeros(n_rows, dtype=bool)
        """Someone has answered for this row by itself."""
        self.times = np.zeros(n_rows, dtype=np.int64)
        self._answers: Counter[str] = Counter()
        self.add(list(decisions))

    def add(self, decisions: Sequence[Decision]) -> None:
        rows = list({each.row for each in decisions})
        self._answers.subtract(self._answering(rows))
        self.record.add(decisions)
        self._answers.update(self._answering(rows))
        found = [standing(self.record.history[row]) for row in rows]
        names = ("conflict" if len(s) > 1 else s[0].action if s else "open" for s in found)
        self._codes[rows] = [_CODES[name] for name in names]
        self.looked_at[rows] = [bool(s) and not (s[0].in_group and s[-1].in_group) for s in found]
        self.times[rows] = [s[-1].time if s else 0 for s in found]

    def of(self, *names: str) -> Mask:
        found = np.zeros(len(self._codes), dtype=bool)
        for name in names:
            found |= self._codes == _CODES[name]
        return found

    def reviewers(self) -> list[dict[str, str | int]]:
        """Everybody who has an answer in the log, and on how many rows."""
        counts = sorted((+self._answers).items(), key=lambda each: (-each[1], each[0]))
        return [{"name": name, "rows": rows} for name, rows in counts]

    def _answering(self, rows: Sequence[int]) -> list[str]:
        histories = (self.record.history.get(row, ()) for row in rows)
        return [each.reviewer for history in histories for each in latest(history) if each.action]

    def tally(self) -> dict[str, int]:
        return {name: int(np.count_nonzero(self.of(name))) for name in STATES[1:]}
