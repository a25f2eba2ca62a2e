"""How likely a number is as a row's label, if it is right and if it is wrong in some way.

A right label lies around the held-out prediction, by a skewed t distribution whose width follows
the spread that the models expect. A value that many rows share, such as zero or five stars, has a
chance of its own. A wrong label is another row's, or anything, or the right one after a slip.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import lgamma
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

_N_TERMS = 4
_USUAL = np.array([0.3, 0.9, 0, 0, 0, 1.6])
_WIDTHS = np.array([1, 0.3, 0.15, 0.08, 0.2, 0.5])
"""The centres and widths of the Gaussian priors on the shape: four terms of the logarithm of the
width (see `_terms`), the skew, and the logarithm of the degrees of freedom beyond three."""
_HUGE = 1e100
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
    """Gives the log-probability of a label under each cause, at the labels' own precision."""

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
        self._choice = np.outer(np.eye(_N_TERMS)[0], np.log(self._shares))
        self.n_common_values = len(self._common)
        if self.n_common_values:
            self._fit_choice(rows, np.ones(len(rows.labels)))

    def of_causes(self, rows: Residuals) -> Floats:
        """The (N, causes) log-likelihoods of the labels."""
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
        """The log-likelihood of labels that are right."""
        places = self._places(rows.labels)
        choice = log_softmax(self._terms(rows) @ self._choice)[np.arange(len(places)), places]
        rare = places == len(self._common)
        found: Floats = choice + rare * self._around(rows)(self._shape)
        return found

    def of_any(self, labels: Floats) -> Floats:
        """The log-likelihood of labels that were taken from a random row."""
        places, (centres, density) = self._places(labels), self._density
        rare = np.interp(self._scale.apply(labels), centres, density, 0, 0)
        rare = (np.log(rare + 1e-300) + self._cell(labels)) * (places == len(self._common))
        found: Floats = np.log(self._shares[places]) + rare
        return found

    def fit(self, rows: Residuals, others: Floats, right: Floats) -> None:
        """Fits the shape of right labels. `others` is each label's log-likelihood under all other
        causes, and `right` is its probability of being right."""
        from scipy.optimize import minimize

        rare = np.flatnonzero(self._places(rows.labels) == len(self._common))
        around, widths = self._around(rows[rare]), _WIDTHS.copy()
        if self.n_common_values:
            self._fit_choice(rows, right)
            others = others - log_softmax(self._terms(rows) @ self._choice)[:, -1]
            widths[:-1] *= 3

        def loss(steps: Floats) -> float:
            fit = np.logaddexp(around(_USUAL + widths * steps), others[rare])
            return float(steps @ steps / 2 - fit.sum()) / (len(rare) + 10)

        start, bounds = (self._shape - _USUAL) / widths, [(-8, 8)] * len(widths)
        best = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options={"maxiter": 10})
        self._shape = _USUAL + widths * best.x

    def _fit_choice(self, rows: Residuals, weights: Floats) -> None:
        """A multinomial regression of which common value a label is, if any."""
        from scipy.optimize import minimize

        terms, chosen = self._terms(rows), np.eye(len(self._shares))[self._places(rows.labels)]

        def loss(vector: Floats) -> tuple[float, Floats]:
            logs = log_softmax(terms @ vector.reshape(_N_TERMS, -1))
            slope = terms.T @ (weights[:, None] * (np.exp(logs) - chosen))
            shrinkage = vector / 25
            value = vector @ shrinkage / 2 - weights @ (logs * chosen).sum(axis=1)
            return float(value), slope.ravel() + shrinkage

        best = minimize(loss, self._choice.ravel(), jac=True, method="L-BFGS-B", tol=1e-6)
        self._choice = best.x.reshape(_N_TERMS, -1)

    def _around(self, rows: Residuals) -> Callable[[Floats], Floats]:
        """The log-likelihood of right labels that are not common values, for any shape."""
        terms, cells = self._terms(rows), self._cell(rows.labels)
        centres = np.polyval(self._line, self._scale.apply(rows.expected))
        gaps, rounding = self._scale.apply(rows.labels) - centres, np.exp(cells) / 3.5
        # The limits keep the squares finite. `np.hypot` would do that too, but is far slower.
        rounding, gaps = np.square(np.minimum(rounding, _HUGE)), gaps.clip(-_HUGE, _HUGE)

        def log_likelihood(shape: Floats) -> Floats:
            width, skew = self._error * np.exp(terms @ shape[:_N_TERMS]), np.exp(shape[_N_TERMS])
            below, above = (
                np.sqrt(np.square(width * each) + rounding) for each in (1 / skew, skew)
            )
            tails = 3 + np.exp(shape[-1])
            peak = lgamma((tails + 1) / 2) - lgamma(tails / 2) - np.log(tails * np.pi) / 2
            far = np.log(1 + np.square(gaps / np.where(gaps < 0, below, above)) / tails) / 2
            found: Floats = peak - np.log((below + above) / 2) - (tails + 1) * far + cells
            return found

        return log_likelihood

    def _terms(self, rows: Residuals) -> Floats:
        """A constant, the logarithm of the expected spread, the prediction and its square."""
        level = np.clip(self._scale.apply(rows.expected), -3, 3)
        spreads = np.clip(self._spreads(rows) - self._log_spread, -_PLAUSIBLE, _PLAUSIBLE)
        return np.column_stack([np.ones_like(level), spreads, level, level**2 - 1])

    def _spreads(self, rows: Residuals) -> Floats:
        logs: Floats = np.log(rows.spreads * self._scale.slope(rows.expected))
        return logs

    def _cell(self, labels: Floats) -> Floats:
        """The logarithm of the labels' precision, on the scale."""
        logs: Floats = np.log(self._step * self._scale.slope(labels))
        return logs

    def _places(self, labels: Floats) -> Integers:
        """Each label's position among the common values. Any other value comes after them."""
        return np.where(
            np.isin(labels, self._common), np.searchsorted(self._common, labels), len(self._common)
        )

    @cached_property
    def _density(self) -> tuple[Floats, Floats]:
        """A kernel density estimate of the values that are not common, on a grid."""
        from scipy.ndimage import gaussian_filter1d

        rare = self._scale.apply(self._labels[self._places(self._labels) == len(self._common)])
        counts, edges = np.histogram(rare, 800, (-2 * _PLAUSIBLE, 2 * _PLAUSIBLE))
        spacing = edges[1] - edges[0]
        step = float(np.exp(self._cell(np.array(self._scale.centre))))
        bandwidth = max((len(rare) + 1) ** -0.2, step / 2)  # Scott's rule, on a unit scale.
        density = gaussian_filter1d(counts / (len(rare) + 1) / spacing, bandwidth / spacing)
        return edges[:-1] + spacing / 2, density
