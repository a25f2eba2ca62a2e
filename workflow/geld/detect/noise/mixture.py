"""The model of a given label: a hidden true class, and a labeller who may mistake it.

    P(z | x)    = softmax(sharpness * (s + mixing @ s) + bias)[z]
    P(y | z, x) is proportional to exp(odds[z, y] + resemblance * s[y])

`s` are a row's out-of-fold scores. Arrays here have a row for each class and a column for each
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
_LEAST_CHANCE = 1e-25
"""Keeps the wild steps of a line search within the range of single precision."""


def by_class(scores: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """(N, C) scores as the methods here take them. They compute in the precision of the scores."""
    return np.array(scores.T, dtype=dtype, order="C")


class Counts(NamedTuple):
    """The expected number of rows of each true class, for each of these given labels."""

    labels: Integers
    rows: Floats


@dataclass(frozen=True)
class Gradient:
    """Of a log-likelihood, by the fields of `Mixture`."""

    value: float
    sharpness: float
    mixing: Floats | float
    bias: Floats
    odds: Floats | float = 0.0
    resemblance: float = 0.0
    counts: Counts | None = None
    """Without resemblance it stands for `odds`, which costs C x C steps however few the rows."""


@dataclass(frozen=True)
class Mixture:
    sharpness: float
    """Models that learnt wrong labels are less sure of the true class than they may be."""
    mixing: Floats | None
    """(C, C) undoes what systematic errors taught the models: one class's score on another."""
    bias: Floats
    odds: Floats
    """(C, C) log-odds of each given label (column) against the true class (row)."""
    resemblance: float
    """How strongly wrong labels are drawn to the classes that a sample looks like."""
    unseen: float
    """The chance, for any class, that a row belongs to it yet resembles none of its members."""

    @cached_property
    def table(self) -> Floats:
        """P(y | z) for a row that looks like all classes alike."""
        return np.exp(log_softmax(self.odds))

    def by_odds(self, parts: Sequence[Gradient]) -> Floats:
        """The sum of the parts' gradients by the odds."""
        total = np.zeros_like(self.odds)
        for part in parts:
            if part.counts is not None:
                total[:, part.counts.labels] += part.counts.rows
        total -= self.table * total.sum(axis=1, keepdims=True)
        return total + sum(part.odds for part in parts)

    def posterior(self, scores: Floats, labels: Integers) -> Floats:
        """P(z | x, y)."""
        joint = self._joint(scores, labels)
        posterior: Floats = joint / joint.sum(axis=0)
        return posterior

    def true_classes(self, scores: Floats) -> Floats:
        """P(z | x): the verdict without the given label."""
        return self._hedged(self._belief(scores)[1])

    def likelihood(self, scores: Floats, labels: Integers) -> Floats:
        """P(y | x)."""
        total: Floats = self._joint(scores, labels).sum(axis=0) + _LEAST_CHANCE
        return total

    def of_given(
        self, scores: Floats, labels: Integers, weights: Floats, decisiveness: float
    ) -> Gradient:
        """The log-likelihood of labels that may be wrong. They must be in ascending order.

        Each row also earns `decisiveness` times the sum of the squares of its P(z | x).
        """
        mixed, belief = self._belief(scores)
        chance, table, looks, normaliser = self._channel(scores, labels)
        posterior = self._hedged(belief) * chance
        likelihood = posterior.sum(axis=0) + _LEAST_CHANCE
        gains = (weights / likelihood).astype(scores.dtype, copy=False)
        posterior *= gains

        starts = np.flatnonzero(np.diff(labels, prepend=-1))
        counts = Counts(labels[starts], np.add.reduceat(posterior, starts, axis=1))
        chance *= gains
        value = weights @ np.log(likelihood)
        if decisiveness:
            weighted = belief * (decisiveness * weights).astype(scores.dtype, copy=False)
            value += self._seen * _dot(weighted, belief)
            weighted *= 2
            chance += weighted
        head = self._through_belief(scores, mixed, belief, chance)
        if looks is None or normaliser is None:
            return Gradient(float(value), *head, counts=counts)

        posterior /= normaliser
        by_odds = -table * (posterior @ looks.T)
        by_odds[:, counts.labels] += counts.rows
        looks *= scores
        expected = _dot(table.T @ posterior, looks)
        by_resemblance = float(weights @ _at_labels(scores, labels) - expected)
        return Gradient(float(value), *head, by_odds, by_resemblance)

    def of_trusted(self, scores: Floats, labels: Integers, weights: Floats) -> Gradient:
        """The log-likelihood of labels that are known to be true."""
        mixed, belief = self._belief(scores)
        cells = labels, np.arange(len(labels))
        likelihood = self._hedged(belief[cells])
        by_belief = np.zeros_like(belief)
        by_belief[cells] = weights / likelihood
        head = self._through_belief(scores, mixed, belief, by_belief)
        return Gradient(float(weights @ np.log(likelihood)), *head)

    def _joint(self, scores: Floats, labels: Integers) -> Floats:
        return self.true_classes(scores) * self._channel(scores, labels)[0]

    def _belief(self, scores: Floats) -> tuple[Floats, Floats]:
        mixed = scores
        if self.mixing is not None:
            mixed = (np.eye(len(scores)) + self.mixing).astype(scores.dtype) @ scores
        belief = float(self.sharpness) * mixed
        belief += self.bias[:, None].astype(scores.dtype, copy=False)
        belief -= belief.max(axis=0)
        if scores.dtype == np.float32:  # Subnormal numbers are many times slower.
            np.maximum(belief, -40, out=belief)
        np.exp(belief, out=belief)
        belief /= belief.sum(axis=0)
        return mixed, belief

    @property
    def _seen(self) -> float:
        return 1 - self.unseen * len(self.bias)

    def _hedged(self, belief: Floats) -> Floats:
        hedged = belief * self._seen
        hedged += self.unseen
        return hedged

    def _channel(
        self, scores: Floats, labels: Integers
    ) -> tuple[Floats, Floats, Floats | None, Floats | None]:
        """P(y | z, x) for every z, and its parts."""
        if not self.resemblance:
            present, places = np.unique(labels, return_inverse=True)
            chance = self.table.take(present, axis=1).astype(scores.dtype).take(places, axis=1)
            return chance, self.table, None, None
        table = np.maximum(self.table, _LEAST_CHANCE).astype(scores.dtype)
        chance = table.take(labels, axis=1)
        looks = scores - scores.max(axis=0)
        looks *= self.resemblance
        np.exp(looks, out=looks)
        normaliser = table @ looks
        chance *= _at_labels(looks, labels)
        chance /= normaliser
        return chance, table, looks, normaliser

    def _through_belief(
        self, scores: Floats, mixed: Floats, belief: Floats, by_belief: Floats
    ) -> tuple[float, Floats | float, Floats]:
        """Carries a gradient by P(z | x) back to the sharpness, mixing and bias, in its place."""
        by_logits = by_belief
        by_logits -= np.einsum("cn,cn->n", by_belief, belief)
        by_logits *= belief
        by_mixing: Floats | float = 0.0
        if self.mixing is not None:
            by_mixing = self._seen * self.sharpness * (by_logits @ scores.T)
        by_sharpness = self._seen * _dot(by_logits, mixed)
        return by_sharpness, by_mixing, self._seen * by_logits.sum(axis=1).astype(np.float64)


def _dot(first: Floats, second: Floats) -> float:
    """Short sums in the arrays' own precision, and their total in double."""
    return float(np.vecdot(first, second).sum(dtype=np.float64))


def _at_labels(values: Floats, labels: Integers) -> Floats:
    """Each sample's value in the row of its label. One flat index is faster than two."""
    return values.take(np.multiply(labels, len(labels), dtype=np.intp) + np.arange(len(labels)))
