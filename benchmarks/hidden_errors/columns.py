"""Columns that hide wrong labels: a bad source, a column derived from the label, and an id."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.hidden_errors.sets import Base
from benchmarks.hidden_errors.trials import Labelled, Plant, Trial, at_random, differs

from geld.base.arrays import Array, Mask

_BACKGROUND_NOISE, _NOISE = 0.02, 0.1
_VISITS = 4


def _systematic(base: Base, rng: np.random.Generator, rows: Mask, *, default: bool) -> Array:
    """In those rows every label is shifted, or else is the same. A few others are wrong too."""
    labels, true = at_random(base, rng, _BACKGROUND_NOISE), base.true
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


def _with_columns(base: Base, labels: Array, columns: Any, planted: Mask | None = None) -> Trial:
    wrong = differs(labels, base.true)
    hidden = base.frame.join(pd.DataFrame(columns))
    return Trial(Labelled(base.frame, labels, wrong), Labelled(hidden, labels, wrong), planted)


def _annotator(base: Base, rng: np.random.Generator) -> Trial:
    who = rng.integers(rng.integers(5, 13), size=len(base.true))
    labels = _systematic(base, rng, who == 0, default=False)
    return _with_columns(base, labels, {"annotator": [f"a{each}" for each in who]}, who == 0)


def _numbered_site(base: Base, rng: np.random.Generator) -> Trial:
    """The column's name gives no hint, and its values are numbers."""
    site = rng.integers(8, size=len(base.true))
    bad = site == rng.integers(8)
    return _with_columns(base, _systematic(base, rng, bad, default=False), {"c7": site}, bad)


def _week(base: Base, rng: np.random.Generator) -> Trial:
    """Two columns record the time, and the rows are not in its order."""
    days = rng.uniform(0, 56, len(base.true))
    created = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D").round("s")
    bad = days // 7 == rng.integers(8)
    columns = {"created": created, "week": (days // 7 + 1).astype(int)}
    return _with_columns(base, _systematic(base, rng, bad, default=True), columns, bad)


def _range_of_numbers(base: Base, rng: np.random.Generator) -> Trial:
    values, start = rng.uniform(0, 100, len(base.true)).round(2), rng.uniform(10, 75)
    bad = (start <= values) & (values < start + 14)
    return _with_columns(base, _systematic(base, rng, bad, default=False), {"v": values}, bad)


def _run_of_rows(base: Base, rng: np.random.Generator) -> Trial:
    """No column hides these errors, so only the naming of the slice is at stake."""
    count = len(base.true)
    start = rng.integers(count - count // 8)
    bad = (start <= np.arange(count)) & (np.arange(count) < start + count // 8)
    labels = _systematic(base, rng, bad, default=False)
    plain = Labelled(base.frame, labels, differs(labels, base.true))
    return Trial(plain, plain, bad)


def _derived(columns_of: Callable[[Array, np.random.Generator], Any], *tasks: str) -> Plant:
    def plant(base: Base, rng: np.random.Generator) -> Trial | None:
        if tasks and base.task not in tasks:
            return None
        labels = at_random(base, rng, _NOISE / 2 if base.task == "regression" else _NOISE)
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


def _rate(base: Base, rng: np.random.Generator) -> Trial | None:
    """The label is a price, and one column is that price for each square metre."""
    if base.task != "regression":
        return None
    area = rng.uniform(40, 200, len(base.true)).round(1)
    priced = Base(base.kind, base.task, base.frame.assign(area=area), base.true * area)
    labels = at_random(priced, rng, _NOISE / 2)
    return _with_columns(priced, labels, {"rate": (labels / area).round(2)})


def _patient(base: Base, rng: np.random.Generator) -> Trial | None:
    """Each patient has several similar rows with one label. The plain run is given the groups."""
    if base.kind != "table":
        return None
    count = min(len(base.true), 400)
    rows = rng.permutation(np.repeat(np.arange(count), _VISITS))
    labels = at_random(base, rng, _NOISE)[rows]
    visits = base.frame.iloc[rows].reset_index(drop=True)
    visits += 0.3 * base.frame.std().to_numpy() * rng.standard_normal(visits.shape)
    wrong, ids = differs(labels, base.true[rows]), [f"P{each:04d}" for each in rows]
    return Trial(
        Labelled(visits, labels, wrong, ids), Labelled(visits.assign(p=ids), labels, wrong)
    )


def _no_slice(rate: float) -> Plant:
    """Columns that say who labelled and when, while nobody is worse than the others."""

    def plant(base: Base, rng: np.random.Generator) -> Trial:
        count = len(base.true)
        columns = {
            "annotator": [f"a{each}" for each in rng.integers(10, size=count)],
            "created": pd.date_range("2024-01-01", periods=count, freq="h"),
        }
        return _with_columns(base, at_random(base, rng, rate), columns)

    return plant


KINDS: dict[str, Plant] = {
    "annotator": _annotator,
    "numbered-site": _numbered_site,
    "week": _week,
    "range-of-numbers": _range_of_numbers,
    "run-of-rows": _run_of_rows,
    "copy": _derived(_copy),
    "copy-with-gaps": _derived(_copy_with_gaps),
    "copy-with-slips": _derived(_copy_with_slips),
    "one-hot": _derived(_one_hot, "classification"),
    "path": _derived(_path, "classification"),
    "rate": _rate,
    "patient-id": _patient,
    "clean": _no_slice(0),
    "even-noise": _no_slice(_NOISE),
}
