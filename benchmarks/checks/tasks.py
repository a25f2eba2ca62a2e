"""Checks of numbers, tags and votes, and the labelling of rows that have no label."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.checks.contenders import STEP
from benchmarks.checks.reviewer import first_by

import geld
from geld.base.arrays import Array

_ROUNDS = 3
_QUICK: dict[str, Any] = {"repeats": 1, "folds": 5}


def other_tasks(data: Path) -> Iterator[dict[str, Any]]:
    """The percentage of the error that 300 checks remove, by the answers alone and in all."""
    for name, task, features, given, true in _cases(data):
        options: dict[str, Any] = {"task": task, "verified": {}, **_QUICK}
        scores = geld.score(features, given, **options)
        for _ in range(_ROUNDS):
            options["verified"] |= {row: true[row] for row in first_by(scores["check_order"], STEP)}
            scores = geld.score(features, given, **options)
        before, after = (_errors(scores[column], true) for column in ("label", "best_label"))
        by_answers = before[list(options["verified"])].sum()
        yield {
            "set": name,
            "by the answers": 100 * by_answers / before.sum(),
            "by best_label": 100 - 100 * after.sum() / before.sum(),
        }


def unlabelled_rows(data: Path, seeds: int) -> Iterator[dict[str, Any]]:
    """The accuracy of `best_label` on all rows, from 100 labels and 200 more in each order."""
    with np.load(data / "cifar10/dinov2-small.npz") as archive:
        features, true = archive["train"][:3000], archive["train_labels"][:3000]
    for seed in range(seeds):
        order = np.random.default_rng(seed).permutation(len(true))
        given = pd.Series(true, dtype="Int64").where(np.isin(np.arange(len(true)), order[:STEP]))
        first = scores = geld.score(features, given, verified={}, **_QUICK)
        answers: dict[int, Any] = {}
        for _ in range(4):
            asked = first_by(scores["check_order"].where(given.isna()), STEP // 2)
            answers |= {row: true[row] for row in asked}
            scores = geld.score(features, given, verified=answers, **_QUICK)
        answers = {row: true[row] for row in order[STEP : 3 * STEP]}
        at_random = geld.score(features, given, verified=answers, **_QUICK)
        tried = {"at first": first, "random order": at_random, "check_order": scores}
        accuracies = {key: 100 * np.mean(each["best_label"] == true) for key, each in tried.items()}
        yield {"set": "CIFAR-10, 3,000 rows", **accuracies}


def _cases(data: Path) -> Iterator[tuple[str, str, pd.DataFrame, Any, Array]]:
    air = pd.read_parquet(data / "regression/air-quality.parquet")
    readings, true = (
        air.drop(columns=["label", "true_label", "wrong"]),
        air["true_label"].to_numpy(),
    )
    real = np.where(air["wrong"], air["label"], true)
    yield "air quality, real errors", "regression", readings, real, true
    numbers = readings.select_dtypes("number")
    in_region = numbers.iloc[:, -1] > numbers.iloc[:, -1].quantile(0.85)
    slipped = np.where(in_region, 10 * true, true)
    yield "air quality, ten times too large in a region", "regression", readings, slipped, true

    scene = pd.read_parquet(data / "multilabel/scene.parquet")
    marks = scene.filter(like="tag_").to_numpy(dtype=bool)
    pixels = scene.drop(columns=scene.filter(like="tag_").columns)
    confused, in_region = marks.copy(), (pixels.iloc[:, 0] > pixels.iloc[:, 0].median()).to_numpy()
    confused[in_region, :2] = marks[in_region, 1::-1]
    yield "scene, two tags swapped in a region", "multilabel", pixels, confused, marks

    pictures = pd.read_parquet(data / "real-noise/labelme-crowd.parquet")
    votes = pd.read_csv(data / "votes/labelme.csv")
    table = votes.pivot_table("vote", "row", "annotator", aggfunc="first")
    words = pictures.drop(columns=["label", "true_label"])
    yield "LabelMe, real votes", "votes", words, table, pictures["true_label"].to_numpy()


def _errors(labels: "pd.Series[Any]", true: Array) -> Array:
    """For numbers the distance from the truth, and otherwise whether the label differs from it."""
    if true.dtype.kind == "f":
        return np.asarray(np.abs(labels.to_numpy(float) - true))
    if true.ndim == 1:
        return np.asarray(labels.to_numpy() != true)
    wanted = (np.flatnonzero(row).tolist() for row in true)
    return np.array([sorted(map(int, a)) != b for a, b in zip(labels, wanted, strict=True)])
