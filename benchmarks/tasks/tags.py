"""Real sets of tags, with one tag flipped in some of the rows."""

import numpy as np
import pandas as pd
from benchmarks.measures import Answer, side_by_side
from benchmarks.peer import vectors
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.sets import DataSet, load_tags
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier

import geld

_SHARE, _DRAWS = 0.15, 2


def measure(bench: Bench) -> Rows:
    for name in ["emotions"] if bench.quick else ("emotions", "yeast"):
        clean = load_tags(bench.data, name)
        draws = (np.random.default_rng(draw) for draw in range(1 if bench.quick else _DRAWS))
        for data in [*(clean.with_random_errors(_SHARE, rng) for rng in draws), clean]:
            title = f"{name}, {f'{_SHARE:.0%} of the rows' if data.wrong.any() else 'no errors'}"
            scores = geld.score(data.features, data.labels, task="multilabel")
            for method, answer in {"GELD": Answer.of(scores), "cleanlab": _cleanlab(data)}.items():
                yield {"Data": title, "method": method, **answer.measures(data.wrong)}


def _cleanlab(data: DataSet) -> Answer:
    """It gets the held-out probabilities of the logistic regressions that fit the tags best."""
    from cleanlab.multilabel_classification.filter import find_label_issues
    from cleanlab.multilabel_classification.rank import get_label_quality_scores

    folds, features, tags = KFold(5, shuffle=True, random_state=0), vectors(data), data.labels
    models = (OneVsRestClassifier(LogisticRegression(C=c, max_iter=500)) for c in (0.01, 0.1, 1))
    tried = (cross_val_predict(m, features, tags, cv=folds, method="predict_proba") for m in models)
    best = min(tried, key=lambda probabilities: log_loss(tags.ravel(), probabilities.ravel()))
    lists = [np.flatnonzero(row).tolist() for row in tags]
    return Answer(find_label_issues(lists, best, n_jobs=1), -get_label_quality_scores(lists, best))


def tables(rows: pd.DataFrame) -> Tables:
    return {"tags": side_by_side(rows, "Data", ["AP", "F1", "Flagged"])}
