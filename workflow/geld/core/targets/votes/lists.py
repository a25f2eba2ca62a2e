"""Cells that hold all the votes on a row: lists of votes, lists of records, or mappings."""

import ast
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import cell_text, listing
from geld.core.targets.classification.cells import LISTS

ANONYMOUS = "(anonymous)"
"""Votes that name nobody are pooled under this name, which may vote on a row more than once."""

_PEOPLE = "annotator worker user rater voter labeler labeller coder judge reviewer author"
_VOTER_KEYS = frozenset([*_PEOPLE.split(), "completedby", "createdby", "who", "by"])
_VOTE_KEYS = ("label", "vote", "value", "answer", "response", "choice", "category", "rating")
WITHDRAWN = ("discarded", "draft", "rejected", "skipped", "cancelled", "canceled", "ignored")
"""The statuses of an answer that is no vote."""


class Vote(NamedTuple):
    annotator: str
    """Empty if the file does not say who voted."""
    value: Any
    counts: bool = True
    """False for an answer that was rejected, skipped, cancelled or never submitted."""


@lru_cache(maxsize=1024)
def names_voters(name: str) -> bool:
    """Whether a key or column such as `worker_id`, `userName` or `annotators` says who voted."""
    letters = "".join(filter(str.isalpha, name.rpartition(".")[2].lower())).removesuffix("s")
    return any(letters.removesuffix(end) in _VOTER_KEYS for end in ("", "id", "name"))


def is_withdrawn(status: object) -> bool:
    return cell_text(status).strip().lower() in WITHDRAWN


def unpacked(cell: Any) -> Any:
    """The list or record that a cell holds, also if it was saved as text. Other cells stay."""
    if isinstance(cell, np.ndarray):
        return cell.tolist()
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        # NumPy prints ['a' 'b'], which Python would read as the one string 'ab'.
        if not any(gap in cell for gap in ("' '", "'\n '")):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return ast.literal_eval(cell.strip())
    return cell


def is_gap(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))


def vote_key(record: Mapping[str, Any]) -> str | None:
    """The key under which a record has its vote."""
    keys = {str(key).lower().removesuffix("s"): key for key in record}
    return next((keys[name] for name in _VOTE_KEYS if name in keys), None)


def votes_in_cell(cell: Any, voter_key: str | None = None) -> list[Vote]:
    """The votes in their written order, gaps included. `voter_key` overrules the usual names."""
    if isinstance(cell, Mapping):
        return [Vote(cell_text(name), value) for name, value in cell.items()]
    if not isinstance(cell, LISTS):
        return [] if is_gap(cell) else [Vote("", cell)]
    return [_vote(item, voter_key) for item in cell]


def _vote(item: Any, voter_key: str | None) -> Vote:
    if not isinstance(item, Mapping):
        return Vote("", item)
    voter_key = voter_key or next((key for key in item if names_voters(str(key))), None)
    others = {key: value for key, value in item.items() if key != voter_key}
    key = next(iter(others)) if len(others) == 1 else vote_key(others)
    if key is None:
        raise GeldError(
            f"a vote has the keys {listing(list(map(str, item)))}, and none is named like its "
            "label. Name that one 'label'."
        )
    cancelled = any(item.get(flag) is True for flag in ("was_cancelled", "skipped", "rejected"))
    counts = not (cancelled or is_withdrawn(item.get("status")))
    return Vote(cell_text(item.get(voter_key)), item[key], counts)


def have_fixed_places(rows: Iterable[Any]) -> bool:
    """Whether these lists are the rows of a table with a column for each annotator.

    Only gaps show that: nobody would write one into a list of votes in the order of their arrival.
    """
    lists = [row for row in rows if isinstance(row, LISTS)]
    same_length = len(set(map(len, lists))) == 1
    return same_length and any(is_gap(vote) for row in lists for vote in row)
