"""What the rows that people have checked teach about all the others.

The chance of each true class is a softmax over terms of a row's held-out predictions and its label,
which starts at the unaudited verdict. It models the truth given those two, and rows are picked for
checking by nothing else. So flagged rows may teach it as well as audited ones, without a bias.
"""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Integers, blocks, log_softmax
from geld.base.parallel import serial_blas

_PARTS = 5
_MOST_ROWS = 5000
_MOST_CLASSES_IN_PAIRS = 128
_HALF_SAY = 30
"""Checked rows. A handful, picked for being odd, must not overturn the verdict on the others."""
_DOUBT = 0.05
"""Spread over the classes at the start, so that checked rows can overrule a sure verdict."""
_CLASS_WIDTHS = (0.1, 0.4, 1.2)
"""Of the priors on the terms for single classes. Held-out rows weigh the fits of each."""


@dataclass(frozen=True)
class _Rows:
    start: Floats
    """(N, C) logits of the unaudited verdict."""
    log_probs: Floats
    labels: Integers
    say: float
    """From 0 to 1: how freely the checked rows may move that verdict."""

    def __getitem__(self, rows: slice | Integers) -> "_Rows":
        return _Rows(self.start[rows], self.log_probs[rows], self.labels[rows], self.say)


class _Terms:
    """The logits as a linear function of the weights, for some rows."""

    def __init__(self, rows: _Rows) -> None:
        self._start = np.log(rows.start + rows.say * _DOUBT / rows.start.shape[1])
        self._say = rows.say**0.5
        log_probs = np.maximum(log_softmax(rows.log_probs), -10)
        given = np.equal.outer(rows.labels, np.arange(log_probs.shape[1]))
        probs, best = np.exp(log_probs), log_probs.max(axis=1, keepdims=True)
        self._common = np.stack([self._start / 2, log_probs, 3 * given, given * (log_probs - best)])
        # A true class may be hidden under one label, or under the models' belief in another class.
        self._by_class = np.hstack([np.ones_like(best), 2 * given, probs])
        if log_probs.shape[1] > _MOST_CLASSES_IN_PAIRS:
            self._by_class = self._by_class[:, :1]
        self.size = len(self._common) + self._by_class.shape[1] * log_probs.shape[1]

    def log_posterior(self, weights: Floats, width: float) -> Floats:
        common, by_class = np.split(self._say * weights, [len(self._common)])
        logits = self._start + np.tensordot(common, self._common, axes=1)
        logits += width * self._by_class @ by_class.reshape(self._by_class.shape[1], -1)
        return log_softmax(logits)

    def fit(self, allowed: Floats, width: float) -> Floats:
        """`allowed` is one at each row's true class, or at all that it may be."""
        from scipy.optimize import minimize

        def loss(weights: Floats) -> tuple[float, Floats]:
            posterior = np.exp(self.log_posterior(weights, width))
            chance = (posterior * allowed).sum(axis=1, keepdims=True) + 1e-300
            errors = posterior - posterior * allowed / chance
            common = np.tensordot(self._common, errors, axes=2)
            slopes = np.r_[common, width * (self._by_class.T @ errors).ravel()]
            return weights @ weights / 2 - np.log(chance).sum(), self._say * slopes + weights

        found = minimize(
            loss, np.zeros(self.size), jac=True, method="L-BFGS-B", options={"maxiter": 100}
        )
        return np.asarray(found.x)


def refined(
    posterior: Floats, log_probs: Floats, labels: Integers, checked: Integers, truth: Integers
) -> Floats:
    """(N, C) chances of the true classes. Those of a `checked` row are from fits without it.

    A negative `truth` says only that the label is wrong.
    """
    say = len(checked) / (len(checked) + _HALF_SAY)
    rows, classes = _Rows(posterior, log_probs, labels, say), np.arange(posterior.shape[1])
    chosen = np.random.default_rng(0).permutation(len(checked))[:_MOST_ROWS]
    checked, truth = checked[chosen], truth[chosen, None]
    allowed = np.where(truth >= 0, classes == truth, classes != labels[checked, None]) * 1.0
    parts = np.arange(len(checked)) % _PARTS

    def held_out(width: float) -> Floats:
        found = np.empty(allowed.shape)
        for part in np.unique(parts):
            weights = _Terms(rows[checked[parts != part]]).fit(allowed[parts != part], width)
            found[parts == part] = _Terms(rows[checked[parts == part]]).log_posterior(
                weights, width
            )
        return np.exp(found)

    result = np.zeros_like(posterior)
    with serial_blas():
        trials = np.array([held_out(width) for width in _CLASS_WIDTHS])
        # Half of the log-likelihood, since the parts share most of their training rows.
        merits = np.log((trials * allowed).sum(axis=2) + 1e-300).sum(axis=1) / 2
        shares = np.exp(log_softmax(merits[None]))[0]
        fits = [_Terms(rows[checked]).fit(allowed, width) for width in _CLASS_WIDTHS]
        for block in blocks(len(labels), max(2**18 // len(classes), 64)):
            terms = _Terms(rows[block])
            for weights, width, share in zip(fits, _CLASS_WIDTHS, shares, strict=True):
                result[block] += share * np.exp(terms.log_posterior(weights, width))
    result[checked] = np.tensordot(shares, trials, axes=1)
    return result
