"""Stratified splits into M folds (line 4 of Algorithm 1)."""

import numpy as np

from geld.arrays import Integers
from geld.errors import GeldError


def assign_folds(
    labels: Integers, n_folds: int, rng: np.random.Generator, groups: Integers | None = None
) -> Integers:
    """Each sample's fold, from 0, with every class spread evenly and every group kept together.

    Unlike scikit-learn's splitters it accepts classes smaller than `n_folds`, and gives groups
    of unequal size another split on every draw.
    """
    n_units = len(labels) if groups is None else len(np.unique(groups))
    if n_units < n_folds:
        units = "samples" if groups is None else "groups"
        raise GeldError(f"{n_units} {units} cannot fill {n_folds} folds. Use fewer folds.")
    if groups is not None:
        return _place_groups(labels, n_folds, rng, groups)
    shuffled = rng.permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    folds = np.empty(len(labels), dtype=np.int64)
    folds[by_class] = np.arange(len(labels)) % n_folds
    return folds


def _place_groups(
    labels: Integers, n_folds: int, rng: np.random.Generator, groups: Integers
) -> Integers:
    """Puts each group, in random order, into the fold that has least of its classes so far."""
    by_group = np.argsort(groups, kind="stable")
    members = np.split(by_group, np.flatnonzero(np.diff(groups[by_group])) + 1)
    class_sizes = np.bincount(labels)
    filled = np.zeros((n_folds, len(class_sizes)))
    sizes = np.zeros(n_folds, dtype=np.int64)
    folds = np.empty(len(labels), dtype=np.int64)
    # Single rows come last, to even out what the larger groups leave.
    for group in sorted(rng.permutation(len(members)), key=lambda g: len(members[g]) == 1):
        rows = members[group]
        fold = np.lexsort((sizes, filled[:, labels[rows]].sum(axis=1)))[0]
        np.add.at(filled[fold], labels[rows], 1 / class_sizes[labels[rows]])
        sizes[fold] += len(rows)
        folds[rows] = fold
    return folds
