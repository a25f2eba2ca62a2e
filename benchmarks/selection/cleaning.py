"""`geld.Cleaner` against cleanlab's `CleanLearning` and simple weights, on real wrong labels."""

import numpy as np
import pandas as pd
from benchmarks.measures import REAL_NOISE_MEANS, with_means
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import train
from benchmarks.sets import REAL_NOISE, DataSet, load
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import geld
from geld.base.arrays import Floats

_TEST_ROWS = 1500
"""A small set is split several times, until about this many rows have been tested."""


def measure(bench: Bench) -> Rows:
    """The features are those of a default run, which no label has shaped."""
    for name in ["labelme-crowd"] if bench.quick else REAL_NOISE:
        data = load(bench.data, name)
        X = scale(train(data, bench).predicted.data.features)
        for split in range(1 if bench.quick else max(round(_TEST_ROWS / (0.3 * len(X))), 1)):
            yield {"Set": name} | _accuracies(data, X, np.random.default_rng(split))


def _accuracies(data: DataSet, X: Floats, rng: np.random.Generator) -> dict[str, float]:
    """All train the same logistic regression on 70% of a set, and meet the rest's true labels."""
    from cleanlab.classification import CleanLearning

    own, test = np.split(rng.permutation(len(X)), [7 * len(X) // 10])
    # CleanLearning needs the classes of the training rows to be numbered without gaps.
    classes, y = np.unique(data.labels[own], return_inverse=True)
    model = LogisticRegression(C=0.01 if X.shape[1] > 100 else 1, max_iter=300)
    cleaner = geld.Cleaner(model).fit(X[own], y)
    scores = cleaner.scores_
    weights = {
        "Uniform": np.ones(len(y)),
        "Easy first": scores["geld"].rank(ascending=False, pct=True),
        "Hardest 10% dropped": scores["geld"] <= scores["geld"].quantile(0.9),
        "Flagged dropped": ~scores["flagged"],
        "1 - `error_probability`": 1 - scores["error_probability"],
    }
    predicted = {}
    for way, each in weights.items():
        each = np.asarray(each, float)
        model.fit(X[own], y, sample_weight=each / each[each > 0].mean())
        predicted[way] = model.predict(X[test])
    predicted["`Cleaner`"] = cleaner.predict(X[test])
    peer = CleanLearning(model, seed=0, find_label_issues_kwargs={"n_jobs": 1})
    predicted["cleanlab's `CleanLearning`"] = peer.fit(X[own], y).predict(X[test])
    return {way: 100 * np.mean(classes[each] == data.true[test]) for way, each in predicted.items()}


def tables(rows: pd.DataFrame) -> Tables:
    accuracies = rows.groupby("Set", sort=False).mean()
    gains = accuracies.sub(accuracies["Uniform"], axis="index").assign(
        Uniform=accuracies["Uniform"]
    )
    return {"cleaning": with_means(gains, REAL_NOISE_MEANS)}
