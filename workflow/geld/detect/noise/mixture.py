"""The model of a given label y: a hidden true class z, and a labeller who may mistake it.

    P(z | x)    = softmax(sharpness * (s + mixing @ s) + bias)[z]
    P(y | z, x) is proportional to exp(odds[z, y] + resemblance * s[y])

`s` are a row's out-of-fold logits. Arrays here have a row for each class and a column for each
sample, because NumPy sums over a few classes many times faster that way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from geld.base.arrays import Floats, Integers, log_softmax

MOST_CLASSES_IN_FULL = 256
"""Above it, the parts of the model that cost C x C steps for each row are left out."""
_LEAST_PROBABILITY = 1e-25
"""It keeps the wild steps of a line search within the range of single precision."""
_LEAST_LOGIT = -40
"""Lower ones would give subnormal numbers, which are many times slower."""


def by_class(logits: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """(N, C) logits in the layout that `Mixture` takes. It computes in their precision."""
    return np.array(logits.T, dtype=dtype, order="C")


class Counts(NamedTuple):
    """The expected number of rows of each true class, for each of these given labels."""

    labels: Integers
    rows: Floats


@dataclass(frozen=True)
class Gradient:
    """A log-likelihood, and its derivatives by the fields of `Mixture`."""

    value: float
    sharpness: float
    mixing: Floats | float
    bias: Floats
    odds: Floats | float = 0.0
    resemblance: float = 0.0
    counts: Counts | None = None
    """Without resemblance it replaces `odds`, which costs C x C steps however few the rows."""


@dataclass(frozen=True)
class Mixture:
    sharpness: float
    """Models that learnt wrong labels are less sure of the true class than they could be."""
    mixing: Floats | None
    """(C, C) undoes what systematic errors taught the models: one class's logit in another's."""
    bias: Floats
    odds: Floats
    """(C, C) log-odds of each given label (column) against the true class (row)."""
    resemblance: float
    """How strongly wrong labels are drawn to the classes that a sample looks like."""

    @cached_property
    def transition(self) -> Floats:
        """P(y | z) for a row that resembles all classes alike."""
        return np.exp(log_softmax(self.odds))

    def odds_gradient(self, parts: Sequence[Gradient]) -> Floats:
        """The sum of the parts' derivatives by the odds."""
        total = np.zeros_like(self.odds)
        for part in parts:
            if part.counts is not None:
                total[:, part.counts.labels] += part.counts.rows
        total -= self.transition * total.sum(axis=1, keepdims=True)
        return total + sum(part.odds for part in parts)

    def true_classes(self, logits: Floats) -> Floats:
        """P(z | x): the verdict without the given label."""
        return self._softmax(self._mixed(logits))

    def posterior(self, logits: Floats, labels: Integers) -> Floats:
        """P(z | x, y)."""
        joint = self.true_classes(logits) * self._channel(logits, labels)[0]
        posterior: Floats = joint / joint.sum(axis=0)
        return posterior

    def of_given(
        self, logits: Floats, labels: Integers, weights: Floats, decisiveness: float
    ) -> Gradient:
        """The log-likelihood of labels that may be wrong. They must be in ascending order.

        Each row also earns `decisiveness` times the sum of the squares of its P(z | x).
        """
        mixed = self._mixed(logits)
        prior = self._softmax(mixed)
        channel, transition, pull, normaliser = self._channel(logits, labels)
        posterior = prior * channel
        likelihood = posterior.sum(axis=0) + _LEAST_PROBABILITY
        gains = (weights / likelihood).astype(logits.dtype, copy=False)
        posterior *= gains

        starts = np.flatnonzero(np.diff(labels, prepend=-1))
        counts = Counts(labels[starts], np.add.reduceat(posterior, starts, axis=1))
        by_prior = channel
        by_prior *= gains
        value = weights @ np.log(likelihood)
        if decisiveness:
            weighted = prior * (decisiveness * weights).astype(logits.dtype, copy=False)
            value += _dot(weighted, prior)
            by_prior += 2 * weighted
        head = self._through_softmax(logits, mixed, prior, by_prior)
        if pull is None or normaliser is None:
            return Gradient(float(value), *head, counts=counts)

        posterior /= normaliser
        by_odds = -transition * (posterior @ pull.T)
        by_odds[:, counts.labels] += counts.rows
        pull *= logits
        expected = _dot(transition.T @ posterior, pull)
        by_resemblance = float(weights @ _at_labels(logits, labels) - expected)
        return Gradient(float(value), *head, by_odds, by_resemblance)

    def of_trusted(self, logits: Floats, labels: Integers, weights: Floats) -> Gradient:
        """The log-likelihood of labels that are known to be true."""
        mixed = self._mixed(logits)
        prior = self._softmax(mixed)
        cells = labels, np.arange(len(labels))
        by_prior = np.zeros_like(prior)
        by_prior[cells] = weights / prior[cells]
        value = float(weights @ np.log(prior[cells]))
        return Gradient(value, *self._through_softmax(logits, mixed, prior, by_prior))

    def _mixed(self, logits: Floats) -> Floats:
        if self.mixing is None:
            return logits
        mixed: Floats = (np.eye(len(logits)) + self.mixing).astype(logits.dtype) @ logits
        return mixed

    def _softmax(self, mixed: Floats) -> Floats:
        values = float(self.sharpness) * mixed
        values += self.bias[:, None].astype(mixed.dtype, copy=False)
        values -= values.max(axis=0)
        np.maximum(values, _LEAST_LOGIT, out=values)
        np.exp(values, out=values)
        values /= values.sum(axis=0)
        return values

    def _channel(
        self, logits: Floats, labels: Integers
    ) -> tuple[Floats, Floats, Floats | None, Floats | None]:
        """P(y | z, x) for every z, and then its factors: the transition matrix, each label's pull
        by resemblance, and the normaliser."""
        if not self.resemblance:
            present, places = np.unique(labels, return_inverse=True)
            columns = self.transition.take(present, axis=1).astype(logits.dtype)
            return columns.take(places, axis=1), self.transition, None, None
        transition = np.maximum(self.transition, _LEAST_PROBABILITY).astype(logits.dtype)
        pull = logits - logits.max(axis=0)
        pull *= self.resemblance
        np.exp(pull, out=pull)
        normaliser = transition @ pull
        channel = transition.take(labels, axis=1)
        channel *= _at_labels(pull, labels)
        channel /= normaliser
        return channel, transition, pull, normaliser

    def _through_softmax(
        self, logits: Floats, mixed: Floats, prior: Floats, by_prior: Floats
    ) -> tuple[float, Floats | float, Floats]:
        """Carries a derivative by P(z | x), which it overwrites, to the sharpness, mixing and
        bias."""
        by_logits = by_prior
        by_logits -= np.einsum("cn,cn->n", by_prior, prior)
        by_logits *= prior
        by_mixing = 0.0 if self.mixing is None else self.sharpness * (by_logits @ logits.T)
        return _dot(by_logits, mixed), by_mixing, by_logits.sum(axis=1).astype(np.float64)


def _dot(first: Floats, second: Floats) -> float:
    """Takes short sums in the arrays' own precision, and their total in double."""
    return float(np.vecdot(first, second).sum(dtype=np.float64))


def _at_labels(values: Floats, labels: Integers) -> Floats:
    """Each sample's value in the row of its label. One flat index is faster than two."""
    return values.take(np.multiply(labels, len(labels), dtype=np.intp) + np.arange(len(labels)))
