"""The sample weights of the classical methods in section 5.2 (Eqs. 22-30)."""

import numpy as np

from geld.base.arrays import Floats, log_softmax
from geld.base.errors import GeldError


def adaboost_weights(previous: Floats, margins: Floats, alpha: float) -> Floats:
    """AdaBoost's weights (Eq. 22). A margin is 1 where the last classifier was right, else -1."""
    return _reweighted(previous, -alpha * margins)


def adaboost_weights_by_difficulty(previous: Floats, coefficients: Floats, alpha: float) -> Floats:
    """Eqs. 23 and 24: Eq. 22, with the hard samples (LDC > 1) for the misclassified ones."""
    return adaboost_weights(previous, np.where(coefficients > 1, -1.0, 1.0), alpha)


def soft_margin_weights(
    previous: Floats, margins: Floats, alpha: float, c: float, zeta: Floats, b: float
) -> Floats:
    """Eq. 25. `zeta` is each sample's mean weight so far, and `c` how much that holds it back."""
    return _reweighted(previous, -alpha * margins - c * zeta * abs(b))


def self_paced_objective(losses: Floats, weights: Floats, threshold: float) -> float:
    """The objective of self-paced learning for a fixed model (Eq. 26)."""
    return float(weights @ (losses - threshold))


def self_paced_weights(difficulty: Floats, threshold: float) -> Floats:
    """Eq. 27: the weights that minimise Eq. 26."""
    return (difficulty <= threshold).astype(np.float64)


def focal_weights(probabilities: Floats, gamma: float | Floats) -> Floats:
    """The focal weights (Eq. 28), from the probability of each sample's own label."""
    return (1 - probabilities) ** gamma


def focal_loss(probabilities: Floats, gamma: float) -> Floats:
    """The cross-entropy times Eq. 28."""
    loss: Floats = -focal_weights(probabilities, gamma) * np.log(probabilities)
    return loss


def difficulty_weights(difficulty: Floats, gamma: float) -> Floats:
    """Eq. 29, which Eq. 30 takes `focal_weights` to approximate."""
    if not (difficulty > 0).all():
        raise GeldError("Eq. 29 needs difficulties above zero. Use their ranks.")
    weights: Floats = (difficulty / difficulty.max()) ** gamma
    return weights


def _reweighted(previous: Floats, exponents: Floats) -> Floats:
    """`previous` times exp(`exponents`), summing to one, and finite for any exponents."""
    with np.errstate(divide="ignore"):
        weights: Floats = np.exp(log_softmax((np.log(previous) + exponents)[None]))[0]
    return weights
