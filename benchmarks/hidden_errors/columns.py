"""Columns that hide wrong labels: a bad source, a column derived from the label, and an id."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.hidden_errors.trials import Plant, Trial, as_frame
from benchmarks.sets import DataSet

from geld.base.arrays import Array, Mask

_BACKGROUND_NOISE, _NOISE = 0.02, 0.1
_VISITS = 4


def _systematic(base: DataSet, rng: np.random.Generator, rows: Mask, *, default: bool) -> Array:
    """In those rows every label is shifted, or else is the same. A few others are wrong too."""
    labels, true = base.with_random_errors(_BACKGROUND_NOISE, rng).labels, base.true
    if base.task == "regression":
        labels[rows] = 5 * true.max() if default else true[rows] * 10
    elif base.task == "multilabel":
        labels[rows] = (
            np.eye(true.shape[1], dtype=bool)[0] if default else np.roll(true[rows], 1, 1)
        )
    else:
        labels[rows] = (
            np.bincount(true).argmin() if default else (true[rows] + 1) % (true.max() + 1)
        )
    return labels


def _with_columns(base: DataSet, labels: Array, columns: Any, planted: Mask | None = None) -> Trial:
    plain = replace(base.with_labels(labels), features=as_frame(base))
    hidden = replace(plain, features=plain.features.join(pd.DataFrame(columns)))
    return Trial(plain, hidden, planted)


def _annotator(base: DataSet, rng: np.random.Generator) -> Trial:
    who = rng.integers(rng.integers(5, 13), size=len(base))
    labels = _systematic(base, rng, who == 0, default=False)
    return _with_columns(base, labels, {"annotator": [f"a{each}" for each in who]}, who == 0)


def _numbered_site(base: DataSet, rng: np.random.Generator) -> Trial:
    """The column's name gives no hint, and its values are numbers."""
    site = rng.integers(8, size=len(base))
    bad = site == rng.integers(8)
    return _with_columns(base, _systematic(base, rng, bad, default=False), {"c7": site}, bad)


def _week(base: DataSet, rng: np.random.Generator) -> Trial:
    """Two columns record the time, and the rows are not in its order."""
    days = rng.uniform(0, 56, len(base))
    created = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D").round("s")
    bad = days // 7 == rng.integers(8)
    columns = {"created": created, "week": (days // 7 + 1).astype(int)}
    return _with_columns(base, _systematic(base, rng, bad, default=True), columns, bad)


def _range_of_numbers(base: DataSet, rng: np.random.Generator) -> Trial:
    values, start = rng.uniform(0, 100, len(base)).round(2), rng.uniform(10, 75)
    bad = (start <= values) & (values < start + 14)
    return _with_columns(base, _systematic(base, rng, bad, default=False), {"v": values}, bad)


def _run_of_rows(base: DataSet, rng: np.random.Generator) -> Trial:
    """No column hides these errors, so only the naming of the slice is at stake."""
    count = len(base)
    start = rng.integers(count - count // 8)
    bad = (start <= np.arange(count)) & (np.arange(count) < start + count // 8)
    labels = _systematic(base, rng, bad, default=False)
    plain = base.with_labels(labels)
    return Trial(plain, plain, bad)


def _derived(columns_of: Callable[[Array, np.random.Generator], Any], *tasks: str) -> Plant:
    def plant(base: DataSet, rng: np.random.Generator) -> Trial | None:
        if tasks and base.task not in tasks:
            return None
        rate = _NOISE / 2 if base.task == "regression" else _NOISE
        labels = base.with_random_errors(rate, rng).labels
        return _with_columns(base, labels, columns_of(labels, rng))

    return plant


def _copy(labels: Array, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(3 * labels + 1).add_prefix("c")


def _copy_with_gaps(labels: Array, rng: np.random.Generator) -> pd.DataFrame:
    copy = _copy(labels, rng)
    return copy[rng.random(len(copy)) > 0.3].reindex(copy.index)


def _copy_with_slips(labels: Array, rng: np.random.Generator) -> pd.DataFrame:
    """In one row of thirty it has another row's label."""
    slipped = rng.random(len(labels)) < 1 / 30
    return _copy(
        labels[np.where(slipped, rng.permutation(len(labels)), np.arange(len(labels)))], rng
    )


def _one_hot(labels: Array, rng: np.random.Generator) -> pd.DataFrame:
    return pd.get_dummies(labels, prefix="is").astype(int)


def _path(labels: Array, rng: np.random.Generator) -> dict[str, list[str]]:
    return {"file": [f"export/class_{each}/{rng.integers(10**8)}.dat" for each in labels]}


def _rate(base: DataSet, rng: np.random.Generator) -> Trial | None:
    """The label is a price, and one column is that price for each square metre."""
    if base.task != "regression":
        return None
    area = rng.uniform(40, 200, len(base)).round(1)
    priced = replace(base, features=base.features.assign(area=area), true=base.true * area)
    labels = priced.with_random_errors(_NOISE / 2, rng).labels
    return _with_columns(priced, labels, {"rate": (labels / area).round(2)})


def _patient(base: DataSet, rng: np.random.Generator) -> Trial | None:
    """Each patient has several similar rows with one label. The plain run is given the groups."""
    if base.kind != "table":
        return None
    count = min(len(base), 400)
    rows = rng.permutation(np.repeat(np.arange(count), _VISITS))
    visits = base.with_random_errors(_NOISE, rng).take(rows)
    changes = 0.3 * base.features.std().to_numpy() * rng.standard_normal(visits.features.shape)
    plain, ids = replace(visits, features=visits.features + changes), [f"P{n:04d}" for n in rows]
    return Trial(plain, replace(plain, features=plain.features.assign(p=ids)), groups=ids)


def _no_slice(rate: float) -> Plant:
    """Columns that say who labelled and when, while nobody is worse than the others."""

    def plant(base: DataSet, rng: np.random.Generator) -> Trial:
        count = len(base)
        columns = {
            "annotator": [f"a{each}" for each in rng.integers(10, size=count)],
            "created": pd.date_range("2024-01-01", periods=count, freq="h"),
        }
        return _with_columns(base, base.with_random_errors(rate, rng).labels, columns)

    return plant


KINDS: dict[str, Plant] = {
    "An annotator who shifts the labels": _annotator,
    "The same, numbered, in a column `c7`": _numbered_site,
    "A week of default labels, in two columns": _week,
    "A range of numbers in a column `v`": _range_of_numbers,
    "A run of rows, with no column": _run_of_rows,
    "A copy of the label": _derived(_copy),
    "A copy with 30% gaps": _derived(_copy_with_gaps),
    "A copy with 3% slips": _derived(_copy_with_slips),
    "One-hot columns of the label": _derived(_one_hot, "classification"),
    "A path with the class in it": _derived(_path, "classification"),
    "A price per square metre": _rate,
    "A patient's id": _patient,
    "A harmless annotator and date, no errors": _no_slice(0),
    "The same, with evenly spread errors": _no_slice(_NOISE),
}
