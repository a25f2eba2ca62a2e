"""The error model of regression: how likely each label is if it is right, and if it is not.

A right label lies around the held-out prediction, by a skewed t distribution whose width follows
the spread that the models expect. A value that many rows share, such as zero or five stars, has a
chance of its own. A wrong label is another row's, or the right one after a slip, or anything.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, log_softmax, log_sum_exp
from geld.base.parallel import serial_blas
from geld.core.scale import Scale
from geld.detect.decoys import most_rate

SLIPS = {
    10: "10 times too large",
    0.1: "10 times too small",
    100: "100 times too large",
    0.01: "100 times too small",
    1000: "1,000 times too large",
    0.001: "1,000 times too small",
    -1: "wrong sign",
}
RIGHT, SWAPPED, FIRST_SLIP = 0, 1, 3
"""The places of the causes of a label. The third is a wild value."""

_IMAGINED = np.array([10, 0.5, 0.1, *[0.02] * len(SLIPS)])
"""Rows of each cause, before any is seen."""
_USUAL = np.array([0.3, 0.9, 0, 0, 0, 0, 0, 1.6])
_WIDTHS = np.array([1, 0.3, 0.15, 0.08, 0.2, 0.3, 0.3, 0.5])
"""Of the priors on the width's four terms, the skew, two terms of the shift, and the tails."""
_COMMON, _FEWEST_COMMON, _PLAUSIBLE = 0.03, 5, 4
"""The share and count that give a value a chance of its own, within so many units of the middle."""
_MOST_ROWS, _DECOYS, _ROUNDS = 20_000, 20_000, 6


@dataclass(frozen=True)
class Residuals:
    """Labels, and what held-out models expect of them."""

    labels: Floats
    expected: Floats
    spreads: Floats

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.labels[rows], self.expected[rows], self.spreads[rows])


def causes(rows: Residuals, scale: Scale) -> Floats:
    """(N, causes): the chance of each for each label."""
    rng = np.random.default_rng(0)
    sample = rows[np.sort(rng.permutation(len(rows.labels))[:_MOST_ROWS])]
    model, shares = _Model(sample, scale), np.array([0.9, 0.03, 0.005, *[0.003] * len(SLIPS)])
    with serial_blas():
        for _ in range(_ROUNDS):
            likelihoods = model.of_causes(sample)
            for _ in range(30):
                posterior = np.exp(log_softmax(likelihoods + np.log(shares)))
                shares = (posterior.sum(axis=0) + _IMAGINED) / (len(posterior) + _IMAGINED.sum())
            others = log_sum_exp((likelihoods + np.log(shares))[:, SWAPPED:])
            model.fit(sample, others - np.log(shares[RIGHT]), posterior[:, RIGHT])
    # A flaw of the model could pass for swaps, but not for more of them than real swaps allow.
    plain = np.flatnonzero(posterior[:, : SWAPPED + 1].sum(axis=1) > 0.5)
    mine, theirs = (sample[rng.choice(plain, _DECOYS)] for _ in range(2))
    decoys = Residuals(theirs.labels, mine.expected, mine.spreads)
    surprises = (
        model.of_any(each.labels) - model.of_right(each) for each in (sample[plain], decoys)
    )
    excess = max(shares[SWAPPED] - max(most_rate(*surprises), 0.5 / len(plain)), 0)
    shares[[RIGHT, SWAPPED]] += (excess, -excess)
    return np.exp(log_softmax(model.of_causes(rows) + np.log(shares)))


class _Model:
    """Its likelihoods are logarithms of the chance of a label, to the labels' own precision."""

    def __init__(self, rows: Residuals, scale: Scale) -> None:
        self._scale, self._labels = scale, rows.labels
        values, counts = np.unique(rows.labels, return_counts=True)
        self._step = float(np.median(np.diff(values))) if len(values) > 1 else 1.0
        common = counts >= max(_COMMON * counts.sum(), _FEWEST_COMMON)
        common &= np.abs(scale.apply(values)) < _PLAUSIBLE
        self._common = values[common]
        self._shares = (np.r_[counts[common], counts[~common].sum()] + 0.5) / (counts.sum() + 1)
        self._log_spread = float(np.median(self._spreads(rows)))
        errors = np.abs(scale.apply(rows.labels) - scale.apply(rows.expected))
        self._error = max(float(np.median(errors[errors > 0])) if errors.any() else 0, 1e-6)
        self._shape = _USUAL
        self._choice = np.outer(np.eye(4)[0], np.log(self._shares))
        if common.any():
            self._fit_choice(rows, np.ones(len(rows.labels)))

    def of_causes(self, rows: Residuals) -> Floats:
        labels = rows.labels
        wild = self._cell(labels) - np.log(3 * np.pi * (1 + (self._scale.apply(labels) / 3) ** 2))
        rare = self._places(labels) == len(self._common)
        found = [self.of_right(rows), self.of_any(labels), np.where(rare, wild, -np.inf)]
        possible = rare & (labels != 0)
        for factor in SLIPS:
            # A small factor crowds its values together, and would claim any crowd near zero.
            mended = self.of_right(Residuals(labels / factor, rows.expected, rows.spreads))
            found.append(np.where(possible, mended - np.log(max(abs(factor), 1)), -np.inf))
        return np.column_stack(found)

    def of_right(self, rows: Residuals) -> Floats:
        places = self._places(rows.labels)
        choice = log_softmax(self._terms(rows) @ self._choice)[np.arange(len(places)), places]
        rare = places == len(self._common)
        found: Floats = choice + rare * self._around(rows, self._shape)
        return found

    def of_any(self, labels: Floats) -> Floats:
        """For the label of a random row."""
        places, (centres, density) = self._places(labels), self._density
        rare = np.interp(self._scale.apply(labels), centres, density, 0, 0)
        rare = (np.log(rare + 1e-300) + self._cell(labels)) * (places == len(self._common))
        found: Floats = np.log(self._shares[places]) + rare
        return found

    def fit(self, rows: Residuals, others: Floats, right: Floats) -> None:
        """`others` are the log-likelihoods of all other causes, and `right` the first's chances."""
        from scipy.optimize import minimize

        rare = np.flatnonzero(self._places(rows.labels) == len(self._common))
        own, widths = rows[rare], _WIDTHS.copy()
        if len(self._common):
            self._fit_choice(rows, right)
            others = others - log_softmax(self._terms(rows) @ self._choice)[:, -1]
            widths[:7] *= 5  # The prediction is then a compromise between the two kinds.

        def loss(steps: Floats) -> float:
            fit = np.logaddexp(self._around(own, _USUAL + widths * steps), others[rare])
            return float(steps @ steps / 2 - fit.sum()) / (len(rare) + 10)

        start, bounds = (self._shape - _USUAL) / widths, [(-8, 8)] * len(widths)
        best = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options={"maxiter": 10})
        self._shape = _USUAL + widths * best.x

    def _fit_choice(self, rows: Residuals, weights: Floats) -> None:
        """A multinomial regression of which common value a label is, if any."""
        from scipy.optimize import minimize

        terms, chosen = self._terms(rows), np.eye(len(self._shares))[self._places(rows.labels)]

        def loss(vector: Floats) -> tuple[float, Floats]:
            logs = log_softmax(terms @ vector.reshape(4, -1))
            slope = terms.T @ (weights[:, None] * (np.exp(logs) - chosen))
            value = vector @ vector / 50 - weights @ (logs * chosen).sum(axis=1)
            return float(value), slope.ravel() + vector / 25

        best = minimize(loss, self._choice.ravel(), jac=True, method="L-BFGS-B", tol=1e-6)
        self._choice = best.x.reshape(4, -1)

    def _around(self, rows: Residuals, shape: Floats) -> Floats:
        from scipy.special import gammaln

        terms, labels = self._terms(rows), rows.labels
        gaps = self._scale.apply(labels) - self._scale.apply(rows.expected)
        gaps -= self._error * (shape[5] * np.exp(terms[:, 1]) + shape[6] * terms[:, 2])
        width, rounding = self._error * np.exp(terms @ shape[:4]), np.exp(self._cell(labels)) / 3.5
        below, above = (np.hypot(width * np.exp(side * shape[4]), rounding) for side in (-1, 1))
        tails = 3 + np.exp(shape[7])
        peak = gammaln((tails + 1) / 2) - gammaln(tails / 2) - np.log(tails * np.pi) / 2
        far = np.log(np.hypot(1, gaps / np.where(gaps < 0, below, above) / np.sqrt(tails)))
        found: Floats = peak - np.log((below + above) / 2) - (tails + 1) * far + self._cell(labels)
        return found

    def _terms(self, rows: Residuals) -> Floats:
        level = np.clip(self._scale.apply(rows.expected), -3, 3)
        spreads = np.clip(self._spreads(rows) - self._log_spread, -5, 5)
        return np.column_stack([np.ones_like(level), spreads, level, level**2 - 1])

    def _spreads(self, rows: Residuals) -> Floats:
        logs: Floats = np.log(rows.spreads * self._scale.slope(rows.expected))
        return logs

    def _cell(self, labels: Floats) -> Floats:
        logs: Floats = np.log(self._step * self._scale.slope(labels))
        return logs

    def _places(self, labels: Floats) -> Integers:
        """Among the common values, and after them for any other."""
        return np.where(
            np.isin(labels, self._common), np.searchsorted(self._common, labels), len(self._common)
        )

    @cached_property
    def _density(self) -> tuple[Floats, Floats]:
        from scipy.ndimage import gaussian_filter1d

        rare = self._scale.apply(self._labels[self._places(self._labels) == len(self._common)])
        counts, edges = np.histogram(rare, np.linspace(-8, 8, 801))
        step = float(np.exp(self._cell(np.array(self._scale.centre))))
        width = max(0.9 * (len(rare) + 1) ** -0.2, 0.1, step / 2)
        return edges[:-1] + 0.01, gaussian_filter1d(counts / (len(rare) + 1) / 0.02, width / 0.02)
