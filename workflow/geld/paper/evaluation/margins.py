"""Section 6.2's ground truth: each sample's margin under a tuned SVM."""

import logging
from collections.abc import Mapping

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from geld.base.arrays import Array, Floats, Integers
from geld.base.errors import GeldError
from geld.core.folds import assign_folds

logger = logging.getLogger(__name__)

GRID = [10.0**power for power in range(-3, 4)]
MOST_ROWS = 20_000


def svm_margins(features: Array, labels: Integers, rng: np.random.Generator) -> Floats:
    """Each row's margin y f(x) under an RBF SVM, with C and gamma from a five-fold search."""
    if len(classes := np.unique(labels)) != 2:
        raise GeldError(f"margins need two classes, but this data set has {len(classes)}.")
    if len(labels) > MOST_ROWS:
        raise GeldError(f"the SVM takes up to {MOST_ROWS:,} rows. Set the data set's limit.")
    vectors = features.reshape(len(features), -1)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()),
        {"svc__C": GRID, "svc__gamma": GRID},
        scoring={
            "accuracy": "accuracy",
            "hinge": make_scorer(_hinge, response_method="decision_function", first=classes[0]),
        },
        refit=_best,
        cv=PredefinedSplit(assign_folds(labels, 5, rng)),
    ).fit(vectors, labels)
    accuracy = search.cv_results_["mean_test_accuracy"][search.best_index_]
    logger.info("held-out accuracy %.4f with %s", accuracy, search.best_params_)
    margins: Floats = np.where(labels == classes[1], 1, -1) * search.decision_function(vectors)
    return margins


def _hinge(labels: Integers, decisions: Floats, first: int) -> float:
    return float(np.maximum(1 - np.where(labels == first, -1, 1) * decisions, 0).mean())


def _best(results: Mapping[str, Floats]) -> int:
    """The most accurate setting. Hinge loss breaks ties, which separable classes are full of."""
    accuracy = results["mean_test_accuracy"].round(9)
    return int(np.lexsort((results["mean_test_hinge"], -accuracy))[0])
