"""Each sample's bias and variance over many training sets (Definition 1, Eqs. 12-14).

In both cases they sum to the sample's error, the mean loss of the models.
"""

from geld.base.arrays import Floats, Integers
from geld.core.ensemble import Ensemble
from geld.core.measure import Decomposition, bias_and_variance
from geld.core.targets.classification.target import ClassificationTarget


def regression_terms(predictions: Floats, targets: Floats) -> Decomposition:
    """Bias and variance under the squared error. Models lie on the first axis of `predictions`.

    Against noise-free targets the irreducible noise of Eq. 2 is zero.
    """
    return Decomposition((targets - predictions.mean(axis=0)) ** 2, predictions.var(axis=0))


def classification_terms(log_probs: Floats, labels: Integers) -> Decomposition:
    """Bias and variance under the cross-entropy, from (models, samples, classes) log p."""
    ensemble = Ensemble(log_probs.shape[1], ClassificationTarget.numbered(log_probs.shape[2]))
    for model in log_probs:
        ensemble.add(model)
    return bias_and_variance(ensemble.mean(), labels, "kl")
