"""Several people's votes on each row, and how far to trust each person (Dawid and Skene 1979)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geld.base.arrays import Floats, Integers, log_softmax

_STEPS = 15
_RIGHT, _WRONG = 9, 1
"""Imagined votes, so that a handful of rows does not make everybody careless."""
_USUAL_VOTES = 3
"""Imagined for each annotator, at everybody's accuracy."""
_STRENGTHS = (3, 10, 30, 100, 1000)
"""Imagined votes for each annotator and class, which err as everybody's do. The votes choose."""


@dataclass(frozen=True)
class DawidSkene:
    """An entry in each array for each vote."""

    rows: Integers
    annotators: Integers
    classes: Integers
    n_rows: int
    n_classes: int

    @property
    def sizes(self) -> Integers:
        """How many votes each row has."""
        return np.bincount(self.rows)

    def tally(self) -> Floats:
        counts = np.zeros((self.n_rows, self.n_classes))
        np.add.at(counts, (self.rows, self.classes), 1)
        return counts

    def consensus(self, log_prior: Floats | None = None, truth: Integers | None = None) -> Floats:
        """(N, C) chances of the true classes. `truth` is negative where it is not known.

        Without `log_prior`, which is what the features say, the votes alone decide.
        """
        tally = self.tally()
        if log_prior is None:
            log_prior = np.log((tally.sum(axis=0) + 1) / (tally.sum() + self.n_classes))
        known = np.flatnonzero(truth >= 0) if truth is not None else np.arange(0)
        logits = log_prior + np.log(2 * self.n_classes) * tally
        for _ in range(_STEPS):
            posterior = np.exp(log_softmax(logits))
            if truth is not None:
                posterior[known] = np.equal.outer(truth[known], np.arange(self.n_classes))
            logits = log_prior + self._cast @ np.log(self._chances(posterior))
        return np.exp(log_softmax(logits))

    def counts(self, posterior: Floats) -> tuple[Integers, Integers, Floats]:
        """Each annotator and class that occur together, and those votes by their true class."""
        return *np.divmod(self._pairs[0], self.n_classes), self._cast.T @ posterior

    def accuracies(self, posterior: Floats) -> Floats:
        """Of each annotator. One with few votes is taken to be like the others."""
        hits = np.bincount(self.annotators, posterior[self.rows, self.classes])
        usual = (hits.sum() + _RIGHT) / (len(self.rows) + _RIGHT + _WRONG)
        found: Floats = (hits + _USUAL_VOTES * usual) / (
            np.bincount(self.annotators) + _USUAL_VOTES
        )
        return found

    def _chances(self, posterior: Floats) -> Floats:
        """For each of those pairs and each true class: the chance that the annotator votes so."""
        from scipy.special import gammaln

        who, vote, counts = self.counts(posterior)
        accuracy, places = self.accuracies(posterior)[who], np.arange(len(who))
        errors = np.full((self.n_classes, self.n_classes), 10 / self.n_classes)
        np.add.at(errors, vote, counts)
        np.fill_diagonal(errors, 0)
        usual = (errors / errors.sum(axis=0))[vote] * (1 - accuracy)[:, None]
        usual[places, vote] = accuracy
        totals = np.add.reduceat(counts, np.flatnonzero(np.diff(who, prepend=-1)))

        def merit(strength: float) -> float:
            own = gammaln(counts + strength * usual) - gammaln(strength * usual)
            return float(own.sum() - (gammaln(totals + strength) - gammaln(strength)).sum())

        strength = max(_STRENGTHS, key=merit)
        chances: Floats = (counts + strength * usual) / (totals[who] + strength)
        return chances

    @cached_property
    def _pairs(self) -> tuple[Integers, Integers]:
        codes = self.annotators.astype(np.int64) * self.n_classes + self.classes
        return np.unique(codes, return_inverse=True)

    @cached_property
    def _cast(self) -> Any:
        """How often each row got each pair."""
        from scipy.sparse import csr_matrix

        codes, places = self._pairs
        return csr_matrix((np.ones(len(places)), (self.rows, places)), (self.n_rows, len(codes)))
