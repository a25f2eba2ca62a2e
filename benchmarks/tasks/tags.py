"""Emotions and Yeast with one tag flipped in some rows. Constants were chosen on made-up tags."""

from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.parts import Runs
from benchmarks.tasks.measures import flagging, ranking
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale

import geld
from geld.base.arrays import Floats, Mask

_SHARE, _DRAWS = 0.15, 3


def multilabel(folder: Path, repeats: int) -> Runs:
    from cleanlab.multilabel_classification.filter import find_label_issues
    from cleanlab.multilabel_classification.rank import get_label_quality_scores

    for name in ("emotions", "yeast"):
        table = pd.read_parquet(folder / f"multilabel/{name}.parquet")
        true = table.filter(like="tag_")
        features, true = table.drop(columns=true.columns), true.to_numpy(dtype=bool)
        for draw, share in enumerate([*[_SHARE] * _DRAWS, 0]):
            rng, given = np.random.default_rng(draw), true.copy()
            rows = rng.permutation(len(true))[: round(share * len(true))]
            given[rows, rng.integers(true.shape[1], size=len(rows))] ^= True
            wrong, lists = (given != true).any(axis=1), [np.flatnonzero(r).tolist() for r in given]
            scores = geld.score(features, given, task="multilabel", repeats=repeats)
            chances = _probabilities(scale(features.to_numpy(dtype=float)), given)
            yield {
                "case": name + ", clean" * (not share),
                "GELD AP": ranking(wrong, scores["error_probability"]),
                "cleanlab AP": ranking(wrong, -get_label_quality_scores(lists, chances)),
                **flagging(wrong, scores["flagged"], "GELD"),
                **flagging(wrong, find_label_issues(lists, chances, n_jobs=1), "cleanlab"),
                "outliers": 100 * scores["outlier"].mean(),
            }


def _probabilities(features: Floats, marks: Mask) -> Floats:
    """Out of sample, from the logistic regressions that fit the given tags best."""
    folds = KFold(5, shuffle=True, random_state=0)
    models = (OneVsRestClassifier(LogisticRegression(C=c, max_iter=500)) for c in (0.01, 0.1, 1))
    tried = (
        cross_val_predict(m, features, marks, cv=folds, method="predict_proba") for m in models
    )
    return min(tried, key=lambda chances: log_loss(marks.ravel(), chances.ravel()))
