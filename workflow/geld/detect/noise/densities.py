"""How likely a number is as a row's label, if it is right and if it is wrong in some way.

A right label lies around the held-out prediction, by a skewed t distribution whose width follows
the spread that the models expect. A value that many rows share, such as zero or five stars, has a
chance of its own. A wrong label is another row's, or anything, or the right one after a slip.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, log_softmax
from geld.core.targets.regression.scale import Scale

SLIPS = {
    10: "10 times too large",
    0.1: "10 times too small",
    100: "100 times too large",
    0.01: "100 times too small",
    1000: "1,000 times too large",
    0.001: "1,000 times too small",
    -1: "wrong sign",
}
RIGHT, SWAPPED = 0, 1
"""The places of the causes of a label. A wild value follows, and then the slips."""

_USUAL = np.array([0.3, 0.9, 0, 0, 0, 0, 0, 1.6])
_WIDTHS = np.array([1, 0.3, 0.15, 0.08, 0.2, 0.3, 0.3, 0.5])
"""Of the priors on the width's four terms, the skew, two terms of the shift, and the tails."""
_COMMON, _FEWEST_COMMON, _PLAUSIBLE = 0.03, 5, 4
"""The share and count that give a value a chance of its own, within so many units of the middle."""


@dataclass(frozen=True)
class Residuals:
    """Labels, and what held-out models expect of them."""

    labels: Floats
    expected: Floats
    spreads: Floats

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.labels[rows], self.expected[rows], self.spreads[rows])


class Densities:
    """Its likelihoods are logarithms of the chance of a label, to the labels' own precision."""

    def __init__(self, rows: Residuals, scale: Scale, *, apart: bool = False) -> None:
        """With `apart`, the prediction is taken for a compromise between a common value and the
        others, which then lie along a line of their own."""
        self._scale, self._labels = scale, rows.labels
        values, counts = np.unique(rows.labels, return_counts=True)
        self._step = float(np.median(np.diff(values))) if len(values) > 1 else 1.0
        common = counts >= max(_COMMON * counts.sum(), _FEWEST_COMMON)
        common &= np.abs(scale.apply(values)) < _PLAUSIBLE
        self._common = values[common]
        self._shares = (np.r_[counts[common], counts[~common].sum()] + 0.5) / (counts.sum() + 1)
        self._log_spread = float(np.median(self._spreads(rows)))
        given, expected = scale.apply(rows.labels), scale.apply(rows.expected)
        self._line = np.array([1.0, 0.0])
        rare = ~np.isin(rows.labels, self._common) & (np.abs(given) < _PLAUSIBLE)
        if apart and rare.sum() >= _FEWEST_COMMON:
            given, expected = given[rare], expected[rare]
            self._line = np.linalg.lstsq(np.vander(expected, 2), given)[0]
        errors = np.abs(given - np.polyval(self._line, expected))
        self._error = max(float(np.median(errors[errors > 0])) if errors.any() else 0, 1e-6)
        self._shape = _USUAL
        self._choice = np.outer(np.eye(4)[0], np.log(self._shares))
        self.has_common_values = bool(common.any())
        if self.has_common_values:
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
        if self.has_common_values:
            self._fit_choice(rows, right)
            others = others - log_softmax(self._terms(rows) @ self._choice)[:, -1]
            widths[:7] *= 3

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
        gaps = self._scale.apply(labels) - np.polyval(self._line, self._scale.apply(rows.expected))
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
