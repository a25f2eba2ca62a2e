"""`geld.Cleaner` against cleanlab's `CleanLearning` and simple weights, on real wrong labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.checks.sets import ELEVEN, load_run
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import geld


def cleaning(data: Path, cache: Path) -> Iterator[dict[str, Any]]:
    """All train the same logistic regression on 70% of a set, and meet the rest's true labels.

    The features are those of a default run, which no label has shaped.
    """
    from cleanlab.classification import CleanLearning

    for name in ELEVEN:
        run = load_run(data, cache / "sets", name)
        X, given = StandardScaler().fit_transform(run.data.features), run.evidence.labels
        train, test = np.split(np.random.default_rng(0).permutation(len(X)), [7 * len(X) // 10])
        # CleanLearning needs the classes of the training rows to be numbered without gaps.
        classes, y = np.unique(given[train], return_inverse=True)
        model = LogisticRegression(C=0.01 if X.shape[1] > 100 else 1, max_iter=300)
        cleaner = geld.Cleaner(model).fit(X[train], y)
        scores = cleaner.scores_
        weights = {
            "uniform": np.ones(len(y)),
            "easy first": scores["geld"].rank(ascending=False, pct=True),
            "hardest 10% dropped": scores["geld"] <= scores["geld"].quantile(0.9),
            "flagged dropped": ~scores["flagged"],
            "1 - error_probability": 1 - scores["error_probability"],
        }
        predicted = {}
        for way, each in weights.items():
            each = np.asarray(each, float)
            model.fit(X[train], y, sample_weight=each / each[each > 0].mean())
            predicted[way] = model.predict(X[test])
        predicted["Cleaner"] = cleaner.predict(X[test])
        peer = CleanLearning(model, seed=0, find_label_issues_kwargs={"n_jobs": 1})
        predicted["CleanLearning"] = peer.fit(X[train], y).predict(X[test])
        yield {"set": name} | {
            way: 100 * np.mean(classes[each] == run.true[test]) for way, each in predicted.items()
        }
