"""From lists, delimited text or columns of 0 and 1 to a list of tags for each row."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Integers, Mask
from geld.base.errors import GeldError
from geld.base.files import natural
from geld.base.text import as_text, cell_text, is_blank, normalise_all
from geld.base.values import MISSING, SPREADSHEET_ERRORS, whole_number
from geld.core.targets.classification.cells import LISTS

YES = ("1", "true", "yes", "x", "y", "t", "wahr", "vrai")
NO = ("0", "false", "no", "n", "f", "falsch", "faux")
_SIGNS = "|;,\t\uff5c\uff1b\uff0c\u3001\u060c\u061b"
"""The usual separators, then their full-width, ideographic and Arabic forms."""
_SEPARATORS = (*map(re.escape, _SIGNS), r"[\r\n]+", rf"[{_SIGNS}\r\n]")
_SPACES = r"\s+"
_DOUBTFUL_SEPARATORS = (
    r"^#|(?<=\S)#(?=[^\s#])| # ",
    "/",
    r"\+(?=[^+])",
    "&",
    "[\u00b7\u2022\u30fb]",
)
"""These also occur inside names, as in C#, AC/DC, C++ and R&B."""
ALL_SEPARATORS = ("\0", *_SEPARATORS, _SPACES, *_DOUBTFUL_SEPARATORS)
"""The first splits nothing."""
SPLIT_AT_SPACES = "The tags were split at spaces. If a tag has a space, join them with |."
BRACKETED = re.compile(r"\s*(?:\[(.*)\]|\{(.*)\}|\((.*)\))\s*", re.DOTALL)
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_RECORD = re.compile(rf"[\s[]*\{{\s*(?:{QUOTED.pattern})\s*:")

Read = tuple["pd.Series[Any]", list[str]]


def read_tags(columns: pd.DataFrame, missing: Sequence[str], names: dict[str, str] | None) -> Read:
    """The list of each row's tags, or None if it has no label, and warnings.

    `names` are the tags that the file's numbers stand for, if it says so.
    """
    if columns.shape[1] > 1:
        return _from_marks(columns, missing)
    codes, lists, warnings = written_lists(columns.iloc[:, 0], missing)
    if not names and are_marks(lists):
        width = max(len(each or ()) for each in lists)
        marks = pd.DataFrame([each or [None] * width for each in lists])
        lists = _from_marks(marks, ())[0].tolist()
    if len({type(tag) for each in lists for tag in each or ()}) > 1 or names:
        lists = [each and [(names or {}).get(t, t) for t in map(cell_text, each)] for each in lists]
    return _spread([each and in_order(each) for each in lists], codes), warnings


def has_lists(cells: "pd.Series[Any]") -> bool:
    return cells.dtype == object and any(isinstance(cell, LISTS) for cell in cells)


def written_lists(
    cells: "pd.Series[Any]", missing: Sequence[str]
) -> tuple[Any, list[list[Any] | None], list[str]]:
    """Parses each distinct cell once.

    Returns each row's position among the distinct cells, the tags of those as they are written,
    and warnings.
    """
    if has_lists(cells):
        return *_distinct_lists(cells), []
    codes, texts = pd.factorize(as_text(cells))
    return codes, *_from_texts(texts.tolist(), np.bincount(codes).tolist(), missing)


def marks_in(column: "pd.Series[Any]", missing: Sequence[str]) -> Integers:
    """The marks in one tag's column: 1 for yes, 0 for no, and -1 for a gap."""
    gaps = [*MISSING, *map(whole_number, normalise_all(pd.Series(missing, dtype=str)))]
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    texts = normalise_all(as_text(pd.Series(cells))).map(whole_number)
    if len(others := texts[~texts.isin([*YES, *NO, *gaps])]):
        raise GeldError(
            f"the column {column.name!r} has {others.iloc[0][:60]!r}, and a column for each tag "
            "takes 0 and 1. If that means unknown, give it as --missing-label. For several "
            "people's votes, give --task votes."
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
    """Maps the text of each tag in these lists to the tag itself, which may be a number."""
    tags = set(chain.from_iterable(cells))
    return {cell_text(tag): tag.item() if isinstance(tag, np.generic) else tag for tag in tags}


def split_tags(text: str, separator: str) -> list[str]:
    """Splits at the pattern `separator`, unless the text is a list of Python, JSON or NumPy."""
    if found := BRACKETED.fullmatch(text):
        text = "".join(filter(None, found.groups()))
        if text.strip().startswith(("'", '"')):
            return list(filter(None, map(_unquoted, QUOTED.findall(text))))
        separator = "," if "," in text or re.search("[^\\d\\s.]", text) else r"\s+"
    return [tag for each in re.split(separator, text) if (tag := each.strip())]


def separator_of(texts: Sequence[str]) -> str:
    """The pattern that leaves the fewest different tags, since a wrong one leaves some joined.

    A tie goes to the usual separators, and then to not splitting at all. A sign that may belong
    to a name must also occur more often than those.
    """
    sample, whole = texts[:: max(len(texts) // 5000, 1)], "\0".join(texts)

    def count(pattern: str) -> int:
        return len(re.findall(pattern, whole))

    usual = [pattern for pattern in _SEPARATORS if re.search(pattern, whole)] or [_SEPARATORS[0]]
    spaces = [_SPACES] if re.search(_SPACES, whole) else []
    most = max(map(count, usual))
    return min(
        [*usual, *spaces, *(pattern for pattern in _DOUBTFUL_SEPARATORS if count(pattern) > most)],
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
    if record := next(filter(_RECORD.match, texts), None):
        raise GeldError(f"the label {record[:60]!r} is a record. Give a flat list of names.")
    separator, warnings = separator_of(texts), []
    if separator == _SPACES:
        warnings.append(SPLIT_AT_SPACES)
    blank = sum(n for text, n in zip(texts, counts, strict=True) if not text.strip())
    if blank and "" not in absent:
        warnings.append(
            f"{blank:,} labels are empty, and count as rows that have none of the tags. If nobody "
            "has labelled them, give --missing-label ''."
        )
    return [None if t.strip() in absent else split_tags(t, separator) for t in texts], warnings


def _from_marks(columns: pd.DataFrame, missing: Sequence[str]) -> Read:
    """Reads a column for each tag. Where no cell says no, as with crosses, a gap says it."""
    marks = np.column_stack([marks_in(column, missing) for _, column in columns.items()])
    unlabelled, warnings = np.zeros(len(marks), dtype=bool), list[str]()
    if (marks == 0).any() and (marks < 0).any():
        unlabelled, warnings = _unlabelled_rows(columns, marks < 0, missing)
    rows, codes = np.unique(marks.view(f"V{marks.shape[1]}").ravel(), return_inverse=True)
    tags = columns.columns
    tags = tags if tags.dtype.kind in "iu" else tags.astype(str).str.strip()
    lists = [in_order(tags[row == 1].tolist()) for row in rows.view(np.int8).reshape(len(rows), -1)]
    return _spread([*lists, None], np.where(unlabelled, len(lists), codes)), warnings


def _unlabelled_rows(
    columns: pd.DataFrame, gaps: Mask, missing: Sequence[str]
) -> tuple[Mask, list[str]]:
    """The rows whose tags are not all known, in a table that has gaps beside its zeros.

    A blank cell means that the tag is absent, unless the user says otherwise or the whole row is
    blank. A gap that is spelt out, such as NA, means that it is unknown.
    """
    absent, warnings = np.zeros_like(gaps), []
    if "" not in map(str.strip, missing):
        for at, (_, column) in enumerate(columns.items()):
            absent[gaps[:, at], at] = is_blank(as_text(column[gaps[:, at]]))
        absent[gaps.all(axis=1)] = False
    unlabelled = np.asarray((gaps & ~absent).any(axis=1))
    if blanks := int(absent[~unlabelled].sum()):
        warnings.append(
            f"{blanks:,} blank cells in the tags' columns were taken to mean that the tag is "
            "absent. If they mean that it is unknown, give --missing-label '', and their rows are "
            "not scored."
        )
    return unlabelled, warnings


def _spread(lists: list[list[Any] | None], codes: Any) -> "pd.Series[Any]":
    return pd.Series([lists[code] and lists[code][:] for code in codes.tolist()], dtype=object)
