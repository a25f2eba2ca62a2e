"""One out-of-sample matrix that a user brings, matched to the input's rows and classes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError
from geld.base.files import reading
from geld.base.text import cell_text, listing, normalise
from geld.base.values import whole_number
from geld.core.measure import SUM_TOLERANCE
from geld.core.targets.base import Target
from geld.data.encoders.cells import Cells
from geld.data.encoders.spellings import NumberReader
from geld.data.manifest import Manifest
from geld.data.readers.tables import read_table
from geld.data.samples import Samples

_ROW_NUMBERS = re.compile(r"|index|unnamed: \d+|__index_level_\d+__")


@dataclass(frozen=True)
class Probabilities:
    columns: pd.DataFrame | Floats
    """A frame with the classes as headings, or an array whose columns are the sorted classes."""

    @classmethod
    def of(cls, values: Any) -> Self:
        """Takes an array or a frame. Headings that only count the columns are no class names."""
        if isinstance(values, pd.DataFrame) and list(values) != list(range(values.shape[1])):
            return cls(values.rename(columns=cell_text).reset_index(drop=True))
        if isinstance(values, np.ndarray) and values.dtype == np.float32:
            return cls(np.asarray(values))
        try:
            return cls(np.asarray(values, dtype=np.float64))
        except (ValueError, TypeError):
            raise GeldError("must be an (N, C) array of numbers.") from None

    @classmethod
    def read(cls, path: Path, encoding: str | None) -> Self:
        if path.suffix.lower() == ".npy":
            with reading(path, "probabilities"):
                return cls(np.load(path, allow_pickle=False).astype(np.float64))
        bare = read_table(path, None, most_rows=50, encoding=encoding).frame
        first = _numbers(bare.head(1))[0]
        if all(map(str.isdecimal, bare.columns)) and (first <= 1).all() and (first % 1).any():
            return cls(_numbers(read_table(path, None, encoding=encoding).frame))
        table = read_table(path, "id", encoding=encoding)
        headings = table.header or list(table.frame.columns)
        return cls(table.frame.set_axis(headings, axis=1))

    def as_predictions(
        self, samples: Samples, manifest: Manifest, target: Target, labels: Array
    ) -> tuple[Target, Array, Floats]:
        """Returns the target, the labels, and the predictions of the scored rows.

        A class that has a column but no row is added to the target.
        """
        if not target.classes:
            raise GeldError(f"--task {target.task} takes no probabilities. Give --predictions.")
        if isinstance(self.columns, pd.DataFrame):
            names, values = _by_heading(self.columns, samples, manifest, target.classes)
        else:
            names, values = _by_position(self.columns, samples, target.classes)
            rows = scored_among(len(values), manifest)
            if len(rows) < len(values):
                values = values[rows]
        others = sorted(set(names) - set(target.classes))
        if others and target.exclusive:
            target, labels = target.widened(others, labels)
        elif others:  # Tags are judged one by one, and these have no example to judge by.
            manifest.warnings.append(
                f"No row has the tags {listing(others)}, so their probabilities are not used."
            )
        if names != target.classes:
            values = values.take(pd.Index(names).get_indexer(pd.Index(target.classes)), axis=1)
        return target, labels, target.from_probabilities(values)


def _numbers(frame: pd.DataFrame) -> Floats:
    """Reads the cells as numbers. A comma in a probability can only be its decimal mark."""

    def of(column: "pd.Series[Any]") -> Floats:
        comma = column.dtype.kind not in "biuf" and Cells(column).values.str.contains(",").any()
        return NumberReader(low=0, median=0.5, high=1, comma=bool(comma))(column)

    return np.hstack([of(frame.iloc[:, at]) for at in range(frame.shape[1])])


def scored_among(count: int, manifest: Manifest) -> Integers:
    """The scored rows' places among `count` values, which are for all rows or just for those."""
    if count not in (len(manifest.rows), manifest.scored.sum()):
        raise GeldError(f"has {count:,} rows, but the input has {len(manifest.rows):,}.")
    return np.flatnonzero(manifest.scored) if count == len(manifest.rows) else np.arange(count)


def _by_position(values: Floats, samples: Samples, classes: list[str]) -> tuple[list[str], Floats]:
    """Names an array's columns as scikit-learn sorts classes: numbers by value, text by letter."""
    if values.ndim == 1 and len(classes) == 2:
        values = np.column_stack([1 - values, values])
    if values.ndim != 2:
        raise GeldError(f"has shape {values.shape}, not (N, C) with a column for each class.")
    width, numbers = values.shape[1], pd.to_numeric(pd.Series(classes, dtype=str), errors="coerce")
    cells = samples.rows["label"][samples.usable]
    first = (cells.explode().dropna() if cells.dtype == object else cells).iloc[0]
    numeric = numbers.notna().all() and (samples.table is not None or not isinstance(first, str))
    if len(samples.class_codes) == width:
        return list(samples.class_codes.values()), values
    if width > len(classes) and set(classes) <= {*(numbered := list(map(str, range(width))))}:
        return numbered, values
    if width == len(samples.label_columns) and set(classes) <= set(samples.label_columns):
        return samples.label_columns, values
    if width != len(classes):
        raise GeldError(
            f"has {width:,} columns, but the labels have {len(classes):,} classes. Give a table "
            "with the classes as headings."
        )
    return [classes[at] for at in np.argsort(numbers)] if numeric else sorted(classes), values


def _by_heading(
    frame: pd.DataFrame, samples: Samples, manifest: Manifest, classes: list[str]
) -> tuple[list[str], Floats]:
    headings = list(map(str, frame.columns))
    keys = {"id", normalise(samples.columns.get("id", "id"))} - set(map(normalise, classes))
    ids = [at for at, name in enumerate(headings) if normalise(name) in keys]
    rows = manifest.locate(frame.iloc[:, ids[0]]) if ids else scored_among(len(frame), manifest)
    places = _places(headings, classes, samples.class_codes)
    values = _numbers(frame.iloc[rows, list(places.values())])
    # Further columns are classes too if the rows need them to sum to one.
    rest = [
        at
        for at, name in enumerate(headings)
        if at not in (*ids, *places.values()) and not _ROW_NUMBERS.fullmatch(normalise(name))
    ]
    if rest and (values.sum(axis=1) < 1 - SUM_TOLERANCE).any():
        more = _numbers(frame.iloc[rows, rest])
        kept = np.flatnonzero(((more >= 0) & (more <= 1)).all(axis=0))
        if (np.abs(values.sum(axis=1) + more[:, kept].sum(axis=1) - 1) <= SUM_TOLERANCE).all():
            prefix = headings[places[classes[0]]].removesuffix(classes[0])
            names = [headings[rest[at]].removeprefix(prefix) for at in kept]
            return [*places, *names], np.hstack([values, more[:, kept]])
    return list(places), values


def _places(headings: list[str], classes: list[str], codes: dict[str, str]) -> dict[str, int]:
    """Each class's column. Headings may share a start such as `p_`, or differ in letter case."""
    starts = {each.removesuffix(classes[0]) for each in headings if each.endswith(classes[0])}
    starts |= set(re.findall(r"^[^\W_]+[ _.:]", "\n".join(headings), re.MULTILINE))
    best: dict[str, int] = {}
    for start in ["", *sorted(starts)]:
        for form in (str, lambda text: whole_number(normalise(text))):
            bare = {form(h.removeprefix(start)): at for at, h in reversed([*enumerate(headings)])}
            bare = {form(name): bare[code] for code, name in codes.items() if code in bare} | bare
            found = {name: bare[form(name)] for name in classes if form(name) in bare}
            best = max(best, found, key=lambda each: len(set(each.values())))
    if lacking := [name for name in classes if name not in best]:
        raise GeldError(
            f"has no column for the classes {listing(lacking)}. It has {listing(headings)}."
        )
    if len(set(best.values())) < len(best):
        raise GeldError("has one column for classes that differ only in case or spacing.")
    return best
