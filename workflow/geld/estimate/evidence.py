"""What the estimate of wrong labels starts from, and what it ends with."""

from collections.abc import Sequence
from dataclasses import dataclass

from geld.arrays import Floats, Integers, Mask
from geld.ensemble import Means


@dataclass(frozen=True)
class Evidence:
    """N rows to judge, followed in every matrix by T trusted rows that no model has trained on."""

    labels: Integers
    """(N,) given labels."""
    trusted_labels: Integers
    """(T,) verified labels. Empty without a trusted set."""
    rounds: Sequence[Means]
    """The fold models of each round so far. Those of round 0 learnt the given labels."""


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
