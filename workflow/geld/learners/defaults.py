"""The learner for a user's own data when none is named."""

from typing import Literal

from geld.learners.base import Learner
from geld.learners.blend import Blend
from geld.learners.kernel import Kernel

FeatureKind = Literal["embeddings", "table"]

_MOST_SIMILARITIES = 2**29
"""Two gigabytes in single precision, which every fold job maps."""
_MOST_ROW_VOTES = 3_000_000
"""Rows times trees. Every tree of every fold model votes on every row."""
_FEWEST_TREES = 15


def default_learner(kind: FeatureKind, n_rows: int, n_features: int, n_classes: int) -> Learner:
    """Chosen from the kind and size of the input alone."""
    affordable = max(_MOST_SIMILARITIES // n_rows, 64)
    # A ridge fit tells apart no more classes than it has landmarks.
    if kind == "embeddings":
        return Kernel(landmarks=min(896 if n_classes <= 128 else 2048, affordable))
    # The trees supply the fine detail, so a table needs fewer.
    landmarks = min(512 if n_classes <= 128 else 1024, affordable)
    trees = min(Blend().trees, max(_MOST_ROW_VOTES // n_rows, _FEWEST_TREES))
    return Blend(landmarks=landmarks, trees=trees)
