"""`geld.select` against random rows, rows of middle difficulty, and plain covering."""

import numpy as np
import pandas as pd
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import sentence_vectors
from benchmarks.sets import DataSet, cifar, load
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import geld
from geld.base.arrays import Array, Integers
from geld.detect.selection import share_out

TRAINING_ROWS = {
    "cifar100": 10_000,
    "cifar10": 6000,
    "letter": 10_000,
    "satellite": 4435,
    "banking77": 7000,
}
_SHARES, _DRAWS = (0.05, 0.2, 0.5), 3
_NOISE = 0.1
"""The share of the labels that is made wrong in the tables and the texts."""


def measure(bench: Bench) -> Rows:
    for name, count in ({"satellite": 400} if bench.quick else TRAINING_ROWS).items():
        train, test = _split(bench, name, count)
        X, y = train.features, train.labels
        scores, whole = geld.score(X, y), _accuracy(train, test, np.arange(count))
        middling = np.argsort(abs(scores["rank"].to_numpy(float) - count / 2))
        for share in _SHARES:
            size = round(share * count)
            draws = [np.random.default_rng(n).permutation(count)[:size] for n in range(_DRAWS)]
            chosen = {
                "Middle difficulty": middling[:size],
                "Plain covering": _plain_covering(X, y, scores["flagged"].to_numpy(), size),
                "`select`": geld.select(X, y, size, scores=scores),
            }
            yield {
                "Set": name,
                "Kept": f"{share:.0%}",
                "Random": np.mean([_accuracy(train, test, rows) for rows in draws]),
                **{way: _accuracy(train, test, rows) for way, rows in chosen.items()},
                "All rows": whole,
            }


def _split(bench: Bench, name: str, count: int) -> tuple[DataSet, DataSet]:
    if name.startswith("cifar"):
        train = cifar(bench.data, name, "random_label1" if name == "cifar10" else None)
        return train.take(slice(count)), load(bench.data, f"{name}-test")
    data, rng = load(bench.data, name).as_matrix(), np.random.default_rng(0)
    if data.kind == "text":
        data = DataSet("embeddings", sentence_vectors(data.features, bench), data.true, data.true)
    data, order = data.with_random_errors(_NOISE, rng), rng.permutation(len(data))
    return data.take(order[:count]), data.take(order[count:])


def _accuracy(train: DataSet, test: DataSet, rows: Integers) -> float:
    """Of a forest on a table, and else of a logistic regression, after learning from the rows."""
    if train.kind == "table":
        model = ExtraTreesClassifier(60, random_state=0)
    else:
        model = LogisticRegression(C=0.01, max_iter=300)
    scaler = StandardScaler().fit(train.features)
    model.fit(scaler.transform(train.features[rows]), train.labels[rows])
    return 100 * float(model.score(scaler.transform(test.features), test.true))


def _plain_covering(X: Array, y: Integers, flagged: Array, count: int) -> Integers:
    """Exact greedy facility location on standardised features, over each class's unflagged rows."""
    points = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-9)
    classes = [np.flatnonzero((y == each) & ~flagged) for each in np.unique(y[~flagged])]
    chosen = []
    for rows, quota in zip(classes, share_out(count, list(map(len, classes))), strict=True):
        distances = cdist(points[rows], points[rows]).astype(np.float32)
        nearest, free = np.full(len(rows), np.inf, np.float32), np.ones(len(rows), bool)
        for _ in range(quota):
            pick = np.where(free, np.minimum(distances, nearest).sum(axis=1), np.inf).argmin()
            nearest, free[pick] = np.minimum(nearest, distances[pick]), False
            chosen.append(rows[pick])
    return np.array(chosen)


def tables(rows: pd.DataFrame) -> Tables:
    mean = {"Set": "**Mean**", **rows.mean(numeric_only=True)}
    return {"select": pd.concat([rows, pd.DataFrame([mean])])}
