"""How far rows that have the same cell, or neighbouring ones, have the same label."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.core.targets.base import Target

_FEWEST_OF_A_CLASS = 15


@dataclass(frozen=True)
class Pairs:
    """Pairs of rows. Comparing their labels tests a column without fitting anything."""

    left: Integers
    right: Integers

    @classmethod
    def with_equal_keys(cls, keys: Floats) -> Self:
        """Each row with one other that has its key. Rows whose key is NaN have no partner."""
        order = _in_order(keys)
        equal = keys[order[1:]] == keys[order[:-1]]
        return cls(order[:-1][equal], order[1:][equal])

    @classmethod
    def with_next_keys(cls, keys: Floats) -> Self:
        """One row for each key, with one for the next higher key."""
        order = _in_order(keys)
        order = order[np.diff(keys[order], prepend=-np.inf) > 0]
        return cls(order[:-1], order[1:])

    @classmethod
    def in_order_of(cls, keys: Floats) -> Self:
        """Each row with the next in the order of the keys, whether that key is equal or higher."""
        order = _in_order(keys)[: np.count_nonzero(~np.isnan(keys))]
        return cls(order[:-1], order[1:])

    def __len__(self) -> int:
        return len(self.left)


def _in_order(keys: Floats) -> Integers:
    """Ties are shuffled, since neighbours in a file often share their label for other reasons."""
    shuffled = np.random.default_rng(0).permutation(len(keys))
    return shuffled[np.argsort(keys[shuffled], kind="stable")]


@dataclass(frozen=True)
class Agreement:
    """Cohen's kappa between the labels of pairs: 0 by chance, and 1 if they are always equal."""

    overall: float
    by_output: Floats
    """For each class or tag against all others. It is 0 for those with too few rows to tell."""

    @classmethod
    def of(cls, pairs: Pairs, target: Target, labels: Array, forgiven: int = 0) -> Self:
        """`forgiven` is a number of unequal pairs that do not count, for each class or tag."""
        left, right, count = labels[pairs.left], labels[pairs.right], max(len(pairs), 1)
        if target.exclusive:  # The same as below, without a matrix of rows times classes.
            unequal = np.concatenate([left[left != right], right[left != right]])
            apart = np.bincount(unequal, minlength=target.width).astype(np.float64)
            shares = np.bincount(np.concatenate([left, right]), minlength=target.width) / (
                2 * count
            )
            variances = shares * (1 - shares)
        else:
            both = np.array([target.vectors(left), target.vectors(right)], dtype=np.float64)
            apart = np.square(both[0] - both[1]).sum(axis=0)
            variances = both.var(axis=(0, 1)) if len(pairs) else np.zeros(both.shape[2])
        apart, by_chance = np.maximum(apart - forgiven, 0), 2 * count * variances
        enough = by_chance >= _FEWEST_OF_A_CLASS
        overall = 1 - apart.sum() / by_chance.sum() if by_chance.sum() >= _FEWEST_OF_A_CLASS else 0
        return cls(float(overall), np.where(enough, 1 - apart / np.maximum(by_chance, 1), 0))
