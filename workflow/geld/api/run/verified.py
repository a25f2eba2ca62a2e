"""The argument `verified`, as decisions."""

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
from geld.data.samples import Samples
from geld.data.sources.python import plain


def _by_position(verified: Any, index: "pd.Index[Any] | None", samples: Samples) -> dict[int, Any]:
    """The answers by their rows' positions. The keys are ids, which are positions, or the index's.

    Where both readings are possible and name different rows, neither is guessed.
    """
    if not hasattr(verified, "items") or isinstance(verified, pd.DataFrame):
        raise GeldError(
            "verified must map each checked row to its true label, as a dict or Series."
        )
    n_rows = len(samples.rows)
    index = pd.RangeIndex(n_rows) if index is None else index.to_flat_index()
    keys = [plain(key) for key, _ in verified.items()]
    labels = [plain(label) for _, label in verified.items()]
    own_index = verified.index if isinstance(verified, pd.Series) else None
    if own_index is not None and own_index.to_flat_index().equals(index):
        return dict(enumerate(labels))
    if len(set(keys)) < len(keys):
        raise GeldError("verified names a row twice.")
    strays = [key for key in keys if not _is_position(key, n_rows)]
    says_id = own_index is not None and own_index.name == "id" and index.name != "id"
    if not says_id and index.isin(keys).sum() >= len(keys):
        places = index.get_indexer_for(pd.Index(keys, tupleize_cols=False)).tolist()
        if -1 not in places and places != keys:
            if not strays or len(places) > len(keys):
                raise GeldError(
                    "the keys of verified could be ids, which are positions, or values of X's "
                    "index, and those name other rows. Give a Series with the whole index of X, "
                    "which is None for the unchecked rows."
                )
            return dict(zip(places, labels, strict=True))
    if strays:
        raise GeldError(
            f"verified has the key {strays[0]!r}, which is no id. The column id of the scores has "
            f"them: a row's position, from 0 to {n_rows - 1}."
        )
    if _could_be_own_ids(keys, samples):
        raise GeldError(
            "the keys of verified could be positions, as in the column id of the scores, or values "
            "of X's own column id, and those name other rows. Give a Series with an answer or None "
            "for each row of X, and with the index of X if it has one."
        )
    return dict(zip(map(int, keys), labels, strict=True))


def _could_be_own_ids(positions: list[Any], samples: Samples) -> bool:
    """Whether the data has a column `id` that holds all of these numbers, but in other rows."""
    columns = samples.cells if samples.table is None else samples.table.frame
    if "id" not in columns:
        return False
    ids, keys = as_text(columns["id"]), [str(int(position)) for position in positions]
    return set(keys) <= set(ids) and ids.iloc[positions].tolist() != keys


def _is_position(key: object, n_rows: int) -> bool:
    return isinstance(key, Integral) and not isinstance(key, bool) and 0 <= int(key) < n_rows


def decisions(
    verified: Any, index: "pd.Index[Any] | None", y: Any, target: Target, samples: Samples
) -> dict[int, str | None]:
    """The true label of each checked row as text, by its position. `index` is that of the data."""
    if verified is None:
        return {}
    answers = _by_position(verified, index, samples)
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
