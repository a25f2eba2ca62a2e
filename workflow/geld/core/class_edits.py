"""Corrected classes and votes, written as the file writes its own."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text, is_blank
from geld.base.values import whole_number
from geld.core.class_cells import LISTS, tidy_labels
from geld.core.target import Cells, Written
from geld.core.vote_cells import GAPS


def class_edits(written: Written, corrections: Mapping[int, str]) -> Cells:
    if written.columns.shape[1] > 1:
        return _one_hot(written, corrections)
    ((name, column),) = written.columns.items()
    return {name: _spelt_as(column, as_text(written.labels), corrections, written.names)}


def vote_edits(written: Written, corrections: Mapping[int, str]) -> Cells:
    """Every vote on the row becomes its label. A row without any gets one."""
    columns = written.columns
    if columns.shape[1] == 1 and isinstance(columns.iloc[0, 0], LISTS):
        lists = list(map(list, columns.iloc[:, 0]))
        found = vote_edits(replace(written, columns=pd.DataFrame(lists, dtype=object)), corrections)
        whole = {
            row: [found[at].get(row, plain(vote)) for at, vote in enumerate(lists[row])]
            for row in corrections
        }
        return {columns.columns[0]: whole}
    rows, missing = columns.index.get_level_values(0).to_numpy(), [*written.missing]
    missing += GAPS * (columns.index.nlevels == 1)
    lines = np.flatnonzero(np.isin(rows, list(corrections)))
    votes = {
        name: as_text(tidy_labels(as_text(column), missing, written.names)[0])
        for name, column in columns.items()
    }
    cast = np.column_stack([~is_blank(each.iloc[lines]) for each in votes.values()])
    for row in corrections.keys() - set(rows[lines[cast.any(axis=1)]].tolist()):
        own = np.flatnonzero(rows[lines] == row)
        signed = [at for at in own if columns.index.get_level_values(-1)[lines[at]] != ""]
        if not signed:
            raise GeldError(f"data row {lines[own[0]] + 1} has no annotator to give its label to.")
        cast[signed[0], 0] = True
    cells = {}
    for (name, texts), voted in zip(votes.items(), cast.T, strict=True):
        said = zip(lines[voted].tolist(), texts.iloc[lines[voted]].tolist(), strict=True)
        wanted = {line: new for line, old in said if (new := corrections[rows[line]]) != old}
        cells[name] = _spelt_as(columns[name], texts, wanted, written.names)
    return cells


def plain(cell: Any) -> Any:
    """As one of Python's own values."""
    return cell.tolist() if isinstance(cell, np.generic | np.ndarray) else cell


def first_cell(column: "pd.Series[Any]") -> Any:
    """That is filled in, or None."""
    return plain(next(iter(column.dropna().head(1)), None))


def like(example: Any, name: str) -> Any:
    """A name that no cell has yet is a number among numbers, if it can be."""
    if type(example) in (int, float) and re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name):
        return type(example)(name)
    if type(example) is bool and name in ("True", "False"):
        return name == "True"
    return [like(next(iter(example), None), name)] if isinstance(example, list) else name


def _spelt_as(
    column: "pd.Series[Any]",
    texts: "pd.Series[str]",
    wanted: Mapping[int, str],
    names: dict[str, str] | None,
) -> dict[int, Any]:
    """A class is written as in the first cell that has it. `texts` are the cells' classes."""
    codes, classes = pd.factorize(texts)
    first = dict(zip(classes, np.unique(codes, return_index=True)[1].tolist(), strict=True))
    first = {whole_number(name): row for name, row in first.items()} | first
    numbers, example = {name: int(code) for code, name in (names or {}).items()}, first_cell(column)

    def cell(name: str) -> Any:
        if name in first:
            return plain(column.iloc[first[name]])
        return numbers.get(name, name) if names else like(example, name)

    cells = {name: cell(name) for name in set(wanted.values())}
    return {row: cells[name] for row, name in wanted.items()}


def _one_hot(written: Written, corrections: Mapping[int, str]) -> Cells:
    if unknown := set(corrections.values()) - set(map(str, written.columns.columns)):
        raise GeldError(f"one-hot labels have no column for the class {min(unknown)!r}.")
    return {
        name: {row: label == str(name) for row, label in corrections.items()}
        for name in written.columns.columns
    }
