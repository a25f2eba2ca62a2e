"""The paper's own method."""

from typing import Annotated, Literal

from pydantic import Field

from geld.arrays import Floats, Integers
from geld.forms import Form
from geld.learners.base import Learner
from geld.learners.epochs import EpochLearner
from geld.measure import Variant, bias_and_variance
from geld.methods.base import NEEDS_EPOCHS, NEEDS_HIDDEN_LAYERS, Method, Record
from geld.settings import Count, Settings


class Ensembling(Settings):
    """The settings of Algorithm 1."""

    repeats: Count = 5
    """K, the number of independent splits."""
    folds: Annotated[int, Field(ge=2)] = 6
    """M, the number of folds in each."""
    mu: Annotated[float, Field(ge=0)] = 1.0
    """The weight of the variance."""
    variance: Variant = "kl"
    """`kl` as in the authors' code, or `cross_entropy` as Eqs. 17-19 are printed."""


class Geld(Form, Ensembling, Method):
    """Bias + mu x variance over K x M fold models (Algorithm 1)."""

    kind: Literal["geld"] = "geld"

    published_name = "GELD"

    def objection(self, learner: Learner) -> str | None:
        if not isinstance(learner, EpochLearner):
            return NEEDS_EPOCHS if self.reuses_weights else None
        return NEEDS_HIDDEN_LAYERS if self.dropout and not learner.has_hidden_layers else None

    def score(self, record: Record, labels: Integers) -> Floats:
        return bias_and_variance(record["mean_log_probs"], labels, self.variance).geld(self.mu)
