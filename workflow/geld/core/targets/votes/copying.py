"""Annotators who copy each other, whom the model of Dawid and Skene would take to be perfect.

That model assumes independent mistakes, so it reads constant agreement as skill. Good annotators do
agree, but then the other votes and the features confirm them. Annotators count as copiers if they
disagree far less often than their accuracy, judged with their votes counted once, would make them.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geld.base.arrays import Floats, Integers, Mask
from geld.core.targets.votes.dawid_skene import DawidSkene

_MOST_DISAGREEMENT = 0.5
"""Copiers disagree less than this share of what is expected. People who find the same rows hard
also agree more than independence predicts, but by less."""
_LEAST_GAP = 0.1
"""The least difference between the expected and the observed share of disagreements. Estimated
accuracies are not exact enough to tell a smaller one from two very good annotators."""
_STANDARD_ERRORS = 4
"""So many, because every pair of annotators is tested."""
_LEAST_KAPPA = 0.25
"""An annotator, or the features, can judge a group only if they agree with it this far beyond
chance. Guesses say nothing of its accuracy."""
_MOST_ROWS = 5000
"""The rows on which a group of annotators is tested."""


@dataclass(frozen=True)
class _Pairs:
    """Pairs of annotators, the number of rows that both voted on, and how often they differ."""

    first: Integers
    second: Integers
    shared: Floats
    disagreement: Floats

    def __getitem__(self, kept: Mask) -> "_Pairs":
        return _Pairs(*(values[kept] for values in vars(self).values()))

    def far_below(self, expected: Floats | float) -> "_Pairs":
        """The pairs that disagree much less than this, and beyond chance."""
        error = np.sqrt(expected * (1 - expected) / self.shared)
        far = self.disagreement <= _MOST_DISAGREEMENT * expected
        return self[far & (expected - self.disagreement > _STANDARD_ERRORS * error)]


def find_copiers(ballots: DawidSkene, log_prior: Floats | None = None) -> list[Integers]:
    """The groups of annotators whose votes are not independent. `log_prior` is the features'."""
    pairs = _pairs(ballots)
    # Each pair counts by how much it disagrees, so that copiers cannot lower this themselves.
    differing = pairs.shared * pairs.disagreement
    usual = float(differing @ pairs.disagreement / max(differing.sum(), 1))
    suspects = pairs.far_below(max(usual, _LEAST_GAP))
    copiers = []
    for group in _groups(suspects):
        close = suspects[np.isin(suspects.first, group)]
        accuracy = _accuracies_if_copied(ballots, group, log_prior)
        first, second = accuracy[close.first], accuracy[close.second]
        # Two wrong votes may agree, so this is the least that independent annotators differ.
        expected = first * (1 - second) + second * (1 - first)
        expected = np.where(expected - close.disagreement >= _LEAST_GAP, expected, 0)
        copiers += _groups(close.far_below(expected))
    return copiers


def counted_once(ballots: DawidSkene, copiers: list[Integers]) -> DawidSkene:
    """The same votes, where those of a group on one row share the weight of a single vote."""
    weights = np.ones(len(ballots.rows))
    for group in copiers:
        votes = np.isin(ballots.annotators, group)
        weights[votes] = 1 / np.bincount(ballots.rows[votes])[ballots.rows[votes]]
    return replace(ballots, weights=weights)


def _pairs(ballots: DawidSkene) -> _Pairs:
    from scipy.sparse import csr_matrix, triu

    def overlaps(columns: Integers) -> Any:
        marks = csr_matrix((np.ones(len(columns)), (ballots.annotators, columns)))
        return marks @ marks.T

    shared = triu(overlaps(ballots.rows), k=1).tocoo()
    if not shared.nnz:
        return _Pairs(shared.row, shared.col, shared.data, shared.data)
    cells = ballots.rows.astype(np.int64) * ballots.n_classes + ballots.classes
    agreed = overlaps(np.unique(cells, return_inverse=True)[1])[shared.row, shared.col]
    disagreement = 1 - np.asarray(agreed).ravel() / shared.data
    return _Pairs(shared.row, shared.col, shared.data, disagreement)


def _groups(pairs: _Pairs) -> list[Integers]:
    """The sets of annotators that these pairs connect."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    if not len(pairs.first):
        return []
    size = int(pairs.second.max()) + 1
    links = coo_matrix((pairs.shared, (pairs.first, pairs.second)), (size, size))
    component = connected_components(links, directed=False)[1]
    return [np.flatnonzero(component == each) for each in np.unique(component[pairs.first])]


def _accuracies_if_copied(ballots: DawidSkene, group: Integers, log_prior: Floats | None) -> Floats:
    """Each annotator's accuracy on the group's rows, when the group's votes count once.

    It is one where nothing can judge the group. That takes the features or two other annotators.
    """
    accuracies = np.ones(ballots.annotators.max() + 1)
    rows = np.unique(ballots.rows[np.isin(ballots.annotators, group)])
    kept = np.zeros(ballots.n_rows, dtype=bool)
    kept[np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]] = True
    trial = counted_once(ballots, [group]).on_rows(kept)
    weights, members = trial.vote_weights, np.isin(trial.annotators, group)
    theirs = replace(trial, weights=weights * members).tally()
    chance = float(np.square(theirs.mean(axis=0)).sum())
    enough = chance + _LEAST_KAPPA * (1 - chance)

    votes = np.bincount(trial.annotators)
    agreed = np.bincount(trial.annotators, theirs[trial.rows, trial.classes])
    witnesses = agreed > enough * votes
    witnesses[group[group < len(witnesses)]] = False
    prior = None if log_prior is None else log_prior[kept]
    by_features = prior is not None and (np.exp(prior) * theirs).sum(axis=1).mean() > enough
    if by_features or witnesses.sum() >= 2:
        trial = replace(trial, weights=weights * (members | witnesses[trial.annotators]))
        accuracies[: len(votes)] = trial.accuracies(trial.consensus(prior))
    return accuracies
