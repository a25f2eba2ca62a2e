"""Stratified splits into M folds (line 4 of Algorithm 1)."""

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.errors import GeldError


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
    starts = np.r_[0, np.flatnonzero(np.diff(groups[by_group])) + 1, len(groups)]
    class_sizes = np.bincount(labels)
    filled = np.zeros((n_folds, len(class_sizes)))
    sizes = np.zeros(n_folds, dtype=np.int64)
    folds = np.empty(len(labels), dtype=np.int64)
    order = rng.permutation(len(starts) - 1)
    single = np.diff(starts)[order] == 1
    for group in order[~single]:
        rows = by_group[starts[group] : starts[group + 1]]
        fold = np.lexsort((sizes, filled[:, labels[rows]].sum(axis=1)))[0]
        np.add.at(filled[fold], labels[rows], 1 / class_sizes[labels[rows]])
        sizes[fold] += len(rows)
        folds[rows] = fold
    # Single rows come last, to even out what the larger groups leave.
    rows = by_group[starts[order[single]]]
    folds[rows] = _place_rows(labels[rows], (filled * class_sizes).round(), sizes)
    return folds


def _place_rows(labels: Integers, counts: Floats, sizes: Integers) -> Integers:
    """Places rows that are in no group by the same rule, but a whole class at a time."""
    folds, by_class = np.empty(len(labels), dtype=np.int64), np.argsort(labels, kind="stable")
    for label, rows in enumerate(np.split(by_class, np.bincount(labels).cumsum()[:-1])):
        smallest = np.argsort(sizes, kind="stable")
        # Each fold offers a place at each count above its own, and the lowest places are taken.
        places = counts[smallest, label, None] + np.arange(len(rows))
        folds[rows] = smallest[np.argsort(places, None, kind="stable")[: len(rows)] // len(rows)]
        sizes = sizes + np.bincount(folds[rows], minlength=len(sizes))
    return folds
