"""A scikit-learn estimator that scores the labels, cleans them, and then fits."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, column_or_1d, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from geld.api.calls import score
from geld.api.messages import python_errors
from geld.api.run.arguments import Arguments
from geld.base.arrays import Floats
from geld.base.errors import GeldError, GeldWarning
from geld.learners.choice import given_learner

Method = Callable[..., Any]

_POWER = 4
"""Labels alone understate the chance of a real error. Of 1, 2 and 4, this did best on five sets."""
_LEAST_WEIGHT = 0.01
"""A lighter row is dropped, since a model such as a deep tree fits a row of any weight."""


def _estimator_has(method: str) -> Callable[[Method], Method]:
    """A decorator for a method that exists only if the wrapped estimator has it."""
    return available_if(  # type: ignore[no-any-return]
        lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)
    )


class Cleaner(MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `estimator` with little or no weight on the rows whose labels may be wrong.

    If the estimator takes ``sample_weight``, each row counts by the fourth power of the chance that
    its label is right. Otherwise the flagged rows are dropped. No class loses all its rows.

    Args:
        estimator: A scikit-learn classifier, regressor or pipeline. It gets the rows of `X` as
            they are.
        learner: What the fold models are, as in `geld.score`. By default they suit `X`.
        backbone: What embeds images or text for them, as in `geld.score`.
        repeats: K, the number of independent splits.
        folds: M, the number of folds in each split.
        seed: The root of the scoring's random streams.

    Attributes:
        estimator_: The fitted copy of `estimator`.
        scores_: What `geld.score` returned, or None if the rows were too few or too odd to score.
            A `GeldWarning` then says why, and every row is learnt from.
        weights_: How much each row counted, from 0 to 1.

    Examples:
        >>> import geld
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.neighbors import KNeighborsClassifier
        >>> X, y = load_iris(return_X_y=True)
        >>> y[7] = 2
        >>> geld.Cleaner(KNeighborsClassifier(1), repeats=1).fit(X, y).predict(X[7:8]).tolist()
        [0]
    """

    def __init__(
        self,
        estimator: Any,
        *,
        learner: Any = None,
        backbone: Any = None,
        repeats: int = 5,
        folds: int = 6,
        seed: int = 0,
    ) -> None:
        self.estimator = estimator
        self.learner = learner
        self.backbone = backbone
        self.repeats = repeats
        self.folds = folds
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Scores the rows, and fits a copy of the estimator to those that remain."""
        with python_errors():  # Odd data may go uncleaned, but a mistyped option must not.
            given_learner(self.learner)
            Arguments(**self._options()).options(None)
        estimator, refusal = clone(self.estimator), None
        try:
            X, y = self._indexable(X, y)
            self.scores_: pd.DataFrame | None = self._scored(X, y)
        except (ValueError, TypeError) as error:
            self.scores_, refusal = None, error
        if self.scores_ is None:
            # If the data is at fault, the estimator raises the error that its users expect.
            self.estimator_ = estimator.fit(X, y)
            if not isinstance(refusal, GeldError):
                raise ValueError(f"the labels could not be scored: {refusal}") from refusal
            warnings.warn(f"Every row is learnt from: {refusal}", GeldWarning, stacklevel=2)
            self.weights_: Floats = np.ones(len(y))
            return self
        name = _weight_parameter(estimator)
        self.weights_ = _cleaning_weights(self.scores_, graded=name is not None)
        rows, weighting = np.flatnonzero(self.weights_), {}
        if name:
            # A mean of one keeps the balance between the loss and any penalty.
            weighting[name] = self.weights_[rows] / self.weights_[rows].mean()
        self.estimator_ = estimator.fit(
            _safe_indexing(X, rows), _safe_indexing(y, rows), **weighting
        )
        return self

    def predict(self, X: Any) -> Any:
        return self._fitted().predict(X)

    @_estimator_has("predict_proba")
    def predict_proba(self, X: Any) -> Any:
        return self._fitted().predict_proba(X)

    @_estimator_has("predict_log_proba")
    def predict_log_proba(self, X: Any) -> Any:
        return self._fitted().predict_log_proba(X)

    @_estimator_has("decision_function")
    def decision_function(self, X: Any) -> Any:
        return self._fitted().decision_function(X)

    def score(self, X: Any, y: Any, **options: Any) -> float:
        """The estimator's own measure, such as accuracy, on all of these rows."""
        return float(self._fitted().score(X, y, **options))

    @property
    def classes_(self) -> Any:
        return self.estimator_.classes_

    @property
    def n_features_in_(self) -> Any:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        for name in (
            "estimator_type",
            "classifier_tags",
            "regressor_tags",
            "input_tags",
            "target_tags",
        ):
            setattr(tags, name, getattr(inner, name))
        return tags

    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.estimator_

    def _indexable(self, X: Any, y: Any) -> tuple[Any, Any]:
        X, y = indexable(X, y)
        if np.ndim(y) == 2 and np.shape(y)[1] == 1 and not get_tags(self).target_tags.multi_output:
            y = column_or_1d(y, warn=True)
        return X, y

    def _scored(self, X: Any, y: Any) -> pd.DataFrame:
        task: Any = "classification"
        if is_regressor(self.estimator):
            task = "regression"
        elif type_of_target(y) == "multilabel-indicator":
            task = "multilabel"
        return score(X, y, task=task, progress=False, **self._options())

    def _options(self) -> dict[str, Any]:
        """The parameters that are those of `geld.score`."""
        values = self.get_params(deep=False)
        return {name: value for name, value in values.items() if name != "estimator"}


def _cleaning_weights(scores: pd.DataFrame, *, graded: bool) -> Floats:
    """Each row's weight: if not `graded`, 0 or 1. A row without a score gets 1."""
    weights: Floats = 1 - scores["flagged"].to_numpy(float)
    if graded:
        weights = (1 - scores["error_probability"].fillna(0).to_numpy(float)) ** _POWER
        weights[weights < _LEAST_WEIGHT] = 0
    if scores.attrs.get("task", "classification") == "classification":
        classes = pd.factorize(scores["label"], use_na_sentinel=False)[0]
        weights[np.bincount(classes, weights)[classes] == 0] = 1
    return weights


def _weight_parameter(estimator: Any) -> str | None:
    """The name under which its `fit` takes sample weights, if it does."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _weight_parameter(last)
        return inner and f"{name}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
