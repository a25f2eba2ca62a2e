"""The mixture's likelihood among very many classes, of which only a few matter to any one row.

A row keeps its label and its likeliest classes. A few random classes stand for all the others, as
in a sampled softmax (Jean et al. 2015). A step of the fit then costs the same for any number of
classes. The mixture has neither mixing nor resemblance here.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.detect.noise.classes.mixture import (
    LEAST_PROBABILITY,
    Counts,
    Gradient,
    Mixture,
    normalised,
)

_LIKELIEST, _RANDOM = 12, 8


@dataclass(frozen=True)
class Shortlists:
    """Each array but `weights` has a row for each place on the list and a column for each row."""

    classes: Integers
    logits: Floats
    log_counts: Floats
    """The logarithm of the number of classes that each place stands for."""
    cells: Integers
    """The flat position of each class and the row's label in a (C, C) matrix."""
    weights: Floats

    @classmethod
    def of(
        cls, logits: Floats, labels: Integers, weights: Floats, rng: np.random.Generator
    ) -> Self:
        """From (N, C) logits."""
        (n_rows, width), rows = logits.shape, np.arange(len(logits))
        ranked = -logits
        ranked[rows, labels] = -np.inf
        likeliest = np.argpartition(ranked, _LIKELIEST, axis=1)[:, :_LIKELIEST].T
        drawn = rng.integers(width, size=(_RANDOM, n_rows))
        is_listed = (drawn[:, None] == likeliest).any(axis=1)
        of_drawn = np.where(is_listed, -np.inf, np.log(width / _RANDOM))
        log_counts = np.vstack([np.zeros(likeliest.shape), of_drawn], dtype=np.float32)
        classes = np.vstack([likeliest, drawn])
        return cls(classes, logits[rows, classes], log_counts, classes * width + labels, weights)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.ascontiguousarray(np.concatenate(each, axis=-1)) for each in columns))

    def log_likelihood(self, mixture: Mixture, decisiveness: float) -> Gradient:
        """As `Mixture.of_given`. Only the likeliest classes earn the reward for decisiveness."""
        values = float(mixture.sharpness) * self.logits + self.log_counts
        values += mixture.bias.astype(values.dtype).take(self.classes)
        prior = normalised(values)
        by_prior = mixture.transition.take(self.cells).astype(prior.dtype)
        likelihood = np.einsum("kn,kn->n", prior, by_prior) + LEAST_PROBABILITY
        by_prior *= (self.weights / likelihood).astype(prior.dtype)
        counts = Counts(self.cells, prior * by_prior)

        listed = prior[:_LIKELIEST]
        rewards = np.log(likelihood) + decisiveness * np.einsum("kn,kn->n", listed, listed)
        by_prior[:_LIKELIEST] += listed * (2 * decisiveness * self.weights).astype(prior.dtype)
        by_logits = prior * (by_prior - np.einsum("kn,kn->n", by_prior, prior))
        by_bias = np.bincount(self.classes.ravel(), by_logits.ravel(), len(mixture.bias))
        return Gradient(
            value=float(self.weights @ rewards),
            sharpness=float(np.einsum("kn,kn->n", by_logits, self.logits).sum(dtype=np.float64)),
            mixing=0.0,
            bias=by_bias.astype(float),
            counts=counts,
        )
