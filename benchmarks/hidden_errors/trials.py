"""One trial: the same labels with and without whatever hides their errors."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.hidden_errors.sets import Base

import geld
from geld.base.arrays import Array, Mask


@dataclass(frozen=True)
class Labelled:
    """What is given to `geld.score`, and which of its labels are wrong."""

    features: Any
    labels: Array
    wrong: Mask
    groups: Any = None


@dataclass(frozen=True)
class Trial:
    plain: Labelled
    hidden: Labelled
    planted_slice: Mask | None = None
    """The rows that the first slice should hold. None if the errors lie in no slice."""


Plant = Callable[[Base, np.random.Generator], Trial | None]
"""Plants one kind in a data set. It gives None for data to which the kind does not apply."""


def differs(labels: Array, true: Array) -> Mask:
    wrong: Mask = (labels != true).reshape(len(true), -1).any(axis=1)
    return wrong


def at_random(base: Base, rng: np.random.Generator, rate: float) -> Array:
    """The labels, of which that share has another class, a slipped decimal point or a wrong tag."""
    true, chosen = base.true, rng.random(len(base.true)) < rate
    if base.task == "regression":
        return np.where(chosen, true * 10, true)
    if base.task == "multilabel":
        tags = np.eye(true.shape[1], dtype=bool)[rng.integers(true.shape[1], size=len(true))]
        return np.asarray(true ^ (tags & chosen[:, None]))
    count = true.max() + 1
    return np.where(chosen, (true + rng.integers(1, count, len(true))) % count, true)


def score(base: Base, data: Labelled, options: dict[str, Any]) -> pd.DataFrame:
    labels = data.labels.astype(int) if base.task == "multilabel" else data.labels
    if base.kind == "text":
        options = options | {"backbone": "none"}
    with warnings.catch_warnings(action="ignore", category=geld.GeldWarning):
        return geld.score(data.features, labels, task=base.task, groups=data.groups, **options)


def f1(scores: pd.DataFrame, wrong: Mask) -> float:
    flagged = scores["flagged"].to_numpy()
    return float(200 * (flagged & wrong).sum() / max(flagged.sum() + wrong.sum(), 1))


def names_first(scores: pd.DataFrame, planted: Mask) -> bool:
    """Whether the first slice and the planted one have at least half of their rows in common."""
    first = (scores["slice"] == 1).fillna(False).to_numpy(bool)
    return bool(2 * (first & planted).sum() >= (first | planted).sum())
