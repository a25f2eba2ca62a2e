"""Plants each kind of column, and each kind of copy, in nine real data sets."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.hidden_errors import columns, copies
from benchmarks.hidden_errors.trials import Trial
from benchmarks.measures import f1
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.sets import DataSet, load, load_numbers, load_tags

import geld
from geld.base.arrays import Mask
from geld.base.seeds import Seeds

_MOST_ROWS, _MOST_CLASSES = 1500, 20
_LOSS = 5
"""A trial is listed if the planted thing costs more points of F1 than this."""


def measure(bench: Bench) -> Rows:
    for name, whole in _sets(bench.data):
        if bench.quick and name not in ("yoruba-news", "diabetes, numbers"):
            continue
        base = _sampled(whole, 150 if bench.quick else _MOST_ROWS)
        for kind, plant in (columns.KINDS | copies.KINDS).items():
            if trial := plant(base, Seeds(0).generator(f"{kind} in {name}")):
                yield {"Planted": kind, "Set": name, **_outcome(trial)}


def _sets(folder: Path) -> Iterator[tuple[str, DataSet]]:
    for name in ("air-quality", "mammographic", "wine", "banking77", "yoruba-news", "cifar10"):
        yield name, load(folder, name)
    air = load_numbers(folder, "air-quality")
    yield "air-quality, numbers", replace(air, features=air.features.select_dtypes("number"))
    yield "diabetes, numbers", load_numbers(folder, "diabetes")
    yield "scene, tags", load_tags(folder, "scene")


def _sampled(whole: DataSet, count: int) -> DataSet:
    """Some rows with their true labels, in random order. A table's columns lose their names."""
    is_classes = whole.task == "classification"
    usable = np.flatnonzero(whole.true < _MOST_CLASSES) if is_classes else len(whole)
    data = whole.cleaned().as_matrix().take(Seeds(0).generator("rows").permutation(usable)[:count])
    if data.kind != "table":
        return data
    return replace(data, features=pd.DataFrame(data.features).add_prefix("x"))


def _outcome(trial: Trial) -> dict[str, Any]:
    hidden = _score(trial.hidden)
    is_same = trial.plain is trial.hidden or not trial.plain.wrong.any()
    plain = hidden if is_same else _score(trial.plain, trial.groups)
    found = {
        "F1 without": f1(trial.plain.wrong, plain["flagged"]),
        "F1 with": f1(trial.hidden.wrong, hidden["flagged"]),
    }
    if trial.planted_slice is None:
        return found | {"False slices": int(bool(hidden.attrs["slices"]))}
    return found | {"Slice named first": int(_names_first(hidden, trial.planted_slice))}


def _score(data: DataSet, groups: Any = None) -> pd.DataFrame:
    labels = data.labels.astype(int) if data.task == "multilabel" else data.labels
    backbone = "none" if data.kind == "text" else None
    return geld.score(
        data.features, labels, task=data.task, groups=groups, backbone=backbone, repeats=1, folds=3
    )


def _names_first(scores: pd.DataFrame, planted: Mask) -> bool:
    """Whether the first slice and the planted one have at least half of their rows in common."""
    first = (scores["slice"] == 1).fillna(False).to_numpy(bool)
    return bool(2 * (first & planted).sum() >= (first | planted).sum())


def tables(rows: pd.DataFrame) -> Tables:
    kinds, f1s = rows.groupby("Planted", sort=False), ["F1 without", "F1 with"]
    counts = kinds[["Slice named first", "False slices"]].sum(min_count=1).astype("Int64")
    summary = pd.concat([kinds.size().rename("Trials"), kinds[f1s].mean(), counts], axis=1)
    losses = rows[rows["F1 without"] - rows["F1 with"] > _LOSS].sort_values(
        "Planted", kind="stable"
    )
    return {
        "hidden-columns": summary.loc[summary.index.isin(list(columns.KINDS))],
        "hidden-copies": summary.loc[list(copies.KINDS)].drop(columns="Slice named first"),
        "hidden-losses": losses[["Planted", "Set", *f1s]],
    }
