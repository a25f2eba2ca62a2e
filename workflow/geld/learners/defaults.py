"""The learner for a user's own data when none is named."""

from typing import Literal

from geld.learners.base import Learner
from geld.learners.numpy_mlp import NumpyMlp
from geld.learners.trees import ExtraTrees

FeatureKind = Literal["embeddings", "table"]


def default_learner(kind: FeatureKind, n_rows: int, n_features: int, n_classes: int) -> Learner:
    """Chosen from the kind and size of the input alone."""
    return ExtraTrees(min_samples_leaf=3) if kind == "table" else NumpyMlp()
