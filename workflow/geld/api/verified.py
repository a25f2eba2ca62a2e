"""The argument `verified`, as decisions."""

from collections.abc import Mapping
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.core.targets.base import Target
from geld.core.targets.classification.names import positions_among
from geld.core.targets.multilabel.cells import are_marks
from geld.data.sources.python import plain


def _refuse_other_index(verified: Any, X: Any) -> None:
    """A Series that was cut from a shuffled frame has that frame's keys, which look like ids."""
    if not (hasattr(verified, "iloc") and hasattr(X, "iloc")) or verified.index.name == "id":
        return
    places = X.index.get_indexer_for(verified.index).tolist()
    if -1 not in places and places != verified.index.tolist():
        raise GeldError(
            "verified is a Series whose keys could be ids, which are positions, or from the index "
            "of X, which differs. Give a dict by the column id of the scores."
        )


def decisions(
    verified: Mapping[int, Any] | None, X: Any, y: Any, target: Target, n_rows: int
) -> dict[int, str | None]:
    if verified is None:
        return {}
    _refuse_other_index(verified, X)
    if not hasattr(verified, "items"):
        raise GeldError("verified must map the id of each checked row to its true label.")
    answers = {plain(row): plain(label) for row, label in verified.items()}
    for row in answers:
        if isinstance(row, bool) or not isinstance(row, Integral) or not 0 <= int(row) < n_rows:
            raise GeldError(
                f"verified has the key {row!r}, which is no id. The column id of the scores has "
                f"them: a row's position, from 0 to {n_rows - 1}."
            )
    cells = pd.Series(list(answers.values()), list(map(int, answers)), dtype=object)
    named = _in_form_of(plain(y), cells.dropna(), target).dropna()
    target.encode(named, "verified")
    names = [target.spelt(text, partial(_name_among, target)) for text in as_text(named)]
    return dict(zip(named.index.tolist(), names, strict=True))


def _name_among(target: Target, text: str) -> str:
    return str(target.names[positions_among(target.names, pd.Series([text]), "verified")[0]])


def _in_form_of(y: Any, answers: "pd.Series[Any]", target: Target) -> "pd.Series[Any]":
    """Where the labels are a table of 0 and 1, an answer may be a row of such a table."""
    rows = [list(each) if pd.api.types.is_list_like(each) else None for each in answers]
    if not (rows and all(rows) and are_marks(rows)):
        return answers
    if isinstance(y, list | tuple) and all(map(pd.api.types.is_list_like, y)):
        y = np.array(y) if are_marks(list(map(list, y))) else y
    if getattr(y, "shape", ())[1:] != (len(rows[0] or ()),):
        return answers
    table = pd.DataFrame(rows, columns=getattr(y, "columns", None))
    return target.read(table, (), None).cells.set_axis(answers.index)
