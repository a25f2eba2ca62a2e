"""An example for classification, which the paper lacks: two classes either side of a wave.

A logistic regression on Gaussian bumps learns it by gradient descent, from few and noisy labels.
It can overfit, and its hyper-parameter is the number of steps.
"""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.seeds import Seeds
from geld.core.measure import Decomposition
from geld.paper.theory.complexity import expected_complexity, squared_norm
from geld.paper.theory.curves import Curves
from geld.paper.theory.examples import TRAINING_SETS
from geld.paper.theory.terms import classification_terms
from geld.paper.theory.weights import focal_weights

TRAINING_SIZE = 60
TEST_SIZE = 500
FLIPPED = 0.1
STEPS = 400
GAMMAS = range(-4, 5)
"""The values of gamma in the paper's Figure 6."""

_SIDE = np.linspace(-1, 1, 7)
_CENTRES = np.stack(np.meshgrid(_SIDE, _SIDE), axis=-1).reshape(-1, 2)
_CHECKPOINTS = np.unique(np.geomspace(1, 4 * STEPS, 24).round().astype(int))


def boundary(first: Floats) -> Floats:
    """A point is of class 1 if its second coordinate is above this function of its first."""
    second: Floats = 0.5 * np.sin(np.pi * first)
    return second


def true_labels(points: Floats) -> Integers:
    return (points[..., 1] > boundary(points[..., 0])).astype(np.int64)


def bumps(points: Floats) -> Floats:
    """The features: a Gaussian around each node of a lattice, as wide as its spacing."""
    distances = squared_norm(points[..., None, :] - _CENTRES)
    features: Floats = np.exp(-distances / (2 * (_SIDE[1] - _SIDE[0]) ** 2))
    return features


@dataclass(frozen=True)
class Wave:
    points: Floats
    """The training points, of shape (training sets, samples, 2)."""
    labels: Integers
    """The labels that training gets, of which some are flipped."""
    test_points: Floats

    def train(self, gamma: float, steps: int = STEPS) -> Floats:
        """(steps, training sets, features): the coefficients after each step.

        A step weights the samples' cross-entropies by Eq. 28 under the current model. The weights
        sum to one, so that gamma shifts the emphasis and leaves the size of the step alone.
        """
        signed = bumps(self.points) * (2 * self.labels[..., None] - 1)
        path = np.zeros((steps + 1, len(signed), len(_CENTRES)))
        for step in range(steps):
            probabilities = 1 / (1 + np.exp(-(signed @ path[step, ..., None])[..., 0]))
            weights = focal_weights(probabilities, gamma)
            pull = (1 - probabilities) * weights / weights.sum(axis=1, keepdims=True)
            path[step + 1] = path[step] + (pull[..., None, :] @ signed)[..., 0, :]
        return path[1:]

    def terms(self, coefficients: Floats) -> Decomposition:
        """Bias and variance of the test samples, against their true labels."""
        logits = coefficients @ bumps(self.test_points).T
        log_probs = -np.logaddexp(0, np.stack([logits, -logits], axis=-1))
        return classification_terms(log_probs, true_labels(self.test_points))

    def curves(self) -> Curves:
        """The test samples' curves along an unweighted run. A setting is a number of steps."""
        path = self.train(0, _CHECKPOINTS[-1])[_CHECKPOINTS - 1]
        terms = [self.terms(coefficients) for coefficients in path]
        return Curves.by_complexity(
            _CHECKPOINTS,
            expected_complexity(squared_norm(path).T),
            np.stack([term.bias for term in terms]),
            np.stack([term.variance for term in terms]),
        )


def draw_wave(seeds: Seeds) -> Wave:
    rng = seeds.generator("wave")
    points = rng.uniform(-1, 1, (TRAINING_SETS, TRAINING_SIZE, 2))
    flipped = rng.random(points.shape[:2]) < FLIPPED
    return Wave(points, true_labels(points) ^ flipped, rng.uniform(-1, 1, (TEST_SIZE, 2)))


def error_rates(coefficients: Floats, points: Floats, labels: Integers) -> Floats:
    """Each model's share of wrong answers, on its own points or on points common to all."""
    rates: Floats = (((bumps(points) @ coefficients[..., None])[..., 0] > 0) != labels).mean(axis=1)
    return rates
