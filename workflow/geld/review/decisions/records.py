"""What people said about rows, and what stands once all have been heard."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

ACTIONS = ("keep", "relabel", "drop", "unsure")
Action = Literal["keep", "relabel", "drop", "unsure", ""]
"""The empty one withdraws a reviewer's earlier decision."""


class Decision(NamedTuple):
    row: int
    action: str
    label: str = ""
    """The new class, for `relabel`."""
    reviewer: str = ""
    time: int = 0
    """In milliseconds since 1970."""
    in_group: bool = False
    """Made for a whole group at once, so perhaps without a look at this row."""

    def words(self) -> str:
        past = {"keep": "kept", "drop": "dropped", "relabel": f"relabelled {self.label!r}"}
        return past.get(self.action, self.action)


def latest(history: Sequence[Decision]) -> list[Decision]:
    """Each reviewer's newest decision on a row. A file can hold several that are equally new."""
    if len(history) < 2:
        return list(history)
    newest: dict[str, int] = {}
    for each in history:
        newest[each.reviewer] = max(each.time, newest.get(each.reviewer, each.time))
    return [each for each in history if each.time == newest[each.reviewer]]


def standing(history: Sequence[Decision]) -> list[Decision]:
    """The different answers that stand for a row. More than one is a conflict.

    `unsure` yields to any answer, and an answer for a group to the same one for this row alone.
    """
    said = [each for each in latest(history) if each.action]
    if len(said) < 2:
        return said
    firm = [each for each in said if each.action != "unsure"] or said
    ordered = sorted(firm, key=lambda each: (not each.in_group, each.time))
    return list({(each.action, each.label): each for each in ordered}.values())


class Record:
    """All decisions on one input, by row."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self.history: dict[int, list[Decision]] = {}
        self.add(decisions)

    def add(self, decisions: Iterable[Decision]) -> None:
        for each in decisions:
            self.history.setdefault(each.row, []).append(each)

    def current(self) -> Iterator[Decision]:
        """With withdrawals, which must outlive the files that hold what they withdraw."""
        for row in sorted(self.history):
            yield from latest(self.history[row])

    def settled(self) -> list[Decision]:
        """One for each row that has an answer and no conflict."""
        return [found[0] for found in map(standing, self.history.values()) if len(found) == 1]

    def conflicts(self) -> list[list[Decision]]:
        return [found for found in map(standing, self.history.values()) if len(found) > 1]
