"""Labels for the rows that have none, and how much each is in doubt."""

from typing import NamedTuple

import numpy as np

from geld.base.arrays import Array, Floats, log_softmax
from geld.base.hardware.threads import serial_blas
from geld.core.targets.base import Target
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.rounding import rounded_like
from geld.core.targets.regression.target import RegressionTarget

_PENALTIES = (0.03, 0.3, 3)
_SHARPNESS = 2.0 ** np.arange(0, 5.5, 0.5)
"""The factors from a ridge's prediction to a logit, among which left-out rows choose."""


class Guess(NamedTuple):
    labels: Array
    probability: Floats
    """That each label is the true one. It is NaN for numbers, which no estimate hits exactly."""
    doubt: Floats
    """From 0 to 1, for `check_order`."""


def guess_from_logits(target: Target, logits: Floats) -> Guess:
    """The likeliest class, or set of tags, of each row."""
    if isinstance(target, MultilabelTarget):
        probability = np.exp(-np.logaddexp(0, -np.abs(logits)).sum(axis=1))
        return Guess(logits > 0, probability, 1 - probability)
    probability = np.exp(log_softmax(logits).max(axis=1))
    return Guess(logits.argmax(axis=1), probability, 1 - probability)


def guess_numbers(values: Floats, spreads: Floats) -> Guess:
    """The rows with the widest `spreads` are the most in doubt."""
    doubt = spreads / (spreads + np.median(spreads) + 1e-100)
    return Guess(values, np.full(len(values), np.nan), doubt)


def guess_labels(target: Target, known: Floats, labels: Array, new: Floats) -> Guess:
    """Predicts the rows with the coordinates `new` by ridge regression on those of the `known`.

    Their `labels` are everybody's corrected ones, and the answers on rows that had none. So each
    new answer improves the guesses without any fold model's help.
    """
    targets = target.vectors(labels)
    with serial_blas():
        predicted, left_out, variance = _ridge(known, targets, new)
    if isinstance(target, RegressionTarget):
        values = target.scale.undo(predicted[:, 0].astype(np.float64))
        values = rounded_like(labels, values.clip(labels.min(), labels.max()), target)
        return guess_numbers(values, variance)
    if isinstance(target, MultilabelTarget):
        signed = (left_out - 0.5) * (2 * targets - 1)
        losses = [np.logaddexp(0, -each * signed).sum() for each in _SHARPNESS]
    else:
        losses = [-(log_softmax(each * left_out) * targets).sum() for each in _SHARPNESS]
    return guess_from_logits(target, _SHARPNESS[np.argmin(losses)] * (predicted - 0.5))


def _ridge(known: Floats, targets: Floats, new: Floats) -> tuple[Floats, Floats, Floats]:
    """The new rows' predictions, the known rows' leave-one-out ones, and the new rows' variance."""
    centre, mean = known.mean(axis=0), targets.mean(axis=0)
    known = known - centre
    spreads, axes = np.linalg.eigh(known.T @ known)
    known, new, targets = known @ axes, (new - centre) @ axes, targets - mean
    moments, fits = known.T @ targets, []
    for penalty in _PENALTIES:
        shrinkage = 1 / (np.maximum(spreads, 0) + penalty)
        leverage = (np.square(known) @ shrinkage + 1 / (len(known) + 1)).clip(0, 0.999)
        errors = (targets - known @ (shrinkage[:, None] * moments)) / (1 - leverage[:, None])
        fits.append((float(np.square(errors).sum()), shrinkage, targets - errors))
    _, shrinkage, left_out = min(fits, key=lambda fit: fit[0])
    return new @ (shrinkage[:, None] * moments) + mean, left_out + mean, np.square(new) @ shrinkage
