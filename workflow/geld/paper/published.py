"""The values of the paper's tables. They stay text, so that they cannot enter a computation."""

import csv
from collections.abc import Mapping
from pathlib import Path

PUBLISHED_FILE = Path(__file__).with_name("published.csv")

Cell = tuple[str, str, str]
"""The titles of a data set, a setting and a method."""


class Published:
    """One table of the paper, under the titles of a config."""

    def __init__(self, table: str | None, stands_for: Mapping[str, str]) -> None:
        lines = PUBLISHED_FILE.read_text(encoding="utf-8").splitlines()
        rows = csv.DictReader(line for line in lines if not line.startswith("#"))
        self._values: dict[Cell, str] = {
            (row["dataset"], row["setting"], row["method"]): row["value"]
            for row in rows
            if row["table"] == table
        }
        self._stands_for = stands_for

    def __bool__(self) -> bool:
        return bool(self._values)

    def value(self, cell: Cell) -> str:
        """The published value of a cell, or an empty text if the paper has none."""
        dataset, setting, method = (self._stands_for.get(title, title) for title in cell)
        return self._values.get((dataset, setting, method), "")

    def other_methods(self, titles: list[str]) -> list[str]:
        """The methods in the paper's table that none of these titles stands for."""
        measured = {self._stands_for.get(title, title) for title in titles}
        methods = dict.fromkeys(method for _, _, method in self._values)
        return [method for method in methods if method not in measured]
