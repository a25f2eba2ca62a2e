"""Work of any size, to see how its cost grows. Each function makes the data for its work."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import geld
from geld.base.arrays import Floats, Integers
from geld.data.duplicates.search import equal_rows, near_copies
from geld.detect.outliers.search import find_outliers

Work = Callable[[], Any]

_WIDTH, _CLASSES = 64, 10


def _points(n_rows: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    centres = rng.standard_normal((_CLASSES, _WIDTH), dtype=np.float32) / 2
    true = rng.integers(_CLASSES, size=n_rows)
    return centres[true] + rng.standard_normal((n_rows, _WIDTH), dtype=np.float32), true


def _noisy(values: Any, rng: np.random.Generator) -> Any:
    """A tenth of them come from another row."""
    return np.where(rng.random(values.shape) < 0.1, rng.permutation(values), values)


def _task(task: str, n_rows: int, rng: np.random.Generator) -> Work:
    X, true = _points(n_rows, rng)
    labels = {
        "classification": true,
        "regression": X[:, :8].sum(axis=1) + rng.standard_normal(n_rows),
        "multilabel": (X[:, :6] > 0.5).astype(int),
        "votes": np.tile(true[:, None], 3),
    }[task]
    y = _noisy(labels, rng)
    return partial(geld.score, X, pd.DataFrame(y) if y.ndim > 1 else y, task=task)


def _text(n_rows: int, rng: np.random.Generator) -> Work:
    """By its words: a sentence encoder's cost is the same for every text."""
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (5000, 6))
    vocabulary, true = np.array(list(map("".join, letters))), rng.integers(_CLASSES, size=n_rows)
    drawn = (len(vocabulary) * rng.random((n_rows, 20)) ** 3).astype(int)
    drawn[:, :5] = drawn[:, :5] // _CLASSES * _CLASSES + true[:, None]
    texts = list(map(" ".join, vocabulary[drawn]))
    return partial(geld.score, texts, _noisy(true, rng), backbone="none")


def _copies(n_rows: int, rng: np.random.Generator) -> Work:
    X, count = _points(n_rows, rng)[0], n_rows // 20
    X[:count] = X[-count:] + rng.choice((0, 1e-3), (count, 1))
    return lambda: near_copies(X, equal_rows(X), standardise=False)


def _outliers(n_rows: int, rng: np.random.Generator) -> Work:
    X, true = _points(n_rows, rng)
    return partial(find_outliers, X, np.eye(_CLASSES)[true], rng.exponential(0.3, n_rows))


WORK: dict[str, tuple[int, Callable[[int, np.random.Generator], Work]]] = {
    **{
        task: (5000, partial(_task, task))
        for task in ("classification", "regression", "multilabel", "votes")
    },
    "text": (2000, _text),
    "copies": (50_000, _copies),
    "outliers": (50_000, _outliers),
}
"""With the rows of the smaller size."""
