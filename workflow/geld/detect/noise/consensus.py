"""The error model of votes: the features vote too, beside annotators of unequal skill."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.text import listing
from geld.core.scores import ranks
from geld.core.targets.votes.target import VotesTarget
from geld.detect.evidence import UNCHECKED, Checks, Evidence
from geld.detect.noise.belief import Belief
from geld.detect.noise.limits import beats_chance
from geld.detect.noise.logits import class_shares
from geld.detect.warnings import TOO_WEAK, weak_models

_MOST_CONFUSIONS = 3
_FEWEST_VOTES = 20
_MOST_ALONE = 0.25
"""Where more rows have one vote, the consensus stands or falls with the models."""


@dataclass(frozen=True)
class Consensus:
    target: VotesTarget
    log_prior: Floats
    """(N, C): what the features alone say."""
    posterior: Floats
    """(N, C): with the votes. A checked row's own answer is not in it, so it can be audited."""
    learnt: bool

    @classmethod
    def of(cls, target: VotesTarget, evidence: Evidence, checks: Checks) -> Self:
        ballots, labels = target.ballots, evidence.labels
        if beats_chance(evidence):
            log_prior = np.log(Belief.fit(evidence).of(evidence.held_out))
            return cls(target, log_prior, ballots.consensus(log_prior, checks.truth), learnt=True)
        log_prior = np.tile(np.log(class_shares(labels, target.width)), (len(labels), 1))
        posterior, alone = ballots.consensus(log_prior, checks.truth), ballots.sizes == 1
        posterior[alone] = target.vectors(labels[alone])  # Nothing could contradict those.
        return cls(target, log_prior, posterior, learnt=False)

    def vote_order(self, checks: Checks) -> Integers:
        """From 1. One more vote decides most where the two likeliest classes are closest."""
        second, best = np.partition(self.posterior, -2, axis=1)[:, -2:].T
        doubt = np.where(self.learnt | (self.target.ballots.sizes > 1), second - best, 0)
        return ranks(np.where(checks.truth == UNCHECKED, doubt, -2))

    def annotators(self, checks: Checks) -> list[dict[str, Any]]:
        ballots, names = self.target.ballots, self.target.names.tolist()
        posterior, known = self.posterior.copy(), np.flatnonzero(checks.truth >= 0)
        posterior[known] = np.equal.outer(checks.truth[known], np.arange(len(names)))
        who, vote, counts = ballots.counts(posterior)
        counts[np.arange(len(vote)), vote] = 0
        confusions: list[list[dict[str, Any]]] = [[] for _ in self.target.annotators]
        pairs, true = np.nonzero(counts >= 1.5)
        for at in np.argsort(-counts[pairs, true], kind="stable").tolist():
            if len(own := confusions[who[pair := pairs[at]]]) < _MOST_CONFUSIONS:
                count = round(counts[pair, true[at]])
                own.append({"true": names[true[at]], "voted": names[vote[pair]], "count": count})
        figures = (np.bincount(ballots.annotators), ballots.accuracies(posterior).round(4))
        rows = zip(self.target.annotators, *(f.tolist() for f in figures), confusions, strict=True)
        keys = ("name", "votes", "accuracy", "confusions")
        return [dict(zip(keys, row, strict=True)) for row in rows]

    def warnings(self, evidence: Evidence) -> list[str]:
        ballots, lines = self.target.ballots, []
        if not self.learnt and evidence.regions is None:
            lines.append(
                "There are no features, so the consensus rests on the votes alone, and a row with "
                "one vote is not judged. Sort by error_probability: geld, bias and variance say "
                "only how rare a row's class is."
            )
        elif not self.learnt:
            lines.append(
                f"{TOO_WEAK}: they predict held-out labels no better than chance. The consensus "
                "rests on the votes alone, so a row with one vote is not judged."
            )
        elif np.mean(ballots.sizes == 1) > _MOST_ALONE:
            lines += weak_models(float(np.exp(self.log_prior.max(axis=1)).mean()), evidence)
        guessing = ballots.accuracies(self.posterior) < 1.15 / ballots.n_classes
        guessing &= np.bincount(ballots.annotators) >= _FEWEST_VOTES
        if guessing.any():
            names = listing(self.target.annotators[guessing].tolist())
            lines.append(f"These annotators seem to be right no more often than chance: {names}.")
        return lines
