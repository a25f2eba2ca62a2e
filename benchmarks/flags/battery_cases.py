"""The battery's cases: a data set under each kind of made-up noise, and in each awkward shape."""

from collections.abc import Iterator

import numpy as np
from benchmarks.peer import vectors
from benchmarks.sets import DataSet
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_predict

from geld.base.arrays import at_labels
from geld.base.seeds import Seeds

MOST_ROWS = 3000
NOISES = ("none", "symmetric", "by class", "at the boundary", "in one cluster")
SHAPES = ("three copies of each row", "a long tail", "20 rows a class")


def cases(whole: DataSet) -> Iterator[tuple[str, str, DataSet]]:
    """Yields each case's noise, its shape and its data."""
    rng = Seeds(0).generator("battery")
    data = whole.cleaned().as_matrix().take(rng.permutation(len(whole))[:MOST_ROWS])
    for noise in NOISES:
        yield noise, "plain", _corrupted(data, noise, rng)
    for shape in SHAPES:
        part, copies = _shaped(data, shape), 3 if shape == "three copies of each row" else 1
        for noise in ("none", "symmetric"):
            rows = np.tile(np.arange(len(part)), copies)
            yield noise, shape, _corrupted(part, noise, rng).take(rows)


def _shaped(data: DataSet, shape: str) -> DataSet:
    if shape == "three copies of each row":
        return data.take(slice(MOST_ROWS // 3))
    sizes = np.bincount(data.true)
    tail = np.maximum(sizes.max() / 20 ** np.linspace(0, 1, len(sizes)), 8).astype(int)
    quotas = tail if shape == "a long tail" else np.full(len(sizes), 20)
    classes = np.argsort(-sizes, kind="stable")
    kept = [np.flatnonzero(data.true == c)[:n] for c, n in zip(classes, quotas, strict=True)]
    return data.take(np.sort(np.concatenate(kept)))


def _corrupted(data: DataSet, noise: str, rng: np.random.Generator) -> DataSet:
    if noise == "symmetric":
        return data.with_random_errors(0.15, rng)
    true, n_classes, draw = data.true, data.true.max() + 1, rng.random(len(data))
    following = (true + 1) % n_classes
    if noise == "by class":  # Every second class loses three tenths of its rows to the next.
        return data.with_labels(np.where((draw < 0.3) & (true % 2 == 0), following, true))
    if noise == "at the boundary":  # Half of the fifth of the rows nearest to a boundary cross it.
        scores = cross_val_predict(
            RidgeClassifier(), vectors(data), true, cv=3, method="decision_function"
        )
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        others = np.where(np.eye(n_classes, dtype=bool)[true], -np.inf, scores)
        distance = np.abs(at_labels(scores, true) - others.max(axis=1))
        near = distance <= np.quantile(distance, 0.2)
        return data.with_labels(np.where(near & (draw < 0.5), others.argmax(axis=1), true))
    if noise == "in one cluster":  # 70% of one of the largest class's three clusters.
        members = np.flatnonzero(true == np.bincount(true).argmax())
        clusters = KMeans(3, n_init=2, random_state=0).fit_predict(vectors(data)[members])
        middle = members[clusters == np.argsort(np.bincount(clusters))[1]]
        chosen = np.isin(np.arange(len(true)), middle)
        return data.with_labels(np.where(chosen & (draw < 0.7), following, true))
    return data
