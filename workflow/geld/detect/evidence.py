"""What the estimate of wrong labels starts from, and what it ends with."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, Mask
from geld.core.ensemble import Means

UNCHECKED, SET_ASIDE, OTHER_CLASS = -1, -2, -3
"""In place of a true class: nobody has settled the row; it was dropped, which says nothing of its
label; or it belongs to a class that the data does not have."""


@dataclass(frozen=True)
class Evidence:
    """N rows to judge, followed in every matrix by T trusted rows that no model has trained on."""

    labels: Integers
    """(N,) given labels."""
    trusted_labels: Integers
    """(T,) verified labels. Empty without a trusted set."""
    means: Means
    copies: Integers | None = None
    """(N,) a number that copies share. Together they count as one row."""
    regions: Integers | None = None
    """(N,) a number that rows with similar features share."""

    @classmethod
    def of(cls, labels: Integers, n_rows: int, means: Means) -> Self:
        """From the labels of all rows, of which those after the first `n_rows` are trusted."""
        return cls(labels[:n_rows], labels[n_rows:], means)


@dataclass(frozen=True)
class Checks:
    """What people have said of the N rows."""

    truth: Integers
    """Each row's true class, or one of the three values above."""
    order: Integers
    """Each row's place in the audit, from 1."""

    @property
    def answered(self) -> Mask:
        """The rows of which it is known whether their label is right."""
        return ~np.isin(self.truth, (UNCHECKED, SET_ASIDE))


@dataclass(frozen=True)
class Estimate:
    error_probability: Floats
    """(N,) chance that each given label is wrong."""
    flagged: Mask
    suggested: Integers
    """(N,) the likeliest other class where a row is flagged, and its likeliest class elsewhere."""
    noise_rate: float
    """As an audit measures it. Without one, the errors that the labels alone give away."""
    transition: Floats
    """(C, C) chance of each given label (column) for each true class (row)."""
    warnings: tuple[str, ...] = ()
    """Plain sentences for the user, such as that the models are too weak to be trusted."""
    interval: tuple[float, float] | None = None
    """For `noise_rate`, at 95%. Only an audit gives one."""
    audited: int = 0
    """How many answers that rests on."""
