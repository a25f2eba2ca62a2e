"""`geld.select` against random rows, middle difficulty and plain covering."""

import resource
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.selection.sets import REPORTED, scored

import geld
from geld.base.arrays import Array, Integers
from geld.detect.selection import select_rows

SHARES = (0.05, 0.2, 0.5)
_TRIALS = 3


def subsets(data: Path, cache: Path) -> Iterator[dict[str, Any]]:
    for name in REPORTED:
        split, scores = scored(name, data, cache)
        X, y, everything = split.features, split.labels, np.arange(len(scores))
        whole = split.accuracy(everything)
        for share in SHARES:
            count = round(share * len(y))
            draws = [np.random.default_rng(n).permutation(len(y))[:count] for n in range(_TRIALS)]
            at_random = [split.accuracy(rows, n) for n, rows in enumerate(draws)]
            chosen = {
                "middle difficulty": np.argsort(abs(scores["rank"].to_numpy(float) - len(y) / 2))[
                    :count
                ],
                "plain covering": plain_covering(X, y, scores["flagged"].to_numpy(), count),
                "select, no lean": _without_lean(X, y, scores, count),
                "select": geld.select(X, y, count, scores=scores),
            }
            yield {
                "set": name,
                "kept": share,
                "random": np.mean(at_random),
                "its deviation": np.std(at_random, ddof=1),
                **{way: split.accuracy(rows) for way, rows in chosen.items()},
                "all rows": whole,
            }


def plain_covering(X: Array, y: Integers, flagged: Array, count: int) -> Integers:
    """Exact greedy facility location on standardised features, over each class's unflagged rows."""
    from scipy.spatial.distance import cdist

    from geld.detect.selection import share_out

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


def _without_lean(X: Array, y: Integers, scores: pd.DataFrame, count: int) -> Integers:
    unfit, doubt = (
        (scores["flagged"] | scores["outlier"]).to_numpy(),
        scores["error_probability"].to_numpy(),
    )
    return select_rows(X, y, count, difficulty=np.zeros(len(y)), unfit=unfit, doubt=doubt, lean=0)


def scale(data: Path, cache: Path) -> Iterator[dict[str, Any]]:
    """The whole call, on made-up embeddings in ten classes whose probabilities are given."""
    for n_rows in (100_000, 1_000_000):
        rng = np.random.default_rng(0)
        y = rng.integers(0, 10, n_rows)
        X = rng.standard_normal((n_rows, 128), dtype=np.float32)
        X[np.arange(n_rows), y] += 3
        odds = np.exp(3 * X[:, :10])
        scores = geld.score(None, y, probabilities=odds / odds.sum(axis=1, keepdims=True))
        for share in (0.05, 0.5):
            started = time.perf_counter()
            geld.select(X, y, share, scores=scores)
            yield {
                "rows": n_rows,
                "kept": share,
                "seconds": time.perf_counter() - started,
                "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
            }
