"""Each data set under each kind of noise, and in each awkward shape."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from benchmarks.battery.peer import vectors
from benchmarks.battery.sets import Data
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_predict

from geld.base.arrays import Integers, Mask, at_labels
from geld.base.seeds import Seeds

MOST_ROWS = 3000
"""Of a case with made-up noise. One with real noise has up to `MOST_REAL_ROWS`."""
MOST_REAL_ROWS = 5000
NOISES = ("none", "symmetric", "class", "boundary", "cluster")
SHAPES = ("copies", "imbalance", "few rows")


@dataclass(frozen=True)
class Case:
    noise: str
    shape: str
    data: Data
    labels: Integers

    @property
    def wrong(self) -> Mask:
        return self.labels != self.data.true


def cases(whole: Data, seed: int) -> Iterator[Case]:
    rng = Seeds(seed).generator("battery")
    order = rng.permutation(len(whole.true))
    if (real := whole.take(np.sort(order[:MOST_REAL_ROWS]))).real is not None:
        yield Case("real", "plain", real, real.real)
        yield Case("none", "rows of real", real, real.true)
    data = whole.take(order[:MOST_ROWS])
    for noise in NOISES:
        yield Case(noise, "plain", data, _corrupted(data, noise, rng))
    for shape in SHAPES:
        part = _shaped(data, shape)
        for noise in NOISES[:2]:
            case = Case(noise, shape, part, _corrupted(part, noise, rng))
            rows = np.tile(np.arange(len(part.true)), 3 if shape == "copies" else 1)
            yield replace(case, data=part.take(rows), labels=case.labels[rows])


def _shaped(data: Data, shape: str) -> Data:
    """A third of the most rows, to be repeated; a long tail of 20 to 1; or 20 rows a class."""
    if shape == "copies":
        return data.take(np.arange(len(data.true))[: MOST_ROWS // 3])
    sizes = np.bincount(data.true)
    tail = np.maximum(sizes.max() / 20 ** np.linspace(0, 1, len(sizes)), 8).astype(int)
    quotas = tail if shape == "imbalance" else np.full(len(sizes), 20)
    classes = np.argsort(-sizes, kind="stable")
    kept = [np.flatnonzero(data.true == c)[:n] for c, n in zip(classes, quotas, strict=True)]
    return data.take(np.sort(np.concatenate(kept)))


def _corrupted(data: Data, noise: str, rng: np.random.Generator) -> Integers:
    true, n_classes, draw = data.true, data.true.max() + 1, rng.random(len(data.true))
    if noise == "symmetric":
        return np.where(
            draw < 0.15, (true + rng.integers(1, n_classes, len(true))) % n_classes, true
        )
    if noise == "class":  # Every second class loses three tenths of its rows to the next.
        return np.where((draw < 0.3) & (true % 2 == 0), (true + 1) % n_classes, true)
    if noise == "boundary":  # Half of the fifth of the rows nearest to a boundary cross it.
        scores = cross_val_predict(
            RidgeClassifier(), vectors(data), true, cv=3, method="decision_function"
        )
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        others = np.where(np.eye(n_classes, dtype=bool)[true], -np.inf, scores)
        distance = np.abs(at_labels(scores, true) - others.max(axis=1))
        near = distance <= np.quantile(distance, 0.2)
        return np.where(near & (draw < 0.5), others.argmax(axis=1), true)
    if noise == "cluster":  # 70% of one of the largest class's three clusters.
        members = np.flatnonzero(true == np.bincount(true).argmax())
        clusters = KMeans(3, n_init=2, random_state=0).fit_predict(vectors(data)[members])
        chosen = np.isin(
            np.arange(len(true)), members[clusters == np.argsort(np.bincount(clusters))[1]]
        )
        return np.where(chosen & (draw < 0.7), (true + 1) % n_classes, true)
    return true
