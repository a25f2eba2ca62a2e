"""From the cells of a label column to one spelling of each class, and a gap for no label."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Mask
from geld.base.errors import GeldError
from geld.base.text import as_text, cell_text, listing
from geld.base.values import SPREADSHEET_ERRORS, whole_number

LISTS = (list, tuple, set, frozenset, np.ndarray)
_WRITTEN_LIST = re.compile(r"[\[{](.*)[\]}]|\((['\"].*)\)", re.DOTALL)
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\s,]+""")


def tidy_labels(
    cells: "pd.Series[Any]", missing: Sequence[str] = (), names: dict[str, str] | None = None
) -> tuple["pd.Series[Any]", list[str]]:
    """The labels, with one spelling of each class and a gap for no label, and warnings.

    `names` are the classes that the file's numbers stand for, if it says so.
    """
    if cells.dtype == object and any(isinstance(cell, LISTS) for cell in cells):
        cells = _from_lists(cells)
    codes, distinct = pd.factorize(as_text(cells))
    written: list[str] = distinct.tolist()
    _refuse_written_lists(written)
    absent = {whole_number(value.strip()) for value in missing} | SPREADSHEET_ERRORS
    meant = ["" if whole_number(text.strip()) in absent else text for text in written]
    warnings: list[str] = []
    if names is not None:
        named = _named(meant, names)
        meant = ["" if name in absent else name for name in named]
    else:
        meant, warnings = _one_spelling(meant)
    changed = np.array([new != old for new, old in zip(meant, written, strict=True)], dtype=bool)
    if not changed.any():
        return cells, warnings
    if cells.dtype.kind in "iuf" and names is None:
        return cells.convert_dtypes().mask(changed[codes]), warnings
    return pd.Series(meant, dtype=str).take(codes).set_axis(cells.index), warnings


def _named(texts: list[str], names: dict[str, str]) -> list[str]:
    """Replaces numbers by their classes. On the Hugging Face hub, -1 is no label."""
    by_code = names | {"-1": "", "": ""}
    for text in texts:
        if text not in by_code and text not in names.values():
            raise GeldError(
                f"the label {text} is none of the {len(names):,} classes that the file names. If "
                f"it means no label, give --missing-label {text}."
            )
    return [by_code.get(text, text) for text in texts]


def _one_spelling(texts: list[str]) -> tuple[list[str], list[str]]:
    """Merges 1.0 with 1. pandas writes the first if a column has a gap, and files get joined."""
    spellings: dict[str, list[str]] = {}
    for text in texts:
        spellings.setdefault(whole_number(text), []).append(text)
    shortest = {
        key: min(each, key=lambda text: (len(text), text)) for key, each in spellings.items()
    }
    merged = [listing(sorted(each)) for key, each in spellings.items() if key and len(each) > 1]
    warnings = []
    if merged:
        warnings.append(f"Spellings of one number count as one class: {'; '.join(merged[:5])}.")
    return [shortest[whole_number(text)] for text in texts], warnings


def _from_lists(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    rows = [list(c) if isinstance(c, LISTS) else [] if pd.isna(c) else [c] for c in cells]
    lengths = set(map(len, rows)) - {0}
    if len(lengths) == 1 and (width := min(lengths)) > 1:
        if all(isinstance(cell, tuple) for cell in cells) and _are_composite(rows):
            return cells
        marks = pd.DataFrame([row or [0] * width for row in rows])
        return from_one_hot(marks).set_axis(cells.index)
    if lengths - {1}:
        longest = max(rows, key=len)
        raise several_labels(list(map(cell_text, longest)))
    return pd.Series([row[0] if row else None for row in rows], cells.index).convert_dtypes()


def _are_composite(rows: list[list[Any]]) -> bool:
    """Whether each position has values of its own, as in (genus, species), which is one class."""
    if len(set(map(len, rows))) > 1:
        return False
    places = [set(map(cell_text, place)) for place in zip(*rows, strict=True)]
    return sum(map(len, places)) == len(set[str]().union(*places))


def from_one_hot(marks: pd.DataFrame) -> "pd.Series[Any]":
    """The heading of each row's one marked column. A row with none has no label."""
    values = marks.to_numpy()
    ones: Mask = marks.isin([1]).to_numpy()
    if not (ones | marks.isin([0]).to_numpy()).all():
        if values.dtype.kind == "f":
            raise GeldError(
                f"the labels have {values.shape[1]} numbers for each row, and are not one-hot. For "
                "shares or probabilities, give each row's largest class, as argmax does. For "
                "several people's votes, give --task votes."
            )
        raise several_labels(list(map(cell_text, values[0])))
    counts = ones.sum(axis=1)
    if counts.max() > 1:
        raise several_labels(list(map(cell_text, marks.columns[ones[counts.argmax()]])))
    labels = pd.Series(marks.columns[ones.argmax(axis=1)])
    return labels if counts.all() else labels.convert_dtypes().mask(counts == 0)


def _refuse_written_lists(texts: list[str]) -> None:
    """Refuses lists of tags that were saved as text.

    Ranges such as [0, 10] and one-hot rows are classes: they are numbers, and of one length.
    """
    found = [_WRITTEN_LIST.fullmatch(text.strip()) for text in texts if text]
    lists = [_ITEM.findall(each[1] or each[2] or "") for each in found if each]
    longest = max(lists, key=len, default=[])
    composite = all(text.startswith("(") for text in texts if text) and _are_composite(lists)
    if 2 * len(lists) > len(found) and len(longest) > 1 and not composite:
        quoted = longest[0][0] in "'\""
        alone = {each[0] for each in lists if len(each) == 1}
        if quoted or any(alone.intersection(each) for each in lists if len(each) > 1):
            raise several_labels([item.strip("'\"") for item in longest])


def several_labels(tags: list[str]) -> GeldError:
    return GeldError(
        f"a row has several labels, such as {listing(tags, 3)}. If they are tags, give --task "
        "multilabel, and if they are several people's votes, --task votes."
    )
