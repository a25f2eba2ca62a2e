"""The error model of votes: the features vote too, beside annotators of unequal skill."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from geld.base.arrays import Floats, Integers, log_softmax
from geld.core.scores import ranks
from geld.core.targets.votes.copying import counted_once, find_copiers
from geld.core.targets.votes.dawid_skene import DawidSkene
from geld.core.targets.votes.target import VotesTarget
from geld.detect.evidence import UNCHECKED, Checks, Evidence
from geld.detect.noise.classes.fitting import DenoisedClassifier
from geld.detect.noise.classes.limits import beats_chance
from geld.detect.noise.classes.logits import class_shares

_MOST_CONFUSIONS = 3
_STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Consensus:
    target: VotesTarget
    log_prior: Floats
    """(N, C): what the features alone say."""
    posterior: Floats
    """(N, C): with the votes. A checked row's own answer is not in it, so it can be audited."""
    learnt: bool
    """Whether the models predict the labels better than chance."""
    copiers: list[Integers]
    """Groups of annotators whose votes count as one."""
    standoff: "Standoff | None" = None

    @classmethod
    def of(cls, target: VotesTarget, evidence: Evidence, checks: Checks) -> Self:
        ballots, labels, learnt = target.ballots, evidence.labels, beats_chance(evidence)
        if learnt:
            log_prior = np.log(DenoisedClassifier.fit(evidence).predict(evidence.held_out))
        else:
            log_prior = np.tile(np.log(class_shares(labels, target.width)), (len(labels), 1))
        copiers = find_copiers(ballots, log_prior if learnt else None)
        ballots = counted_once(ballots, copiers)
        standoff = None if copiers else Standoff.find(ballots, evidence.held_out, checks.truth)
        if standoff is not None:
            return cls(target, log_prior, standoff.consensus(log_prior), learnt, copiers, standoff)
        posterior = ballots.consensus(log_prior, checks.truth)
        if not learnt:
            alone = ballots.sizes == 1
            posterior[alone] = target.vectors(labels[alone])  # Nothing could contradict those.
        return cls(target, log_prior, posterior, learnt, copiers)

    def vote_order(self, checks: Checks) -> Integers:
        """Ranks from 1. One more vote decides most where the two likeliest classes are closest."""
        second, best = np.partition(self.posterior, -2, axis=1)[:, -2:].T
        doubt = np.where(self.learnt | (self.target.ballots.sizes > 1), second - best, 0)
        return ranks(np.where(checks.truth == UNCHECKED, doubt, -2))

    def annotators(self, checks: Checks) -> list[dict[str, Any]]:
        """Each annotator's number of votes, estimated accuracy and commonest confusions."""
        ballots, names = self.target.ballots, self.target.names.tolist()
        posterior, known = self.posterior.copy(), np.flatnonzero(checks.truth >= 0)
        if self.standoff is not None:
            self.standoff.share_out(posterior)
        posterior[known] = np.equal.outer(checks.truth[known], np.arange(len(names)))
        who, vote, counts = ballots.counts(posterior)
        counts[np.arange(len(vote)), vote] = 0
        confusions: list[list[dict[str, Any]]] = [[] for _ in self.target.annotators]
        pairs, true = np.nonzero(counts.round() >= 2)
        for at in np.argsort(-counts[pairs, true], kind="stable").tolist():
            if len(own := confusions[who[pair := pairs[at]]]) < _MOST_CONFUSIONS:
                count = round(counts[pair, true[at]])
                own.append({"true": names[true[at]], "voted": names[vote[pair]], "count": count})
        figures = (np.bincount(ballots.annotators), ballots.accuracies(posterior).round(4))
        rows = zip(self.target.annotators, *(f.tolist() for f in figures), confusions, strict=True)
        keys = ("name", "votes", "accuracy", "confusions")
        return [dict(zip(keys, row, strict=True)) for row in rows]


@dataclass(frozen=True)
class Standoff:
    """Two annotators who differ systematically, so that only checked rows can say who is right.

    The models learnt from these two. They can expose an annotator's random errors, but a consistent
    mistake looks to them like the rule, and they would rate the more consistent annotator higher.
    """

    ballots: DawidSkene
    rows: Integers
    """The rows on which the two differ."""
    votes: Integers
    """(2, rows): each annotator's class there."""
    shares: Floats
    """The share of those rows on which each is right, by the checked ones."""
    checked: int
    """How many of those rows have been checked."""

    @classmethod
    def find(cls, ballots: DawidSkene, log_probs: Floats, truth: Integers) -> Self | None:
        """Random disagreements fall on any row, and systematic ones where the models are unsure."""
        if ballots.annotators.max() != 1:
            return None
        votes = np.full((2, ballots.n_rows), -1)
        votes[ballots.annotators, ballots.rows] = ballots.classes
        both = np.flatnonzero((votes >= 0).all(axis=0))
        differ = votes[0, both] != votes[1, both]
        if differ.all() or not differ.any():
            return None
        doubt = 1 - np.exp(log_softmax(log_probs[both]).max(axis=1))
        error = doubt.std() * np.sqrt(1 / differ.sum() + 1 / (~differ).sum())
        if doubt[differ].mean() - doubt[~differ].mean() <= _STANDARD_ERRORS * error + 1e-9:
            return None
        rows = both[differ]
        leads = log_probs[rows, votes[0, rows]] - log_probs[rows, votes[1, rows]]
        plain = np.abs(leads) > 2
        if abs(np.sign(leads[plain]).sum()) > np.count_nonzero(~plain):
            return None  # One has more plain errors than all the doubtful rows could make up for.
        wins = (votes[:, rows] == truth[rows]).sum(axis=1)
        return cls(ballots, rows, votes[:, rows], (wins + 1) / (wins.sum() + 2), int(wins.sum()))

    def consensus(self, log_prior: Floats) -> Floats:
        """The posterior if both annotators err alike, but for what the checked rows have shown."""
        log_prior = log_prior.copy()
        log_prior[self.rows, self.votes] += np.log(2 * self.shares)[:, None]
        pooled = replace(self.ballots, annotators=np.zeros_like(self.ballots.annotators))
        return pooled.consensus(log_prior)

    def share_out(self, posterior: Floats) -> None:
        """Credits the disagreements to the annotators by their shares alone, in place."""
        cells = self.rows, self.votes
        posterior[cells] = self.shares[:, None] * posterior[cells].sum(axis=0)
