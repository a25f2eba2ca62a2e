"""The paper's own method."""

from typing import Literal

from geld.base.arrays import Floats, Integers
from geld.core.measure import bias_and_variance
from geld.core.settings import Ensembling
from geld.learners.base import Learner
from geld.learners.forms import Form
from geld.learners.neural.epochs import EpochLearner
from geld.paper.methods.base import NEEDS_EPOCHS, NEEDS_HIDDEN_LAYERS, FoldMethod, Record


class Geld(Form, Ensembling, FoldMethod):
    """Bias + mu x variance over K x M fold models (Algorithm 1)."""

    kind: Literal["geld"] = "geld"

    published_name = "GELD"

    def objection(self, learner: Learner) -> str | None:
        if not isinstance(learner, EpochLearner):
            return NEEDS_EPOCHS if self.reuses_weights else None
        return NEEDS_HIDDEN_LAYERS if self.dropout and not learner.has_hidden_layers else None

    def score(self, record: Record, labels: Integers) -> Floats:
        return bias_and_variance(record["mean_log_probs"], labels, self.variance).geld(self.mu)
