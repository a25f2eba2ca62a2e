"""Which errors the labels alone prove, in any task."""

from typing import NamedTuple, Self

import numpy as np

from geld.base.arrays import Floats, Integers, Mask
from geld.detect.evidence import error_chance

_NEARLY_CERTAIN = 0.95
"""The least probability of an error that counts as proved."""
_MOST_EXTRAPOLATION = 3
"""The rate counts at most this many errors for each one that is proved."""
_RARE = 0.2
"""A label is rare beside a class if it has less than this share of that class's rows."""
_LEAST_EXPLAINED, _MOST_BINARY_RATE = 0.75, 0.2
"""Of two classes, an outcome that is partly chance looks just like a wrong label. So errors count
as proved only if they are few, and yet are most of the disputes, which leaves little overlap."""
_NEIGHBOURS = 3
"""Neighbours are confused, in both directions, this many times as often as distant classes."""


class Proof(NamedTuple):
    """What the labels show without any check."""

    certain: Mask
    """(N,) rows whose label is nearly certain to be wrong."""
    rate: float
    """A lower estimate of the share of wrong labels."""

    @classmethod
    def of(cls, error_probability: Floats, provable: Mask | bool = True) -> Self:
        """Errors that are merely likely may be a flaw of the model, so they count towards the rate
        only in proportion to the proved ones."""
        certain = (error_probability >= _NEARLY_CERTAIN) & provable
        rate = min(error_probability.mean(), _MOST_EXTRAPOLATION * certain.mean())
        return cls(certain, float(rate))

    @classmethod
    def of_classes(
        cls, posterior: Floats, labels: Integers, confusion: Floats, *, ordered: bool
    ) -> Self:
        """`confusion` counts rows by the class that they look like and by their label.

        A rare label is never proved wrong, since its class's members may just look ordinary. Nor
        is the neighbour of the true grade, if the classes are `ordered` along a line.
        """
        sizes, chance = confusion.sum(axis=0) + 1, error_chance(posterior, labels)
        rows = np.flatnonzero(chance >= _NEARLY_CERTAIN)
        likeliest, common = posterior[rows].argmax(axis=1), np.zeros(len(labels), dtype=bool)
        common[rows] = sizes[labels[rows]] >= _RARE * sizes[likeliest]
        certain, rate = cls.of(chance, common)
        if ordered:
            scale = np.sqrt(np.outer(sizes, sizes))
            both_ways = np.minimum(confusion, confusion.T)
            pairs = (both_ways / scale)[np.triu_indices(len(sizes), 1)]
            distant = scale * np.quantile(pairs, 1 / _NEIGHBOURS, method="lower")
            neighbours = both_ways > _NEIGHBOURS * (distant + 1)
            certain[rows] &= ~neighbours[likeliest, labels[rows]]
        return cls(certain, rate)


def may_be_chance(confusion: Floats, rate: float) -> bool:
    """Whether there are two classes, and this rate of errors could as well be their overlap."""
    disputed = 1 - confusion.trace() / confusion.sum()
    return len(confusion) == 2 and not _LEAST_EXPLAINED * disputed <= rate <= _MOST_BINARY_RATE
