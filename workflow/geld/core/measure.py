"""Bias, variance and GELD of every sample (Eqs. 17-20 of the paper), and its band."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from geld.base.arrays import (
    Array,
    Floats,
    Integers,
    at_labels,
    for_row_sums,
    log_sum_exp,
    small_blocks,
)
from geld.base.errors import GeldError, suggest
from geld.base.hardware.threads import for_each

Variant = Literal["kl", "cross_entropy"]

PROBABILITY_FLOOR = 1e-12
"""This floor keeps the logarithm of a zero finite, and leaves most networks untouched."""
SUM_TOLERANCE = 0.02
"""How far probabilities may sum from one. It allows half precision and few decimals."""


def log_of(probabilities: Floats) -> Floats:
    """The logarithm of probabilities, floored and renormalised."""
    values: Floats = np.maximum(probabilities, PROBABILITY_FLOOR, dtype=np.float64)
    values /= np.einsum("ij->i", values)[:, None]
    return np.log(values, out=values)


def check_distributions(values: Floats, first: int = 0) -> None:
    """Refuses rows that are not probability distributions. Messages count rows from `first`."""
    values = for_row_sums(values)
    sound = (values >= 0).all(axis=1) & (
        np.abs(values.sum(axis=1, dtype=float) - 1) <= SUM_TOLERANCE
    )
    if not sound.all():
        row = int(sound.argmin())
        raise GeldError(
            f"row {first + row} has minimum {values[row].min():.3g} and sum "
            f"{values[row].sum():.3g}, so it is not a probability distribution. Apply a softmax "
            "to logits."
        )


def floored(log_probs: Floats) -> Floats:
    """Floors and renormalises log-probabilities, as `log_of` does with probabilities."""
    values: Floats = np.maximum(log_probs, np.log(PROBABILITY_FLOOR), dtype=np.float64)
    # They lie between the floor and zero, so the exponentials need no shift to stay in range.
    values -= np.log(np.exp(values).sum(axis=1, keepdims=True))
    return values


def cross_entropy(log_probs: Floats, labels: Integers) -> Floats:
    """Each sample's loss under one model."""
    return -at_labels(log_probs, labels)


@dataclass(frozen=True)
class Decomposition:
    bias: Floats
    variance: Floats

    def geld(self, mu: float) -> Floats:
        """Bias plus mu times variance (Eq. 20)."""
        return self.bias + mu * self.variance


def check_variant(variant: str) -> None:
    if variant not in get_args(Variant):
        raise GeldError(f"unknown variance {variant!r}. {suggest(variant, get_args(Variant))}")


def bias_and_variance(mean_log_probs: Floats, labels: Integers, variant: Variant) -> Decomposition:
    """Eqs. 18 and 19, from the mean over the models of log p: the logarithm of Eq. 17.

    Both variances are linear in the members' log p, so they need no second pass over the models.
    `kl` normalises the geometric mean, and the mean KL divergence from it to the members is then
    minus the log of its normaliser. `cross_entropy` leaves it unnormalised, as the paper prints it.
    """
    check_variant(variant)
    mean_loss = cross_entropy(mean_log_probs, labels).astype(np.float64, copy=False)
    variance = np.empty(len(labels))

    def fill(block: slice) -> None:
        logs = for_row_sums(mean_log_probs[block])
        if variant == "cross_entropy":
            variance[block] = -(np.exp(logs) * logs).sum(axis=1)
        else:  # The normaliser is at most one (Hoelder's inequality), but for rounding.
            variance[block] = np.maximum(-log_sum_exp(logs), 0.0)

    for_each(fill, small_blocks(mean_log_probs.shape))
    return Decomposition(mean_loss - variance if variant == "kl" else mean_loss, variance)


BANDS = ("easy", "medium", "hard")
EASY_UP_TO = 0.5
HARD_ABOVE = 2.0


def trichotomy(coefficients: Floats, easy_up_to: float, hard_above: float) -> Array:
    """Definition 5: the name of each sample's band."""
    return np.array(BANDS)[band_numbers(coefficients, easy_up_to, hard_above)]


def band_numbers(coefficients: Floats, easy_up_to: float, hard_above: float) -> Integers:
    """The position in `BANDS` of each sample's band."""
    return np.searchsorted([easy_up_to, hard_above], coefficients)


def band_limits(geld: Floats) -> tuple[float, float]:
    """The GELD up to which a sample is easy, and that above which it is hard.

    Eq. 16 divides a sample's difficulty by that of the whole space, for which the mean stands.
    """
    mean = float(geld.mean())
    return EASY_UP_TO * mean, HARD_ABOVE * mean
