"""The feature columns of the input and of its trusted set, as one table."""

from collections.abc import Collection, Iterable

import pandas as pd

from geld.base.errors import GeldError
from geld.base.text import listing, normalise
from geld.data.samples import Samples


def matching(wanted: Iterable[str], present: Collection[str]) -> dict[str, str | None]:
    """The column that each wanted name stands for, whatever its letter case."""
    names = {normalise(name): name for name in present} | {name: name for name in present}
    return {name: names.get(name, names.get(normalise(name))) for name in wanted}


def stacked_cells(sets: list[Samples]) -> pd.DataFrame:
    """The feature cells of the sets' usable rows, one set below the other.

    Beside images, the result has only the columns that both sets have.
    """
    own, *others = (each.cells[each.usable] for each in sets)
    if not others:
        return own
    (trusted,) = others
    matches = matching(own.columns, trusted.columns)
    if sets[0].kind == "table":
        if all(map(str.isdecimal, own.columns)) and trusted.shape[1] > own.shape[1]:
            raise GeldError(f"the trusted set has {trusted.shape[1]} features, not {own.shape[1]}.")
        if lacking := [name for name, match in matches.items() if match is None]:
            raise GeldError(f"the trusted set lacks the input's columns {listing(lacking)}.")
    return pd.DataFrame(
        {
            name: pd.concat([own[name], trusted[match]], ignore_index=True)
            for name, match in matches.items()
            if match is not None
        }
    )
