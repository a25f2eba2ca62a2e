"""Checks of numbers, tags and votes, and the labelling of rows that have no label."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.checks.contenders import STEP, first_by
from benchmarks.measures import means_by
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.sets import DataSet, load, load_numbers, load_tags, load_votes

import geld
from geld.base.arrays import Array

_ROUNDS = 3
_FEW_MODELS: dict[str, Any] = {"repeats": 1, "folds": 5}


def measure(bench: Bench) -> Rows:
    rows = slice(400 if bench.quick else None)
    for title, data in _cases(bench.data):
        yield {"Labels": title, **_removed(data.take(rows), 1 if bench.quick else _ROUNDS)}
    images = load(bench.data, "cifar10").take(slice(3000)).take(rows)
    for seed in range(1 if bench.quick else 3):
        yield from _unlabelled(images, seed)


def _cases(folder: Path) -> Iterator[tuple[str, DataSet]]:
    air = load_numbers(folder, "air-quality")
    yield "Air quality, real errors", air.with_labels(np.where(air.wrong, air.labels, air.true))
    last = air.features.iloc[:, -1]
    slipped = np.where(last > last.quantile(0.85), 10 * air.true, air.true)
    yield "Air quality, made ten times too large in a region", air.with_labels(slipped)

    scene = load_tags(folder, "scene")
    first, swapped = scene.features.iloc[:, 0], scene.true.copy()
    swapped[first > first.median(), :2] = scene.true[first > first.median(), 1::-1]
    yield "Scene, two tags swapped in a region", scene.with_labels(swapped)

    pictures, votes = load_votes(folder, "labelme")
    yield "LabelMe, real votes", replace(pictures, labels=votes, task="votes")


def _removed(data: DataSet, rounds: int) -> dict[str, float]:
    """The percentage of the error that the checks remove, by their answers alone and in all."""
    options: dict[str, Any] = {"task": data.task, "verified": {}, **_FEW_MODELS}
    scores = geld.score(data.features, data.labels, **options)
    for _ in range(rounds):
        asked = first_by(scores["check_order"], STEP)
        options["verified"] |= {row: data.true[row] for row in asked}
        scores = geld.score(data.features, data.labels, **options)
    before, after = (_errors(scores[column], data.true) for column in ("label", "best_label"))
    return {
        "By the answers alone": 100 * before[list(options["verified"])].sum() / before.sum(),
        "By `best_label`": 100 - 100 * after.sum() / before.sum(),
    }


def _unlabelled(data: DataSet, seed: int) -> Rows:
    """The accuracy of `best_label` on all rows, from 100 labels and 200 more in either order."""
    order, true = np.random.default_rng(seed).permutation(len(data)), data.true
    given = pd.Series(true, dtype="Int64").where(np.isin(np.arange(len(true)), order[:STEP]))

    def scored(rows: Any) -> pd.DataFrame:
        answers = {row: true[row] for row in rows}
        return geld.score(data.features, given, verified=answers, **_FEW_MODELS)

    asked: list[int] = []
    first = guided = scored(asked)
    for _ in range(4):
        asked.extend(first_by(guided["check_order"].where(given.isna()), STEP // 2))
        guided = scored(asked)
    tried = {
        "100 random rows": first,
        "200 more, at random": scored(order[STEP : 3 * STEP]),
        "200 more, by `check_order`": guided,
    }
    for title, scores in tried.items():
        yield {"Labelled": title, "Accuracy": 100 * np.mean(scores["best_label"] == true)}


def _errors(labels: "pd.Series[Any]", true: Array) -> Array:
    """For numbers the distance from the truth, and otherwise whether the label differs from it."""
    if true.dtype.kind == "f":
        return np.asarray(np.abs(labels.to_numpy(float) - true))
    if true.ndim == 1:
        return np.asarray(labels.to_numpy() != true)
    wanted = (np.flatnonzero(row).tolist() for row in true)
    return np.array([sorted(map(int, a)) != b for a, b in zip(labels, wanted, strict=True)])


def tables(rows: pd.DataFrame) -> Tables:
    return {
        "checks-tasks": means_by(rows, "Labels"),
        "checks-unlabelled": means_by(rows, "Labelled"),
    }
