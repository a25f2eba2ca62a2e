"""All the votes on a row in one cell: beside a list of the voters, or as a list of records."""

import re
from typing import Any

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, cell_text
from geld.core.targets.multilabel.cells import separator_of, split_tags
from geld.core.targets.votes.lists import Vote, names_voters, vote_key, votes_in_cell
from geld.data.readers.adapters.base import Adapter, column_named, newest
from geld.data.readers.adapters.nesting import as_list, first_item, holds_lists
from geld.data.readers.grid import Table
from geld.data.readers.unsupported import region_kind
from geld.data.settings import Options


def with_vote(records: list[Any], label: Any, example: dict[str, Any]) -> list[Any]:
    """The records with `label` as their newest vote. If none counts, it adds one like `example`."""
    if (at := newest(votes_in_cell(records))) is None:
        return [*records, dict.fromkeys(example) | {_label_key(example): label}]
    return [*records[:at], records[at] | {_label_key(records[at]): label}, *records[at + 1 :]]


def _label_key(record: dict[str, Any]) -> str:
    return vote_key(record) or next(key for key in record if not names_voters(key))


def _inside(frame: pd.DataFrame, name: str) -> dict[str, str]:
    """The columns that a record of this name was read into, by their keys."""
    start = f"{name.lower()}."
    return {each[len(start) :]: each for each in frame.columns if each.lower().startswith(start)}


def _votes_column(frame: pd.DataFrame, settings: Options) -> str | None:
    """The label's column, which may be the list of labels in a record of lists."""
    name = settings.first_label or "label"
    inside = _inside(frame, name)
    others = [] if settings.first_label else ["annotations", "votes"]
    return column_named(frame, name, inside.get(vote_key(inside) or ""), *others)


def _voters_column(frame: pd.DataFrame, votes: str, settings: Options) -> str | None:
    """The column that lists who cast the `votes`."""
    if settings.annotator is None:
        named = [
            n for n in frame.columns if n != votes and names_voters(n) and holds_lists(frame[n])
        ]
        return named[0] if len(named) == 1 and holds_lists(frame[votes]) else None
    column = column_named(frame, settings.annotator)
    if column is None or holds_lists(frame[column]):
        return column
    # Names that are joined by a sign. With a line for each vote, ids repeat.
    ids = column_named(frame, settings.id)
    joined = as_text(frame[column].head(50)).str.contains(r"[|;,\s]").any()
    joined = joined and as_text(frame[votes].head(50)).str.contains("[|;,]").any()
    return column if joined and (ids is None or frame[ids].is_unique) else None


def _lists(column: "pd.Series[Any]") -> list[list[Any]]:
    """Each cell's items with their gaps, so that those of two columns stay side by side."""
    if column.dtype == object:
        return list(map(as_list, column))
    texts = as_text(column)
    separator = separator_of(texts.unique().tolist())

    def items(text: str) -> list[Any]:
        if text.lstrip().startswith("["):
            parsed = as_list(text)
            return split_tags(text, separator) if parsed == [text] else parsed
        return [each.strip() for each in re.split(separator, text)] if text.strip() else []

    return list(map(items, texts))


class VoteLists(Adapter):
    layout = "lists of votes"

    @staticmethod
    def recognises(frame: pd.DataFrame, settings: Options) -> bool:
        if len(settings.label_names) > 1:
            return False
        if (votes := _votes_column(frame, settings)) is None:  # A record from voters to votes.
            return settings.task == "votes" and bool(
                _inside(frame, settings.first_label or "label")
            )
        first = first_item(frame[votes])
        if isinstance(first, dict):
            is_signed = any(map(names_voters, first)) or settings.annotator in first
            return is_signed and not region_kind(first)
        if settings.task != "votes":
            return False
        # The first lines, by which a run is planned, may have no votes to tell their form by.
        is_empty = first is None and settings.id is None
        return is_empty or _voters_column(frame, votes, settings) is not None

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        votes = _votes_column(frame, settings)
        self.label = votes or settings.first_label or "label"
        inside = _inside(frame, settings.first_label or "label")
        own = [self.label, *inside.values()]
        if votes is None:
            records = frame[list(inside.values())].set_axis(list(inside), axis=1).to_dict("records")
            self._answers = list(map(votes_in_cell, records))
        elif isinstance(first_item(frame[votes]), dict | None):
            self._answers = [votes_in_cell(as_list(c), settings.annotator) for c in frame[votes]]
        else:
            voters = str(_voters_column(frame, votes, settings))
            self._answers = _side_by_side(frame[votes], frame[voters])
            own.append(voters)
        self.features = frame.drop(columns=[*own, settings.annotator], errors="ignore")

    def answers(self) -> list[list[Vote]]:
        return self._answers

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        """Only lists of records get here. The others are always votes, which are never changed."""
        cells = self.frame[self.label]
        return {self.label: with_vote(as_list(cells.iloc[line]), label, first_item(cells))}


def _side_by_side(votes: "pd.Series[Any]", voters: "pd.Series[Any]") -> list[list[Vote]]:
    answers = []
    for number, (values, names) in enumerate(zip(_lists(votes), _lists(voters), strict=True), 1):
        if len(values) != len(names):
            raise GeldError(
                f"data row {number} has {len(values)} votes in '{votes.name}', but {len(names)} "
                f"annotators in '{voters.name}'. Give each vote its annotator."
            )
        answers.append(list(map(Vote, map(cell_text, names), values)))
    return answers
