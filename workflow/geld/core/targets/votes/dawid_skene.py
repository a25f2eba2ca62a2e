"""Several people's votes on each row, and how far to trust each person (Dawid and Skene 1979)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, log_softmax

_STEPS = 15
_PRIOR_RIGHT, _PRIOR_WRONG = 9, 1
"""Pseudo-votes for the overall accuracy, so that a handful of rows cannot make it low."""
_PRIOR_VOTES = 3
"""Pseudo-votes for each annotator, at the overall accuracy."""
_PRIOR_STRENGTHS = (3, 10, 30, 100, 1000)
"""Pseudo-votes for each annotator and class, which err as everybody's do. The strength with the
highest marginal likelihood is used."""


@dataclass(frozen=True)
class DawidSkene:
    """The votes and their model. Each array has an entry for each vote."""

    rows: Integers
    annotators: Integers
    classes: Integers
    n_rows: int
    n_classes: int
    weights: Floats | None = None
    """How much each vote counts. A vote that copies another counts for less than one."""

    @property
    def sizes(self) -> Integers:
        """The number of votes on each row."""
        return np.bincount(self.rows)

    def tally(self) -> Floats:
        """The (N, C) weighted counts of the votes."""
        counts = np.zeros((self.n_rows, self.n_classes))
        np.add.at(counts, (self.rows, self.classes), self.vote_weights)
        return counts

    def on_rows(self, kept: Mask) -> Self:
        """The votes on some of the rows, which are numbered again."""
        votes = kept[self.rows]
        return replace(
            self,
            rows=(np.cumsum(kept) - 1)[self.rows[votes]],
            annotators=self.annotators[votes],
            classes=self.classes[votes],
            n_rows=int(kept.sum()),
            weights=self.vote_weights[votes],
        )

    def consensus(self, log_prior: Floats | None = None, truth: Integers | None = None) -> Floats:
        """The (N, C) posterior of the true classes. `truth` is negative where it is not known.

        `log_prior` is what the features say. Without it the votes alone decide.
        """
        tally, steps = self.tally(), _STEPS
        if log_prior is None:
            log_prior = np.log((tally.sum(axis=0) + 1) / (tally.sum() + self.n_classes))
            if len(np.unique(self.annotators)) == 2:
                # Nothing shows which of two annotators is right, and a fit would favour one of
                # them by accident. The models would then learn that one's mistakes.
                log_prior, steps = np.zeros(self.n_classes), 0
        known = np.flatnonzero(truth >= 0) if truth is not None else np.arange(0)
        logits = log_prior + np.log(2 * self.n_classes) * tally
        weighted = self._incidence(self.vote_weights)
        for _ in range(steps):
            posterior = np.exp(log_softmax(logits))
            if truth is not None:
                posterior[known] = np.equal.outer(truth[known], np.arange(self.n_classes))
            logits = log_prior + weighted @ np.log(self._vote_probabilities(posterior))
        return np.exp(log_softmax(logits))

    def counts(self, posterior: Floats) -> tuple[Integers, Integers, Floats]:
        """For each annotator and each class that they voted for: the annotator, that class, and
        the expected number of those votes by their true class."""
        return *np.divmod(self._pairs[0], self.n_classes), self._cast.T @ posterior

    def accuracies(self, posterior: Floats) -> Floats:
        """Each annotator's accuracy. One with few votes is taken to be like the others."""
        hits = np.bincount(self.annotators, posterior[self.rows, self.classes])
        overall = (hits.sum() + _PRIOR_RIGHT) / (len(self.rows) + _PRIOR_RIGHT + _PRIOR_WRONG)
        votes = np.bincount(self.annotators)
        accuracies: Floats = (hits + _PRIOR_VOTES * overall) / (votes + _PRIOR_VOTES)
        return accuracies

    def _vote_probabilities(self, posterior: Floats) -> Floats:
        """P(vote | true class), with a row for each pair of annotator and vote in `counts`."""
        from scipy.special import gammaln

        who, vote, counts = self.counts(posterior)
        accuracy, places = self.accuracies(posterior)[who], np.arange(len(who))
        errors = np.full((self.n_classes, self.n_classes), 10 / self.n_classes)
        np.add.at(errors, vote, counts)
        np.fill_diagonal(errors, 0)
        prior = (errors / errors.sum(axis=0))[vote] * (1 - accuracy)[:, None]
        prior[places, vote] = accuracy
        is_first = np.diff(who, prepend=-1) > 0
        totals = np.add.reduceat(counts, np.flatnonzero(is_first))

        def marginal_likelihood(strength: float) -> float:
            own = gammaln(counts + strength * prior) - gammaln(strength * prior)
            return float(own.sum() - (gammaln(totals + strength) - gammaln(strength)).sum())

        strength = max(_PRIOR_STRENGTHS, key=marginal_likelihood)
        own_totals = totals[np.cumsum(is_first) - 1]
        probabilities: Floats = (counts + strength * prior) / (own_totals + strength)
        return probabilities

    @property
    def vote_weights(self) -> Floats:
        return np.ones(len(self.rows)) if self.weights is None else self.weights

    @cached_property
    def _pairs(self) -> tuple[Integers, Integers]:
        """The codes of the pairs of annotator and class that occur, and each vote's pair."""
        codes = self.annotators.astype(np.int64) * self.n_classes + self.classes
        return np.unique(codes, return_inverse=True)

    @cached_property
    def _cast(self) -> Any:
        return self._incidence(np.ones(len(self.rows)))

    def _incidence(self, values: Floats) -> Any:
        """A sparse matrix of rows by pairs, with a value for each vote."""
        from scipy.sparse import csr_matrix

        codes, places = self._pairs
        return csr_matrix((values, (self.rows, places)), (self.n_rows, len(codes)))
