"""cleanlab, with the better by held-out loss of a few usual models for each kind of data."""

from typing import Any

import numpy as np
from benchmarks.battery.sets import Data
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from geld.base.arrays import Floats, Integers, Mask


def vectors(data: Data) -> Any:
    if data.kind == "text":
        return TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(data.features)
    return scale(data.features)


def cleanlab_answer(data: Data, labels: Integers, seed: int) -> tuple[Mask, Floats]:
    """Its flags, and one minus its label quality score."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    probs, labels = probabilities(data, labels, seed), np.unique(labels, return_inverse=True)[1]
    return find_label_issues(labels, probs, n_jobs=1), 1 - get_label_quality_scores(labels, probs)


def probabilities(data: Data, labels: Integers, seed: int) -> Floats:
    """Out of sample, from the model that fits the given labels best."""
    strengths = {"text": (1, 10), "embeddings": (30 / len(labels),), "table": (1,)}[data.kind]
    models = [LogisticRegression(C=strength, max_iter=1000) for strength in strengths]
    if data.kind == "table":
        options = {"max_iter": 60, "max_depth": 3, "max_features": 0.3, "random_state": 0}
        models.append(HistGradientBoostingClassifier(**options))
    features, folds = vectors(data), StratifiedKFold(5, shuffle=True, random_state=seed)
    labels = np.unique(labels, return_inverse=True)[1]
    tried = (
        cross_val_predict(m, features, labels, cv=folds, method="predict_proba") for m in models
    )
    return min(tried, key=lambda probs: log_loss(labels, probs))
