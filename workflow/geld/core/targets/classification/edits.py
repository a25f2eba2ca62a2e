"""Corrected classes, written as the file writes its own."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import as_text
from geld.base.values import whole_number
from geld.core.targets.base import Cells, Written


def class_edits(written: Written, corrections: Mapping[int, str]) -> Cells:
    if written.columns.shape[1] > 1:
        return _one_hot(written, corrections)
    ((name, column),) = written.columns.items()
    return {name: spelt_as(column, as_text(written.labels), corrections, written.names)}


def plain(cell: Any) -> Any:
    """The cell as a plain Python value, if it is one of NumPy's."""
    return cell.tolist() if isinstance(cell, np.generic | np.ndarray) else cell


def first_cell(column: "pd.Series[Any]") -> Any:
    """The first cell that is filled in, or None."""
    return plain(next(iter(column.dropna().head(1)), None))


def like(example: Any, name: str) -> Any:
    """Gives a class that no cell has yet the type of `example`, such as a number, if it can."""
    if type(example) in (int, float) and re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name):
        return type(example)(name)
    if type(example) is bool and name in ("True", "False"):
        return name == "True"
    return [like(next(iter(example), None), name)] if isinstance(example, list) else name


def spelt_as(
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
