"""The encoder contract."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from geld.base.arrays import Floats, Integers
from geld.data.encoders.cells import Cells


@dataclass(frozen=True)
class Encoder:
    """Turns any rows of one column into features, as it did the rows that it was fitted on."""

    read: Callable[["pd.Series[Any]"], Any]
    """Parses a column's cells into values."""
    code: Callable[[Any], Floats]
    """Turns values into features, by what was learnt from the fitted rows."""
    terms: Callable[[Any], Any] | None = None
    """Turns the values of a text into its sparse terms."""

    def transform(self, cells: "pd.Series[Any]") -> tuple[Floats, Any]:
        """The features, and the terms or None."""
        values = self.read(cells)
        return self.code(values), self.terms and self.terms(values)


@dataclass
class Encoded:
    """One column, as fitting leaves it. Without an encoder it is left out."""

    use: str
    """How it is used, in words."""
    encoder: Encoder | None = None
    values: Floats | None = None
    """The features of the rows that were fitted on, which need not be parsed a second time."""
    warnings: list[str] = field(default_factory=list)
    likeness: Floats | None = None
    """What to compare rows by in the search for copies, if not the values."""
    originals: Integers | None = None
    """For a text with near copies, the row that stands for each row and its near copies."""
    prose: bool = False
    terms: Any = None
    """For a text, a sparse row of its words and runs of characters. `values` keep only its gist."""
    detailed: bool = False
    """Whether the column is too detailed for two rows to be equal in it by chance."""
    shifted: bool = False
    """Whether a constant was taken from its numbers, which are too large for single precision."""
    words: Cells | None = None
    """Its cells, if they were found to be neither numbers nor dates."""
