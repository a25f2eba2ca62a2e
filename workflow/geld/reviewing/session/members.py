"""Which rows have which class, tag or fault. A row may have several, or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Integers, Mask
from geld.base.text import as_text

_TAG_FAULTS = {"missing_tags": "Missing", "extra_tags": "Extra"}


@dataclass(frozen=True)
class Members:
    names: Sequence[str]
    rows: Integers
    """The rows in ascending order, each as often as it has a name."""
    codes: Integers
    n_rows: int

    @classmethod
    def of(cls, cells: "pd.Series[Any]", names: Sequence[str], n_rows: int) -> Self:
        """`cells` are labels, indexed by their rows. Any that is not in `names` is passed over."""
        flat = cells if names else cells.iloc[:0]
        flat = flat.explode() if flat.dtype == object else flat
        places, written = pd.factorize(flat)
        known = pd.Index(names, dtype=str).get_indexer(pd.Index(as_text(pd.Series(written))))
        codes = np.append(known, -1)[places].astype(np.int32)
        return cls(names, flat.index.to_numpy()[codes >= 0], codes[codes >= 0], n_rows)

    def having(self, name: str) -> Mask:
        found = np.zeros(self.n_rows, dtype=bool)
        if name in self.names:
            found[self.rows[self.codes == self.names.index(name)]] = True
        return found

    def counts(self, among: Mask) -> Integers:
        return np.bincount(self.codes[among[self.rows]], minlength=len(self.names))

    def only(self) -> Integers:
        """Each row's code, or -1 if it has none. No row may have several."""
        codes = np.full(self.n_rows, -1, dtype=np.int64)
        codes[self.rows] = self.codes
        return codes

    def of_rows(self, rows: Sequence[int]) -> list[list[str]]:
        starts, ends = (
            np.searchsorted(self.rows, rows, side).tolist() for side in ("left", "right")
        )
        spans = zip(starts, ends, strict=True)
        return [[self.names[code] for code in self.codes[start:end]] for start, end in spans]


def faults(scores: pd.DataFrame, flagged: Mask) -> Members:
    """What is wrong with each flagged label, as far as the scores have columns that say so."""
    parts = [pd.Series(dtype=str)]
    for column in _TAG_FAULTS.keys() & set(scores.columns):
        tags = as_text(scores.loc[flagged, column].explode().dropna())
        parts.append(f"{_TAG_FAULTS[column]} “" + tags + "”")
    if "slip" in scores:
        rows = scores.loc[flagged, ["label", "suggested_label", "slip"]]
        above = (rows["label"] > rows["suggested_label"]).fillna(False)
        side = pd.Series(np.where(above, "too high", "too low"), rows.index, dtype=str)
        parts.append(rows["slip"].where(rows["slip"] != "", side).str.capitalize())
    found = pd.concat(parts).sort_values().sort_index(kind="stable")
    return Members.of(found.set_axis(found.index.astype(int)), sorted(found.unique()), len(scores))
