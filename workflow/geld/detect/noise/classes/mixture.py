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

from geld.base.arrays import Floats, Integers, softmax

MOST_CLASSES_IN_FULL = 256
"""Above it, the parts of the model that cost C x C steps for each row are left out."""
LEAST_PROBABILITY = 1e-25
"""It keeps the wild steps of a line search within the range of single precision."""
_LEAST_LOGIT = -40
"""Lower ones would give subnormal numbers, which are many times slower."""


def normalised(logits: Floats) -> Floats:
    """Turns each column of logits into probabilities, in place."""
    logits -= logits.max(axis=0)
    np.exp(logits.clip(_LEAST_LOGIT, 0, out=logits), out=logits)
    logits /= logits.sum(axis=0)
    return logits


class Counts(NamedTuple):
    """The expected numbers of rows with a true class and a given label."""

    cells: Integers
    """Flat positions in a (C, C) matrix. One may come several times."""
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
        return softmax(self.odds)

    @cached_property
    def _by_label(self) -> Floats:
        """The transposed transition matrix, whose rows are quicker to gather than its columns."""
        return np.ascontiguousarray(self.transition.T)

    def odds_gradient(self, parts: Sequence[Gradient]) -> Floats:
        """The sum of the parts' derivatives by the odds."""
        total = np.zeros(self.odds.shape)
        for part in parts:
            if part.counts is None:
                total += part.odds
            else:
                cells, rows = part.counts
                np.add.at(total.ravel(), cells.ravel(), rows.ravel().astype(np.float64))
        # What the parts' own derivatives add to a row sums to zero, so this acts on the counts.
        total -= self.transition * total.sum(axis=1, keepdims=True)
        return total

    def true_classes(self, logits: Floats) -> Floats:
        """P(z | x): the verdict without the given label."""
        return self._softmax(self._mixed(logits))

    def posterior(self, logits: Floats, labels: Integers) -> Floats:
        """P(z | x, y)."""
        joint = self.true_classes(logits)
        joint *= self._channel(logits, labels)[0]
        joint /= joint.sum(axis=0)
        return joint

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
        likelihood = posterior.sum(axis=0) + LEAST_PROBABILITY
        gains = (weights / likelihood).astype(logits.dtype, copy=False)
        posterior *= gains

        starts = np.append(0, 1 + np.flatnonzero(labels[1:] != labels[:-1]))
        counts = np.add.reduceat(posterior, starts, axis=1)
        by_prior = channel
        by_prior *= gains
        value = weights @ np.log(likelihood)
        if decisiveness:
            weighted = prior * (decisiveness * weights).astype(logits.dtype, copy=False)
            value += _dot(weighted, prior)
            by_prior += 2 * weighted
        head = self._through_softmax(logits, mixed, prior, by_prior)
        if pull is None or normaliser is None:
            cells = len(logits) * np.arange(len(logits))[:, None] + labels[starts]
            return Gradient(float(value), *head, counts=Counts(cells, counts))

        posterior /= normaliser
        by_odds = -transition * (posterior @ pull.T)
        by_odds[:, labels[starts]] += counts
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
        return normalised(values)

    def _channel(
        self, logits: Floats, labels: Integers
    ) -> tuple[Floats, Floats, Floats | None, Floats | None]:
        """P(y | z, x) for every z, and then its factors: the transition matrix, each label's pull
        by resemblance, and the normaliser."""
        if len(logits) > MOST_CLASSES_IN_FULL and not self.resemblance:
            return self._by_label.take(labels, axis=0).T, self.transition, None, None
        transition = np.maximum(self.transition, LEAST_PROBABILITY).astype(logits.dtype)
        if not self.resemblance:
            return transition.take(labels, axis=1), transition, None, None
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
