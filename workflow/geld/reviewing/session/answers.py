"""What a reviewer answers on the page, and the decisions that an answer for many rows makes."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeInt

from geld.base.arrays import Integers
from geld.base.text import tags_text
from geld.reviewing.decisions.records import Action, Decision, Overrules
from geld.reviewing.decisions.vocabulary import Vocabulary
from geld.reviewing.session.ranking import Ranking
from geld.reviewing.session.states import States


class RowAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    row: NonNegativeInt
    decision: Action
    label: str = ""
    added: bool = False
    """The reviewer has confirmed that the label names a new class or tag."""
    overrules: Overrules = ()
    """The other sides of a conflict that the page showed, and that this answer settles."""
    second_look: Literal["", "same", "changed"] = ""


class GroupAnswer(BaseModel):
    """An answer for all undecided rows of a list. `keep_one` drops all but one of each set of
    copies. A `relabel` with no label and no tags takes each row's own suggestion."""

    model_config = ConfigDict(extra="forbid")

    decision: Literal["keep", "relabel", "drop", "keep_one"]
    label: str = ""
    added: bool = False
    add: tuple[str, ...] = ()
    """Tags that each row gains, beside those it has."""
    remove: tuple[str, ...] = ()


class Plan(NamedTuple):
    """What an answer for a group would do. The page shows this before it asks to confirm."""

    decisions: list[Decision]
    """They name no reviewer yet."""
    outliers: int = 0
    """How many rows are left out because an outlier's suggestion means little."""


def decision_for(row: int, action: str, label: str, given: str) -> Decision:
    """Relabelling a row with the label that it has is keeping it."""
    if action == "relabel" and label != given:
        return Decision(row, action, label)
    return Decision(row, "keep" if action == "relabel" else action)


def plan_for(
    answer: GroupAnswer, listed: Integers, ranking: Ranking, states: States, vocabulary: Vocabulary
) -> Plan:
    rows = listed[states.of("open")[listed]]
    if answer.decision == "keep_one":
        return Plan(_one_of_each_set(rows, ranking, states))
    if answer.decision != "relabel":
        return Plan([Decision(row, answer.decision) for row in rows.tolist()])
    outliers = 0
    if answer.add or answer.remove:
        labels = _retagged(ranking.texts("label", rows), answer, vocabulary)
    elif answer.label:
        labels = [vocabulary.typed(answer.label, may_add=answer.added)] * len(rows)
    else:
        is_outlier = ranking.marks("outlier")[rows]
        rows, outliers = rows[~is_outlier], int(is_outlier.sum())
        labels = ranking.suggestions(rows)
    relabelled = zip(rows.tolist(), labels, ranking.texts("label", rows), strict=True)
    decisions = [
        decision_for(row, "relabel", label, given) for row, label, given in relabelled if label
    ]
    return Plan(decisions, outliers)


def only_copy(row: int, ranking: Ranking, states: States) -> list[Decision]:
    """Keeps this row, with any new label that it has been given, and drops its copies."""
    others = np.flatnonzero((ranking.copies == ranking.copies[row]) & (ranking.copies >= 0))
    dropped = [Decision(each, "drop", in_group=True) for each in others.tolist() if each != row]
    return dropped if states.of("relabel")[row] else [Decision(row, "keep"), *dropped]


def _one_of_each_set(rows: Integers, ranking: Ranking, states: States) -> list[Decision]:
    """A set whose labels disagree is left out, since a person must choose among its rows."""
    sets = ranking.copies
    rows = rows[sets[rows] >= 0]
    rows = rows[~ranking.disagreeing[sets[rows]]]
    represented, decisions = set(sets[states.of("keep", "relabel")].tolist()), []
    for row, number in zip(rows.tolist(), sets[rows].tolist(), strict=True):
        decisions.append(Decision(row, "drop" if number in represented else "keep"))
        represented.add(number)
    return decisions


def _retagged(labels: list[str], answer: GroupAnswer, vocabulary: Vocabulary) -> list[str]:
    def retagged(label: str) -> str:
        tags = {*vocabulary.target.names_in(label), *answer.add} - set(answer.remove)
        return vocabulary.typed(tags_text(sorted(tags)), may_add=answer.added)

    changed = {label: retagged(label) for label in set(labels)}
    return [changed[label] for label in labels]
