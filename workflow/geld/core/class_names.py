"""The classes among a column's cells, and what is wrong or odd about them."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError, suggest
from geld.base.files import natural
from geld.base.limits import MOST_CLASSES, MOST_PROBABILITIES, check_size
from geld.base.text import as_text, listing, normalise
from geld.base.values import parse_numbers


def find_classes(cells: "pd.Series[Any]") -> tuple[Array, Integers]:
    """The classes as text, in natural order, and each row's position among them."""
    codes, written = pd.factorize(as_text(cells))
    classes = sorted(written.tolist(), key=lambda name: (natural(name), name))
    if len(classes) < 2:
        raise GeldError(f"the rows have only the class {classes[0]!r}. At least two are needed.")
    codes = pd.Index(classes).get_indexer(written)[codes]
    _refuse_continuous(classes, np.bincount(codes))
    check_size(len(classes), MOST_CLASSES, "classes")
    check_size(len(classes) * len(codes), MOST_PROBABILITIES, "rows times classes")
    return np.array(classes), codes


def positions_among(classes: Array, cells: "pd.Series[Any]", whose: str) -> Integers:
    texts = as_text(cells)
    codes = pd.Index(classes).get_indexer(pd.Index(texts))
    if (codes < 0).any():
        unknown = texts.iloc[int(codes.argmin())]
        raise GeldError(
            f"the {whose} label {unknown!r} is not in the input. "
            + suggest(unknown, classes.tolist())
        )
    return codes


def class_warnings(
    classes: Array, labels: Integers, groups: Integers | None, folds: int
) -> list[str]:
    warnings = []
    alike = defaultdict(list)
    for name in classes.tolist():
        alike[normalise(name)].append(name)
    if sets := [listing(names) for names in alike.values() if len(names) > 1]:
        warnings.append(
            "These labels differ only in case, spacing or Unicode form, and count as different "
            f"classes: {'; '.join(sets[:10])}{' and more' * (len(sets) > 10)}."
        )
    if len(values := _numeric(classes.tolist())) > 20 and np.ptp(values) != len(values) - 1:
        warnings.append(
            f"The labels are {len(values):,} different numbers, and each counts as a class. If "
            "they are measurements, cut them into bands."
        )
    units = labels if groups is None else np.unique(groups * len(classes) + labels) % len(classes)
    if small := classes[np.bincount(units, minlength=len(classes)) < folds].tolist():
        what = "rows" if groups is None else "separate rows or groups"
        warnings.append(
            f"These classes have fewer {what} than the {folds} folds, so their scores say little: "
            f"{listing(small)}."
        )
    return warnings


def _numeric(classes: list[str]) -> Floats:
    """The classes' values if there are many and nearly all are numbers, and else none."""
    numbers = parse_numbers(pd.Series(list(map(normalise, classes)), dtype=str))
    values = numbers.with_comma if numbers.comma_votes > 0 else numbers.with_point
    enough = numbers.count > max(0.9 * len(classes), 5)
    return np.unique(values[np.isfinite(values) & enough])


def _refuse_continuous(classes: list[str], counts: Integers) -> None:
    values = _numeric(classes)
    numeric, measured = bool(len(values)), False
    if len(values) > 20 and (values % 1 != 0).any():
        # Codes such as 250.1 are few and far apart. Rounded measurements fill their range.
        dense = 2 * len(values) * min(np.diff(values).min(), 0.5) > np.ptp(values)
        measured = bool(dense or counts.mean() < 20)
    scattered = len(values) > 50 and counts.mean() < 5
    if measured or scattered or len(classes) > max(counts.sum() / 2, 5):
        cause = "a continuous target" if numeric else "ids or free text"
        raise GeldError(
            f"{counts.sum():,} rows have {len(classes):,} different labels, such as "
            f"{listing(classes[:3])}, which looks like {cause}. GELD scores classes: choose "
            "another column, or cut this one into bands."
        )
