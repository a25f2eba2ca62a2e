"""Corrected tags, written as the file writes its own: as lists, as text or as marks."""

import json
import re
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, cell_text
from geld.core.targets.base import Cells, Written
from geld.core.targets.classification.edits import like, plain
from geld.core.targets.multilabel.cells import (
    BRACKETED,
    QUOTED,
    are_marks,
    has_lists,
    marks_in,
    read_tags,
    separator_of,
    split_tags,
    written_lists,
)

Wanted = Mapping[int, list[str]]


def tag_edits(written: Written, corrections: Mapping[int, str]) -> Cells:
    wanted = {row: split_tags(text, ";") for row, text in corrections.items()}
    if written.columns.shape[1] > 1:
        return _marked(written.columns, wanted, list(written.missing))
    ((name, column),) = written.columns.items()
    codes, lists, _ = written_lists(column, written.missing)
    if not written.names and are_marks(lists):
        new = _marked_lists(lists, wanted)
    else:
        new = _listed(
            lists, {row: lists[codes[row]] or [] for row in wanted}, wanted, written.names
        )
    if has_lists(column):
        return {name: new}
    join = _joiner(as_text(column).unique().tolist(), lists, blank="" not in written.missing)
    return {name: {row: join(list(map(cell_text, tags))) for row, tags in new.items()}}


def _listed(
    lists: list[list[Any] | None],
    old: Mapping[int, list[Any]],
    wanted: Wanted,
    names: dict[str, str] | None,
) -> dict[int, list[Any]]:
    """The corrected list of each row. Tags that it already had keep their order."""
    cells = {cell_text(tag): tag for each in lists for tag in each or ()}
    example, codes = next(iter(cells.values()), None), {n: c for c, n in (names or {}).items()}
    found = {}
    for row, named in wanted.items():
        tags = [codes.get(name, name) for name in named]
        ordered = dict.fromkeys([*(t for t in map(cell_text, old[row]) if t in tags), *tags])
        found[row] = [cells[tag] if tag in cells else like(example, tag) for tag in ordered]
    return found


def _marked_lists(lists: list[list[Any] | None], wanted: Wanted) -> dict[int, list[Any]]:
    rows = [each for each in lists if each]
    places = list(map(str, range(len(rows[0]))))
    if unknown := set(chain(*wanted.values())) - set(places):
        raise GeldError(f"the rows of 0 and 1 have no place for the tag {min(unknown)!r}.")
    cells = pd.Series(list(chain(*rows)), dtype=object)
    signs = _signs(cells, marks_in(cells, ()))
    return {row: [signs[place in tags] for place in places] for row, tags in wanted.items()}


def _marked(columns: pd.DataFrame, wanted: Wanted, missing: list[str]) -> Cells:
    """The edits to a table with a column of marks for each tag. A new tag gets a new column."""
    marks = {name: marks_in(column, missing) for name, column in columns.items()}
    signs = {name: _signs(columns[name], each) for name, each in marks.items()}
    usual = {mark: cell for own in signs.values() for mark, cell in own.items()}
    absent = 0 if 0 in usual else -1
    # In a row that has a label, a blank says no already.
    unlabelled = read_tags(columns, missing, None)[0].isna().to_numpy()
    cells: Cells = {}
    for name, own in signs.items():
        kind: Any = type(own.get(1, own.get(0)))
        signed = usual | ({0: kind(0), 1: kind(1)} if kind in (bool, int, float) else {}) | own
        news = {row: 1 if str(name).strip() in tags else absent for row, tags in wanted.items()}
        cells[name] = {
            row: signed.get(mark)
            for row, mark in news.items()
            if mark != marks[name][row] and (mark == 1 or marks[name][row] == 1 or unlabelled[row])
        }
    for tag in sorted(
        set(chain(*wanted.values())) - {str(name).strip() for name in columns.columns}
    ):
        cells[tag] = dict.fromkeys(range(len(columns)), usual.get(absent))
        cells[tag] |= {row: usual.get(1, 1) for row, tags in wanted.items() if tag in tags}
    return cells


def _signs(cells: "pd.Series[Any]", marks: Any) -> dict[int, Any]:
    """How these cells write the marks that they have: 1, 0, and -1 for a gap."""
    found, first = np.unique(marks, return_index=True)
    written = (None if pd.isna(cell) else plain(cell) for cell in cells.iloc[first])
    return dict(zip(found.tolist(), written, strict=True))


def _joiner(
    texts: list[str], lists: list[list[Any] | None], *, blank: bool
) -> Callable[[list[str]], str]:
    """A function that joins tags in the style of the file's longest list.

    `blank` says whether an empty cell stands for a row without tags.
    """
    cells = [(tags, text) for tags, text in zip(lists, texts, strict=True) if tags is not None]
    example = max(cells, key=lambda cell: len(cell[0]), default=([], ""))[1].strip()
    separator, ends, quote = separator_of(texts), ("", ""), ""
    between = rf"\s*(?:{separator})\s*"
    if BRACKETED.fullmatch(example):
        ends, example = (example[0], example[-1]), example[1:-1].strip()
        between = r"\s*,\s*" if "," in QUOTED.sub("", example) else r"(?<=[\d.'\"]) +(?=[\d'\"])"
        if example.startswith(("'", '"')):
            quote, example = example[0], QUOTED.sub("''", example)
    found = re.search(between, example)
    glue = found[0] if found else ", " if ends[0] else "|"
    none = next(
        (text for tags, text in cells if not tags), "".join(ends) or ("" if blank else "[]")
    )
    spell = {"": str, "'": repr, '"': lambda tag: json.dumps(tag, ensure_ascii=False)}[quote]

    def join(tags: list[str]) -> str:
        text = ends[0] + glue.join(map(spell, tags)) + ends[1] if tags else none
        if (read := split_tags(text, separator)) != tags:
            odd = next((tag for tag in tags if tag not in read), tags[0])
            raise GeldError(
                f"the tag {odd!r} cannot be told apart in the input's lists, which are joined by "
                f"{glue!r}. Give it another name."
            )
        return text

    return join
