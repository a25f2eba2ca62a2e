"""From the cells of a label column to numbers, and a gap for no label."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from geld.base.arrays import Floats
from geld.base.errors import GeldError
from geld.base.text import as_text, cell_text, normalise, normalise_all
from geld.base.values import MISSING, parse_numbers

_LARGEST = 1e100
"""The largest label. Its square, and sums of many such squares, stay finite."""
_PLAIN = re.compile(r"-?[0-9]{1,20}(\.[0-9]+|,[0-9]{1,2}|,[0-9]{4,})?(e-[0-9]+|e\+[0-7][0-9])?")


def read_number_labels(
    columns: pd.DataFrame, missing: Sequence[str]
) -> tuple["pd.Series[Any]", list[str]]:
    """Returns the labels as numbers, with a gap for no label, and warnings."""
    if columns.shape[1] > 1:
        raise GeldError(
            f"the labels have {columns.shape[1]} columns, and a regression takes one. Score one "
            "at a time, or for tags give --task multilabel."
        )
    cells, warnings = columns.iloc[:, 0], list[str]()
    absent = [normalise(each) for each in missing]
    if cells.dtype.kind not in "iuf":
        cells, warnings = _parsed(as_text(cells), absent)
    values = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    gaps = ~(np.abs(values) < _LARGEST)
    gaps |= np.isin(values, parse_numbers(pd.Series(absent, dtype=str), "").with_point)
    return cells.mask(gaps) if gaps.any() else cells, warnings


def _parsed(texts: "pd.Series[str]", absent: list[str]) -> tuple["pd.Series[Any]", list[str]]:
    normal = normalise_all(texts)
    present = ~normal.isin([*MISSING, *absent])
    numbers, written = parse_numbers(normal[present]), texts[present]
    values = numbers.with_comma if numbers.comma_votes > 0 else numbers.with_point
    others, warnings = written[np.isnan(values)], []
    if len(others) > max(0.05 * len(written), len(written) >= 8):
        raise GeldError(
            f"{len(others):,} labels are not numbers, such as {others.iloc[0][:60]!r}. For classes "
            "leave --task out, and for tags give --task multilabel."
        )
    if len(others):
        warnings.append(
            f"{len(others):,} labels are not numbers, such as {others.iloc[0][:60]!r}. Their rows "
            "count as having no label."
        )
    unclear = np.flatnonzero(np.abs(numbers.with_point - numbers.with_comma) > 0)
    if len(unclear) and not numbers.comma_votes and "," in written.iloc[unclear[0]]:
        warnings.append(
            f"The label {written.iloc[unclear[0]]!r} was read as {values[unclear[0]]:g}. If that "
            "is wrong, write the labels with a decimal point and no thousands separator."
        )
    return pd.Series(values, written.index).reindex(texts.index), warnings


def as_doubles(cells: "pd.Series[Any]", whose: str = "given") -> Floats:
    """Converts to doubles. Single precision goes by its text, so that 0.1 stays 0.1."""
    if cells.dtype.kind in "iu" or cells.dtype == "float64":
        return cells.to_numpy(dtype=np.float64)
    try:
        values = np.array(as_text(cells).tolist(), dtype=np.float64)
    except ValueError as error:
        raise GeldError(f"a {whose} label is not a number: {error}.") from None
    if not (np.abs(values) < _LARGEST).all():
        raise GeldError(f"a {whose} label is not a finite number.")
    return values


def typed_number(text: str) -> str:
    """Reads a typed number with a decimal point or comma. An ambiguous comma is refused."""
    if _PLAIN.fullmatch(text):  # The parser takes milliseconds to start.
        return cell_text(float(text.replace(",", ".")))
    numbers = parse_numbers(pd.Series([normalise(text)], dtype=str))
    point, comma = float(numbers.with_point[0]), float(numbers.with_comma[0])
    if "," in text and abs(point - comma) > 0:
        raise GeldError(f"{text!r} could be {point:g} or {comma:g}. Write it without a comma.")
    value = comma if np.isnan(point) else point
    if not abs(value) < _LARGEST:
        raise GeldError(f"{text[:60]!r} is not a number.")
    return cell_text(value)
