"""A user's own model: a scikit-learn classifier or a PyTorch module."""

import inspect
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks, log_softmax
from geld.base.errors import GeldError
from geld.base.files import file_checksum
from geld.base.settings import LocalPath
from geld.base.user_code import load_callable
from geld.core.measure import log_of
from geld.core.prepared import Examples
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.neural.epochs import SteppedRate
from geld.learners.neural.network import Callback
from geld.learners.neural.pytorch import TorchLearner

if TYPE_CHECKING:
    from geld.learners.neural.architectures import Classifier


class Estimator(Learner):
    """A scikit-learn model that the caller has passed as an object."""

    kind: Literal["estimator"] = "estimator"
    estimator: Any

    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        if train_set.initial_weights is not None:
            raise GeldError("a scikit-learn classifier takes no initial weights.")
        weights = None if train_set.sample_weights is None else train_set.weights_of(train_set.rows)
        if train_set.target.weights is not None:  # Those only help, and not every model takes them.
            takes = inspect.signature(self.estimator.fit).parameters
            weights = weights if "sample_weight" in takes else None
        return self.fitted(train_set.data.take(train_set.rows), train_set.n_classes, weights, rng)

    def fitted(
        self, data: Examples, n_classes: int, weights: Floats | None, rng: np.random.Generator
    ) -> Model:
        # Some libraries insist on classes numbered without gaps.
        seen, labels = np.unique(data.labels, return_inverse=True)
        if len(seen) == 1:
            return FittedClassifier(None, seen, n_classes)
        estimator = seeded(self.estimator, rng)
        options = {} if weights is None else {"sample_weight": weights}
        estimator.fit(flat(data.features), labels, **options)
        return FittedClassifier(estimator, seen, n_classes)


def seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """An unfitted copy of the estimator. If it has no seed, it gets one from `rng`."""
    from sklearn.base import clone

    estimator = clone(estimator, safe=False)
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for key, value in settings.items():
        if key.split("__")[-1] == "random_state" and value is None:
            estimator.set_params(**{key: int(rng.integers(2**31))})
    return estimator


def check_estimator(estimator: object, *, regressor: bool = False) -> None:
    scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    suits = hasattr(estimator, "predict") and not scores if regressor else scores
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and suits):
        wanted = (
            "regressor with fit and predict"
            if regressor
            else "classifier with fit and predict_proba or decision_function"
        )
        raise GeldError(f"the learner is {estimator!r:.80}, not an instance of a {wanted}.")


def flat(features: Array) -> Floats:
    if features.dtype == object:  # These are the user's own cells, which their pipeline encodes.
        return features
    return features.reshape(len(features), -1).astype(np.float32)


@dataclass(frozen=True)
class FittedClassifier:
    """A scikit-learn classifier that has seen some of the classes."""

    estimator: Any
    seen: Integers
    n_classes: int

    def predict(self, features: Array) -> Floats:
        probabilities = np.zeros((len(features), self.n_classes))
        for block in blocks(len(features), 16384):
            probabilities[block, self.seen] = self._probabilities(flat(features[block]))
        return log_of(probabilities)

    def _probabilities(self, features: Floats) -> Any:
        if self.estimator is None:
            return 1.0
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(features)
        scores = self.estimator.decision_function(features)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros_like(scores), scores])
        return np.exp(log_softmax(scores))


class Python(SteppedRate, TorchLearner):
    """The model that a function of yours returns. The training keys apply to a PyTorch module."""

    kind: Literal["python"] = "python"
    path: LocalPath
    """A Python file. Jobs import it."""
    factory: str
    """A function or class in it. It gets those of `n_classes`, `n_features` and `input_shape`
    that it names, and returns a scikit-learn classifier or a PyTorch module that gives logits."""

    def local_files(self) -> dict[str, list[Path]]:
        return {"path": [self.path]}

    def checksum(self) -> str:
        return file_checksum(self.path)

    def load_factory(self) -> Callable[..., Any]:
        return load_callable(self.path, self.factory)

    def build(self, sample_shape: tuple[int, ...], n_classes: int) -> Any:
        factory = self.load_factory()
        offered = {
            "n_classes": n_classes,
            "n_features": math.prod(sample_shape),
            "input_shape": (sample_shape[-1], *sample_shape[:-1]),
        }
        names = inspect.signature(factory).parameters
        return factory(**{name: value for name, value in offered.items() if name in names})

    def architecture(self, sample_shape: tuple[int, ...], n_classes: int) -> "Classifier":
        from geld.learners.neural.architectures import Wrapped

        return Wrapped(self.build(sample_shape, n_classes), sample_shape[-1], n_classes)

    def fit(
        self, train_set: TrainingSet, rng: np.random.Generator, callback: Callback | None = None
    ) -> Any:
        model = self.build(train_set.data.features.shape[1:], train_set.n_classes)
        if "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
            return super().fit(train_set, rng, callback)
        check_estimator(model)
        if callback is not None:
            raise GeldError(f"'{self.factory}' has no epochs. Use only the plain method geld.")
        return Estimator(estimator=model).fit(train_set, rng)
