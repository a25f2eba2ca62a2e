"""The error model of regression: how common each cause of a label is, and which each row has."""

from typing import NamedTuple

import numpy as np

from geld.base.arrays import Floats, log_softmax, log_sum_exp, softmax
from geld.base.hardware.threads import serial_blas
from geld.core.targets.regression.scale import Scale
from geld.detect.noise.decoys import most_rate
from geld.detect.noise.densities import RIGHT, SLIPS, SWAPPED, Densities, Residuals

_PRIOR_ROWS = np.array([10, 0.5, 0.1, *[0.02] * len(SLIPS)])
"""Pseudo-rows of each cause: right, swapped, wild, and each slip."""
_MOST_FAR_OFF = 0.02
_MOST_ROWS, _ROUNDS = 20_000, 6


def causes(rows: Residuals, scale: Scale, n_known: int) -> Floats:
    """(N, causes): the chance of each for each label. It learns from the first `n_known` rows."""
    rng = np.random.default_rng(0)
    sample = rows[np.sort(rng.permutation(n_known)[:_MOST_ROWS])]
    with serial_blas():
        fits = [_fitted(Densities(sample, scale), sample)]
        # Counts and ratings have many common values, which all lie along the same line.
        if 1 <= fits[0].model.n_common_values <= 2:
            fits.append(_fitted(Densities(sample, scale, apart=True), sample))
    _, model, shares, posterior = max(fits, key=lambda fit: fit.merit)
    # A flaw of the model could pass for swaps, but not for more of them than real swaps allow.
    plain = np.flatnonzero(posterior[:, : SWAPPED + 1].sum(axis=1) > 0.5)
    mine, theirs = (sample[rng.choice(plain, _MOST_ROWS)] for _ in range(2))
    decoys = Residuals(theirs.labels, mine.expected, mine.spreads)
    surprises = (
        model.of_any(each.labels) - model.of_right(each) for each in (sample[plain], decoys)
    )
    excess = max(shares[SWAPPED] - max(most_rate(*surprises), 0.5 / len(plain)), 0)
    shares[[RIGHT, SWAPPED]] += (excess, -excess)
    return np.exp(log_softmax(model.of_causes(rows) + np.log(shares)))


def far_off(rows: Residuals) -> Floats:
    """A small chance that grows with the residual in the labels' own unit.

    Where labels are measured badly, the models learn that as a wide spread, and no cause above
    shows. This orders such rows for a review, and is never enough for a flag.
    """
    errors = np.abs(rows.labels - rows.expected)
    chances: Floats = (
        _MOST_FAR_OFF * (errors / np.hypot(errors, 5 * np.median(errors) + 1e-100)) ** 2
    )
    return chances


class _Fit(NamedTuple):
    merit: float
    model: Densities
    shares: Floats
    posterior: Floats


def _fitted(model: Densities, rows: Residuals) -> _Fit:
    shares = _PRIOR_ROWS / _PRIOR_ROWS.sum()
    for _ in range(_ROUNDS):
        likelihoods = model.of_causes(rows)
        relative = softmax(likelihoods)
        for _ in range(30):
            before, counts = shares, shares * ((1 / (relative @ shares)) @ relative)
            shares = (counts + _PRIOR_ROWS) / (len(relative) + _PRIOR_ROWS.sum())
        posterior = softmax(joint := likelihoods + np.log(before))
        others = log_sum_exp(joint[:, SWAPPED:]) - np.log(shares[RIGHT])
        model.fit(rows, others, posterior[:, RIGHT])
    # Swaps can stand in for whatever the model lacks, so each must earn its place.
    return _Fit(
        float(log_sum_exp(joint).sum() - posterior[:, SWAPPED].sum()), model, shares, posterior
    )
