"""What people said about rows, and the rule that says what stands.

The log is a set of decisions, each by its true author. A row's state is a pure function of that
set: neither the order in which decisions arrive nor a decision that arrives twice changes it.
`web/static/rule.js` is the offline page's copy of this module, and one test holds both to the same
generated histories.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from geld.base.errors import GeldError

ACTIONS = ("keep", "relabel", "drop", "unsure")
Action = Literal["keep", "relabel", "drop", "unsure", ""]
"""The empty action clears the reviewer's own earlier decision."""
Overrules = tuple[tuple[str, int], ...]
"""Other reviewers, each with the time up to which their decisions on a row are set aside."""
_OVERRULES = TypeAdapter(Overrules)


class Decision(NamedTuple):
    row: int
    action: str
    label: str = ""
    """The new label, for `relabel`."""
    reviewer: str = ""
    time: int = 0
    """In milliseconds since 1970."""
    in_group: bool = False
    """Made for a whole list at once, so perhaps without a look at this row."""
    overrules: Overrules = ()
    """The other sides of the conflict that this decision settled."""
    second_look: str = ""
    """Once its reviewer has been asked about the row again: `same` or `changed`."""
    carried: bool = False
    """Made on an earlier version of the input. This is worked out on reading, and not stored."""

    @property
    def answer(self) -> tuple[str, str]:
        return self.action, self.label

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


def in_force(history: Sequence[Decision]) -> list[Decision]:
    """Each reviewer's newest answer, unless another's newest decision has overruled it."""
    current = latest(history)
    return [
        each
        for each in current
        if each.action and not any(_overrules(other, each) for other in current)
    ]


def standing(history: Sequence[Decision]) -> list[Decision]:
    """The different answers that stand for a row, the oldest first. More than one is a conflict.

    `unsure` yields to any other answer. Of reviewers who agree, the one who looked at the row
    itself speaks for the rest, and then the latest.
    """
    if len(history) == 1:
        return list(history) if history[0].action else []
    said = in_force(history)
    firm = [each for each in said if each.action != "unsure"] or said
    ordered = sorted(firm, key=lambda each: (not each.in_group, each.time, each.reviewer))
    speakers = {each.answer: each for each in ordered}.values()
    return sorted(speakers, key=lambda each: (each.time, each.reviewer, each.answer))


def _overrules(one: Decision, other: Decision) -> bool:
    # Only a later decision overrules, so two cannot cancel each other.
    return other.time < one.time and any(
        name == other.reviewer and other.time <= time for name, time in one.overrules
    )


def own_latest(history: Sequence[Decision], reviewer: str) -> Decision | None:
    own = [each for each in history if each.reviewer == reviewer]
    return max(own, key=lambda each: (each.time, each.answer), default=None)


def stamped(history: Sequence[Decision], decision: Decision, now: int) -> Decision:
    """The decision, made later than all that the row has, even if the clock has been set back."""
    time = max([now, *(each.time + 1 for each in history)])
    return decision._replace(time=time, carried=False)


def revised(history: Sequence[Decision], decision: Decision) -> Decision:
    """The decision, with what still holds of the reviewer's last one on that row.

    A conflict that they settled stays settled, and the outcome of a second look stays on record.
    """
    if (own := own_latest(history, decision.reviewer)) is None:
        return decision
    is_firm = decision.action not in ("", "unsure")
    return decision._replace(
        overrules=decision.overrules or (own.overrules if is_firm else ()),
        second_look=decision.second_look or own.second_look,
    )


def taken_back(history: Sequence[Decision], made: Decision) -> Decision | None:
    """What its reviewer must say to undo a decision, or None if they have changed it since."""
    own = own_latest(history, made.reviewer)
    if own is None or own.answer != made.answer:
        return None
    before = own_latest([each for each in history if each.time < made.time], made.reviewer)
    return before or Decision(made.row, "", "", made.reviewer)


def renamed(history: Sequence[Decision], old: str, new: str) -> list[Decision]:
    """What a reviewer who corrects their name says on a row: their answer under the new name,
    unless they have a newer one there, and its clearing under the old one."""
    answer = own_latest(in_force(history), old)
    if answer is None:
        return []
    cleared = Decision(answer.row, "", "", old, answer.time + 1)
    own = own_latest(history, new)
    if own and own.action and own.time > answer.time:
        return [cleared]
    time = max(answer.time, own.time if own else 0) + 1
    return [answer._replace(reviewer=new, time=time, carried=False), cleared]


def overrules_text(overrules: Overrules) -> str:
    """As decisions.sqlite and decisions.csv hold it."""
    return json.dumps(overrules) if overrules else ""


def overrules_from(text: str) -> Overrules:
    try:
        return _OVERRULES.validate_json(text) if text.strip() else ()
    except ValidationError:
        raise GeldError(f"the column overrules has {text[:60]!r}. Leave it as exported.") from None


class Record:
    """All decisions on one input, by row."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self.history: dict[int, list[Decision]] = {}
        self.add(decisions)

    def add(self, decisions: Iterable[Decision]) -> None:
        for each in decisions:
            if each not in self:
                self.history.setdefault(each.row, []).append(each)

    def __contains__(self, decision: Decision) -> bool:
        return any(
            each._replace(carried=decision.carried) == decision
            for each in self.history.get(decision.row, ())
        )

    def is_outdated(self, decision: Decision) -> bool:
        """Whether its reviewer has decided that row otherwise since."""
        own = own_latest(self.history.get(decision.row, ()), decision.reviewer)
        return own is not None and own.time > decision.time and own.answer != decision.answer

    def current(self) -> Iterator[Decision]:
        """Each reviewer's newest decisions, by row and time. This is what an export holds.

        Cleared ones are among them, since they must outlive the files that hold what they clear.
        """
        for row in sorted(self.history):
            yield from sorted(latest(self.history[row]), key=lambda e: (e.time, e.action))

    def second_looks(self) -> list[bool]:
        """For each row that a reviewer was asked about twice, whether they answered the same."""
        current = (each for history in self.history.values() for each in latest(history))
        return [each.second_look == "same" for each in current if each.second_look]

    def settled(self) -> list[Decision]:
        """One decision for each row that has an answer and no conflict."""
        return [found[0] for found in map(standing, self.history.values()) if len(found) == 1]

    def conflicts(self) -> list[list[Decision]]:
        return [found for found in map(standing, self.history.values()) if len(found) > 1]
