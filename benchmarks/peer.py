"""The peer: cleanlab, and the usual models that a user would give it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from benchmarks.measures import Answer
from benchmarks.sets import DataSet
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from geld.base.arrays import Floats, Integers


def cleanlab_answer(labels: Integers, probabilities: Floats) -> Answer:
    """cleanlab's default flags and order. A class that no row has must have no column."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    labels = np.unique(labels, return_inverse=True)[1]
    flagged = find_label_issues(labels, probabilities, n_jobs=1)
    return Answer(flagged, 1 - get_label_quality_scores(labels, probabilities))


def vectors(data: DataSet) -> Any:
    if data.kind == "text":
        return TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(data.features)
    return scale(data.as_matrix().features)


def own_probabilities(data: DataSet) -> Floats:
    """Held-out probabilities from the best of a few usual models for that kind of data."""
    strengths = {"text": (1, 10), "embeddings": (30 / len(data),), "table": (1,)}[data.kind]
    models = [LogisticRegression(C=strength, max_iter=1000) for strength in strengths]
    if data.kind == "table":
        options = {"max_iter": 60, "max_depth": 3, "max_features": 0.3, "random_state": 0}
        models.append(HistGradientBoostingClassifier(**options))
    features = vectors(data)
    return best_fit([(model, features) for model in models], data.labels)[1]


def best_fit(candidates: Iterable[tuple[Any, Any]], labels: Integers) -> tuple[int, Floats]:
    """The position of the model and features that predict the given labels best over five folds,
    and those predictions."""
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    tried = (
        cross_val_predict(model, features, labels, cv=folds, method="predict_proba")
        for model, features in candidates
    )
    return min(enumerate(tried), key=lambda each: log_loss(labels, each[1]))
