"""From lists, delimited text or columns of 0 and 1 to a list of tags for each row."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Integers
from geld.base.errors import GeldError
from geld.base.files import natural
from geld.base.text import as_text, cell_text, normalise_all
from geld.base.values import MISSING, SPREADSHEET_ERRORS, whole_number
from geld.core.targets.classification.cells import LISTS

YES = ("1", "true", "yes", "x", "y", "t", "wahr", "vrai")
NO = ("0", "false", "no", "n", "f", "falsch", "faux")
_SEPARATORS = (r"\|", ";", ",", r"[\r\n]+", r"[|;,\r\n]", r"\s+")
BRACKETED = re.compile(r"\s*(?:\[(.*)\]|\{(.*)\}|\((.*)\))\s*", re.DOTALL)
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")

Read = tuple["pd.Series[Any]", list[str]]


def read_tags(columns: pd.DataFrame, missing: Sequence[str], names: dict[str, str] | None) -> Read:
    """A list for each row, or None for no label, and warnings."""
    if columns.shape[1] > 1:
        return _from_marks(columns, missing), []
    codes, lists, warnings = written_lists(columns.iloc[:, 0], missing)
    if are_marks(lists):
        width = max(len(each or ()) for each in lists)
        marks = pd.DataFrame([each or [None] * width for each in lists])
        lists = _from_marks(marks, ()).tolist()
    if len({type(tag) for each in lists for tag in each or ()}) > 1 or names:
        lists = [each and [(names or {}).get(t, t) for t in map(cell_text, each)] for each in lists]
    return _spread([each and in_order(each) for each in lists], codes), warnings


def has_lists(cells: "pd.Series[Any]") -> bool:
    return cells.dtype == object and any(isinstance(cell, LISTS) for cell in cells)


def written_lists(
    cells: "pd.Series[Any]", missing: Sequence[str]
) -> tuple[Any, list[list[Any] | None], list[str]]:
    """Each cell's place among the different ones, what those list in their order, and warnings."""
    if has_lists(cells):
        return *_distinct_lists(cells), []
    codes, texts = pd.factorize(as_text(cells))
    return codes, *_from_texts(texts.tolist(), np.bincount(codes).tolist(), missing)


def marks_in(column: "pd.Series[Any]", missing: Sequence[str]) -> Integers:
    """1 for yes, 0 for no, and -1 for a gap."""
    gaps = [*MISSING, *normalise_all(pd.Series(missing, dtype=str))]
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    texts = normalise_all(as_text(pd.Series(cells))).map(whole_number)
    if len(others := texts[~texts.isin([*YES, *NO, *gaps])]):
        raise GeldError(
            f"the column {column.name!r} has {others.iloc[0][:60]!r}, and a column for each tag "
            "takes 0 and 1. For several people's votes, give --task votes."
        )
    marks: Integers = np.select([texts.isin(YES), texts.isin(NO)], [1, 0], -1).astype(np.int8)
    return marks[codes]


def are_marks(lists: list[list[Any] | None]) -> bool:
    """Whether these are rows of a table of 0 and 1, and not lists of the tags 0 and 1."""
    rows = [each for each in lists if each is not None]
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 2 or all(row == [0, 1] for row in rows):
        return False
    return {whole_number(cell_text(mark).lower()) for mark in chain(*rows)} <= {*YES[:2], *NO[:2]}


def in_order(tags: Iterable[Any]) -> list[Any]:
    return sorted(set(tags), key=lambda tag: (natural(cell_text(tag)), cell_text(tag)))


def tags_in(cells: "pd.Series[Any]") -> dict[str, Any]:
    """Each tag as these lists have it, by its text."""
    tags = set(chain.from_iterable(cells))
    return {cell_text(tag): tag.item() if isinstance(tag, np.generic) else tag for tag in tags}


def split_tags(text: str, separator: str) -> list[str]:
    """`separator` is a pattern. A list as Python, JSON or NumPy writes it needs none."""
    if found := BRACKETED.fullmatch(text):
        text = "".join(filter(None, found.groups()))
        if text.strip().startswith(("'", '"')):
            return list(filter(None, map(_unquoted, QUOTED.findall(text))))
        separator = "," if "," in text or re.search("[^\\d\\s.]", text) else r"\s+"
    return [tag for each in re.split(separator, text) if (tag := each.strip())]


def separator_of(texts: Sequence[str]) -> str:
    """Of those that occur, that which leaves the fewest tags: a wrong one leaves some joined."""
    sample, whole = texts[:: max(len(texts) // 5000, 1)], "\0".join(texts)
    *signs, spaces = ([each] * bool(re.search(each, whole)) for each in _SEPARATORS)
    return min(
        [*(list(chain(*signs)) or _SEPARATORS[:1]), *spaces],
        key=lambda each: len({tag for text in sample for tag in split_tags(text, each)}),
    )


def _unquoted(quoted: str) -> str:
    with suppress(SyntaxError, ValueError):
        return str(ast.literal_eval(quoted)).strip()
    return quoted[1:-1].strip()


def _distinct_lists(cells: "pd.Series[Any]") -> tuple[Any, list[list[Any] | None]]:
    def key(cell: Any) -> tuple[Any, ...] | None:
        if isinstance(cell, LISTS):
            return tuple(cell.tolist() if isinstance(cell, np.ndarray) else cell)
        return None if pd.isna(cell) else (cell,)

    def tags(cell: tuple[Any, ...]) -> list[Any]:
        plain = (tag.item() if isinstance(tag, np.generic) else tag for tag in cell)
        bare = (tag.strip() if isinstance(tag, str) else tag for tag in plain)
        return [tag for tag in bare if tag != "" and not pd.isna(tag)]

    places: dict[tuple[Any, ...] | None, int] = {}
    try:
        codes = np.array([places.setdefault(key(cell), len(places)) for cell in cells])
    except TypeError:
        raise GeldError("a row's tags hold lists or records. Give a flat list of names.") from None
    return codes, [None if cell is None else tags(cell) for cell in places]


def _from_texts(
    texts: list[str], counts: list[int], missing: Sequence[str]
) -> tuple[list[list[Any] | None], list[str]]:
    absent = {each.strip() for each in missing} | SPREADSHEET_ERRORS
    separator, warnings = separator_of(texts), []
    if separator == _SEPARATORS[-1]:
        warnings.append("The tags were split at spaces. If a tag has a space, join them with |.")
    blank = sum(n for text, n in zip(texts, counts, strict=True) if not text.strip())
    if blank and "" not in absent:
        warnings.append(
            f"{blank:,} labels are empty, and count as rows that have none of the tags. If nobody "
            "has labelled them, give --missing-label '' (in Python, lists and None)."
        )
    return [None if t.strip() in absent else split_tags(t, separator) for t in texts], warnings


def _from_marks(columns: pd.DataFrame, missing: Sequence[str]) -> "pd.Series[Any]":
    """A gap means no, unless the table says no in another way. Its row then has no label."""
    marks = np.column_stack([marks_in(column, missing) for _, column in columns.items()])
    says_no = bool((marks == 0).any())
    rows, codes = np.unique(marks.view(f"V{marks.shape[1]}").ravel(), return_inverse=True)
    tags = columns.columns
    tags = tags if tags.dtype.kind in "iu" else tags.astype(str).str.strip()
    lists = [
        None if says_no and row.min() < 0 else in_order(tags[row == 1].tolist())
        for row in rows.view(np.int8).reshape(len(rows), -1)
    ]
    return _spread(lists, codes)


def _spread(lists: list[list[Any] | None], codes: Any) -> "pd.Series[Any]":
    return pd.Series([lists[code] and lists[code][:] for code in codes.tolist()], dtype=object)
