"""Each sample's bias and variance over many training sets (Definition 1, Eqs. 12-14).

In both cases they sum to the sample's error, the mean loss of the models.
"""

from geld.base.arrays import Floats, Integers
from geld.core.ensemble import Ensemble
from geld.core.measure import Decomposition, bias_and_variance
from geld.core.targets.classification.target import ClassificationTarget


def regression_terms(predictions: Floats, targets: Floats) -> Decomposition:
    """Under the squared error. `predictions` has a model on its first axis, a sample on its last.

    Against noise-free targets the irreducible noise of Eq. 2 is zero.
    """
    return Decomposition((targets - predictions.mean(axis=0)) ** 2, predictions.var(axis=0))


def classification_terms(log_probs: Floats, labels: Integers) -> Decomposition:
    """Under the cross-entropy, from (models, samples, classes) log-probabilities."""
    ensemble = Ensemble(log_probs.shape[1], ClassificationTarget.numbered(log_probs.shape[2]))
    for model in log_probs:
        ensemble.add(model)
    return bias_and_variance(ensemble.mean(), labels, "kl")
