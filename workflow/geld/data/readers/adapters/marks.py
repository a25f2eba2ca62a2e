"""Exports that have a column of yes and no for each class."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geld.base.text import cell_text
from geld.core.targets.multilabel.cells import marks_in
from geld.data.readers.adapters.nesting import as_list


class Marks:
    """The marks of one question in all lines, and how the file spells yes and no."""

    def __init__(self, frame: pd.DataFrame, columns: Mapping[str, str], prefix: str = "") -> None:
        """`columns` maps each class to its column, and `prefix` starts the name of a new one."""
        self._columns, self._prefix = columns, prefix
        cells = frame[list(columns.values())]
        marks = np.column_stack([marks_in(column, ()) for _, column in cells.items()])
        self._marked = marks == 1
        self._spelling: dict[bool, Any] = {False: 0, True: 1}
        for mark in (False, True):
            for line, at in np.argwhere(marks == mark)[:1].tolist():
                self._spelling[mark] = cells.iloc[:, at].tolist()[line]

    def lists(self) -> list[list[str]]:
        """The classes that are marked in each line."""
        names = np.array(list(self._columns), dtype=object)
        return [names[line].tolist() for line in self._marked]

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        """The cells that change so that just `label` is marked. A new class gets a column."""
        wanted = set(map(cell_text, as_list(label)))
        cells = {self._prefix + name: self._spelling[True] for name in wanted - set(self._columns)}
        for (name, column), marked in zip(self._columns.items(), self._marked[line], strict=True):
            if marked != (name in wanted):
                cells[column] = self._spelling[name in wanted]
        return cells
