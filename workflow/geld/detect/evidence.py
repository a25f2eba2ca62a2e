"""What the estimate of wrong labels starts from, and what it ends with."""

from dataclasses import dataclass
from typing import Self

from geld.base.arrays import Floats, Integers, Mask
from geld.core.ensemble import Means


@dataclass(frozen=True)
class Evidence:
    """N rows to judge, followed in every matrix by T trusted rows that no model has trained on."""

    labels: Integers
    """(N,) given labels."""
    trusted_labels: Integers
    """(T,) verified labels. Empty without a trusted set."""
    means: Means

    @classmethod
    def of(cls, labels: Integers, n_rows: int, means: Means) -> Self:
        """From the labels of all rows, of which those after the first `n_rows` are trusted."""
        return cls(labels[:n_rows], labels[n_rows:], means)


@dataclass(frozen=True)
class Estimate:
    error_probability: Floats
    """(N,) chance that each given label is wrong."""
    flagged: Mask
    suggested: Integers
    """(N,) the likeliest other class where a row is flagged, and its likeliest class elsewhere."""
    noise_rate: float
    transition: Floats
    """(C, C) chance of each given label (column) for each true class (row)."""
    warnings: tuple[str, ...] = ()
    """Plain sentences for the user, such as that the models are too weak to be trusted."""
