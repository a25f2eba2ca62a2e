"""Each part yields the lines of a table. Shares and average precisions are in percent."""

import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.outliers.cases import CLEAN, PLANTED, Case, cases, load
from benchmarks.outliers.peer import cleanlab_scores
from sklearn.metrics import average_precision_score

import geld
from geld.detect.outliers.search import find_outliers
from geld.detect.reference.comparison import Reference

Lines = Iterator[dict[str, Any]]
_SPLITS = 10
_BATCHES = (1, 10, 100, 1000)


def _scored(case: Case, repeats: int) -> pd.DataFrame:
    return geld.score(case.data.features, case.labels, repeats=repeats, seed=case.seed)


def planted(folder: Path, repeats: int) -> Lines:
    for name, recipe in PLANTED.items():
        for case in cases(folder, recipe):
            scores, outliers = _scored(case, repeats), case.outliers
            peers = [average_precision_score(outliers, s) for s in cleanlab_scores(case).values()]
            called = scores["outlier"].to_numpy(bool)
            yield {
                "case": name,
                "geld": 100 * average_precision_score(outliers, scores["outlier_score"]),
                "cleanlab": 100 * peers[0],
                "cleanlab's best": 100 * max(peers),
                "outliers called": 100 * called[outliers].mean(),
                "others called": 100 * called[~outliers].mean(),
            }


def clean(folder: Path, repeats: int) -> Lines:
    for name, recipe in CLEAN.items():
        for case in cases(folder, recipe):
            yield {"case": name, "called": 100 * _scored(case, repeats)["outlier"].mean()}


def batches(folder: Path, _: int) -> Lines:
    """How often a batch is unlike 2,500 rows of the other classes, by its share of a new one."""
    for name in ("cifar10", "banking77", "letter", "satimage", "texture"):
        data = load(folder, name)
        for seed in range(_SPLITS):
            rng = np.random.default_rng(seed)
            order = rng.permutation(len(data.true))
            is_new = data.true[order] == seed % (data.true.max() + 1)
            own, new = order[~is_new], order[is_new]
            reference = Reference.fit(data.features[own[:2500]])
            for size in _BATCHES:
                line: dict[str, Any] = {"case": f"{name}, {size} rows"}
                for share in (0, 0.1, 1):
                    count = min(round(share * size), len(new))
                    rows = np.concatenate([new[:count], own[2500:][: round((1 - share) * size)]])
                    line[f"{share:.0%} new"] = 100 * reference.judge(data.features[rows])[1].unlike
                yield line


def growth(folder: Path, _: int) -> Lines:
    """CIFAR-10's embeddings, repeated with noise. Memory is what the search itself allocates."""
    data, rng = load(folder, "cifar10"), np.random.default_rng(0)
    once = (8 * data.features).astype(np.int8)
    find_outliers(once[:100])  # Imports are not timed.
    for times in (1, 10):
        features, labels = np.tile(once, (times, 1)), np.tile(data.true, times)
        features += rng.integers(-8, 9, features.shape, dtype=np.int8)
        arguments = features, np.eye(10)[labels], rng.exponential(0.2, len(labels))
        start = time.process_time()
        find_outliers(*arguments)
        seconds = time.process_time() - start
        tracemalloc.start()
        find_outliers(*arguments)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield {"case": f"{len(labels):,} x {once.shape[1]}", "CPU s": seconds, "MB": peak / 1e6}
