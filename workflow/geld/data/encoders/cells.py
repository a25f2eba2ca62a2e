"""A column of text, and the readings of it as numbers, dates or words."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats, Mask
from geld.base.errors import GeldError
from geld.base.limits import MOST_CHARACTERS
from geld.base.text import as_text, normalise_all
from geld.base.values import MISSING, Numbers, parse_numbers


def check_lengths(texts: "pd.Series[str]", column: object) -> None:
    """Every text is read whole, so one past the limit is refused and never cut short."""
    lengths = texts.str.len()
    if (lengths > MOST_CHARACTERS).any():
        raise GeldError(
            f"column '{column}' has a text of {lengths.max():,} characters, which begins "
            f"{texts.iloc[lengths.argmax()][:40]!r}, and the limit is {MOST_CHARACTERS:,}. Split "
            "it into several rows, or shorten it."
        )


class Cells:
    """A column as its distinct values, which is all that needs parsing."""

    def __init__(self, cells: "pd.Series[Any]") -> None:
        self.name = cells.name
        check_lengths(texts := as_text(cells), cells.name)
        codes, written = pd.factorize(texts)
        merged, distinct = pd.factorize(normalise_all(pd.Series(written)), sort=True)
        self.codes = merged[codes]
        self.values = pd.Series(distinct, dtype=str)
        self.counts = np.bincount(self.codes)
        self.present = ~self.values.isin(MISSING).to_numpy()

    @cached_property
    def numbers(self) -> Numbers:
        return parse_numbers(self.values[self.present])

    def mostly(self, parsed: Mask) -> bool:
        """Whether the present values that did not parse are few enough to be slips."""
        counts = self.counts[self.present]
        failed = counts[~parsed].sum()
        return bool(parsed.any() and failed <= max(0.05 * counts.sum(), counts.sum() >= 8))

    def slips(self, parsed: Mask, kind: str) -> list[str]:
        if parsed.all():
            return []
        example = self.values[self.present][~parsed].iloc[0]
        count = self.counts[self.present][~parsed].sum()
        return [
            f"Column '{self.name}' holds {kind}, but {count:,} of its cells do not, such as "
            f"{example[:40]!r}. They count as missing."
        ]

    def spread(self, values: Floats) -> Floats:
        """Turns a value for each distinct text that is present into a value for each row."""
        full = np.full((len(self.values), *values.shape[1:]), np.nan)
        full[self.present] = values
        return full[self.codes]
