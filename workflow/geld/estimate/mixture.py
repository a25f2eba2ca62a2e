"""The model of a given label: a hidden true class, and a labeller who may mistake it.

    P(z | x)    = softmax(sharpness * (s + mixing @ s) + bias)[z]
    P(y | z, x) is proportional to exp(odds[z, y] + resemblance * s[y])

`s` are a row's out-of-fold scores. Arrays here have a row for each class and a column for each
sample, because NumPy sums over a few classes many times faster that way.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geld.arrays import Floats, Integers, log_softmax


def by_class(scores: Floats) -> Floats:
    """(N, C) scores as the methods here take them."""
    return np.array(scores.T, dtype=np.float64, order="C")


@dataclass(frozen=True)
class Gradient:
    """Of a log-likelihood, by the fields of `Mixture`."""

    value: float
    sharpness: float
    mixing: Floats | float
    bias: Floats
    odds: Floats | float = 0.0
    resemblance: float = 0.0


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
        total: Floats = self._joint(scores, labels).sum(axis=0)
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
        likelihood = posterior.sum(axis=0)
        posterior *= weights / likelihood

        by_odds = np.zeros_like(table)
        present, starts = np.unique(labels, return_index=True)
        by_odds[:, present] = np.add.reduceat(posterior, starts, axis=1)
        by_resemblance = 0.0
        if looks is None or normaliser is None:
            by_odds -= table * by_odds.sum(axis=1, keepdims=True)
        else:
            posterior /= normaliser
            by_odds -= table * (posterior @ looks.T)
            expected = np.vdot(table.T @ posterior, looks * scores)
            by_resemblance = float(weights @ scores[labels, np.arange(len(labels))] - expected)

        chance *= weights / likelihood
        weighted = belief * (decisiveness * weights)
        chance += 2 * weighted
        head = self._through_belief(scores, mixed, belief, chance)
        value = weights @ np.log(likelihood) + self._seen * np.vdot(weighted, belief)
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
        mixed = scores if self.mixing is None else scores + self.mixing @ scores
        belief = self.sharpness * mixed
        belief += self.bias[:, None]
        belief -= belief.max(axis=0)
        np.exp(belief, out=belief)
        belief /= belief.sum(axis=0)
        return mixed, belief

    @property
    def _seen(self) -> float:
        return 1 - self.unseen * len(self.bias)

    def _hedged(self, belief: Floats) -> Floats:
        return belief * self._seen + self.unseen

    def _channel(
        self, scores: Floats, labels: Integers
    ) -> tuple[Floats, Floats, Floats | None, Floats | None]:
        """P(y | z, x) for every z, and its parts."""
        table = self.table
        chance = table.take(labels, axis=1)
        if not self.resemblance:
            return chance, table, None, None
        looks = np.exp(self.resemblance * (scores - scores.max(axis=0)))
        normaliser = table @ looks
        chance *= looks[labels, np.arange(len(labels))]
        chance /= normaliser
        return chance, table, looks, normaliser

    def _through_belief(
        self, scores: Floats, mixed: Floats, belief: Floats, by_belief: Floats
    ) -> tuple[float, Floats | float, Floats]:
        """Carries a gradient by P(z | x) back to the sharpness, the mixing and the bias."""
        by_logits = by_belief - np.einsum("cn,cn->n", by_belief, belief)
        by_logits *= belief
        by_mixing: Floats | float = 0.0
        if self.mixing is not None:
            by_mixing = self._seen * self.sharpness * (by_logits @ scores.T)
        by_sharpness = self._seen * float(np.vdot(by_logits, mixed))
        return by_sharpness, by_mixing, self._seen * by_logits.sum(axis=1)
