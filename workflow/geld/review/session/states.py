"""Where each row stands, as arrays that filters and counts can run over."""

from collections.abc import Iterable, Sequence

import numpy as np

from geld.base.arrays import Mask
from geld.review.decisions.records import ACTIONS, Decision, Record, standing

STATES = ("open", *ACTIONS, "conflict")
_CODES = {name: code for code, name in enumerate(STATES)}


class States:
    def __init__(self, n_rows: int, decisions: Iterable[Decision] = ()) -> None:
        self.record = Record()
        self._codes = np.zeros(n_rows, dtype=np.int8)
        self.looked_at = np.zeros(n_rows, dtype=bool)
        """Someone has answered for this row by itself."""
        self.times = np.zeros(n_rows, dtype=np.int64)
        self.add(list(decisions))

    def add(self, decisions: Sequence[Decision]) -> None:
        self.record.add(decisions)
        rows = list({each.row for each in decisions})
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

    def tally(self) -> dict[str, int]:
        return {name: int(np.count_nonzero(self.of(name))) for name in STATES[1:]}
