"""What the rows that people have checked teach about all the others.

The chance of each true class is a softmax over terms of a row's held-out predictions and its label,
which starts at the unaudited verdict.

An audit and a list of the likeliest errors are chosen before any answer. Other rows may have been
handed in because they were wrong, or known to be right, or were corrected since. As in a
case-control study they get a level of their own, and so teach which rows are wrong, not how many.
"""

from dataclasses import dataclass, replace

import numpy as np

from geld.base.arrays import Floats, Integers, Mask, at_labels, blocks, log_softmax
from geld.base.hardware.threads import serial_blas

_PARTS = 5
_MOST_ROWS = 5000
_MOST_CLASSES_IN_PAIRS = 128
_HALF_SAY = 30
"""Checked rows. A handful, picked for being odd, must not overturn the verdict on the others."""
_DOUBT = 0.05
"""Spread over the classes at the start of an audit, so that it can overrule a sure verdict."""
_CLASS_WIDTHS = (0.1, 0.4, 1.2)
"""Of the priors on the terms for single classes. Held-out rows weigh the fits of each."""
_OWN_LEVEL_WIDTH = 30
"""So wide that answers which are all of one kind are explained by it alone."""
_NEARLY_ALL = 0.95
_STAND_INS = 200
"""Without an audit, so many random rows hold the fit to the verdict where nobody has looked."""


@dataclass(frozen=True)
class _Rows:
    start: Floats
    """(N, C) chances of the unaudited verdict."""
    log_probs: Floats
    labels: Integers
    picked: Mask
    """Checked, and perhaps chosen by the answer."""
    say: float
    """From 0 to 1: how freely the checked rows may move that verdict."""
    doubt: float

    def __getitem__(self, rows: slice | Integers) -> "_Rows":
        start, log_probs = self.start[rows], self.log_probs[rows]
        return _Rows(start, log_probs, self.labels[rows], self.picked[rows], self.say, self.doubt)


class _Terms:
    """The logits as a linear function of the weights, for some rows."""

    def __init__(self, rows: _Rows) -> None:
        self._start = np.log(rows.start + rows.doubt / rows.start.shape[1])
        self._verdict, self._say = rows.start, rows.say**0.5
        log_probs = np.maximum(log_softmax(rows.log_probs), -10)
        given = np.equal.outer(rows.labels, np.arange(log_probs.shape[1]))
        probs, best = np.exp(log_probs), log_probs.max(axis=1, keepdims=True)
        level = _OWN_LEVEL_WIDTH * given * rows.picked[:, None]
        shared = [self._start / 2, log_probs, 3 * given, given * (log_probs - best)]
        self._common = np.stack([*shared, level])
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
        """`allowed` is one at each row's true class, or at all that it may be.

        Rows beyond its end are stand-ins, whose answer is the verdict.
        """
        from scipy.optimize import minimize

        n, verdict = len(allowed), self._verdict[len(allowed) :]

        def loss(weights: Floats) -> tuple[float, Floats]:
            logs = self.log_posterior(weights, width)
            posterior = np.exp(logs)
            chance = (posterior[:n] * allowed).sum(axis=1, keepdims=True) + 1e-300
            errors = posterior - np.vstack([posterior[:n] * allowed / chance, verdict])
            common = np.tensordot(self._common, errors, axes=2)
            slopes = np.r_[common, width * (self._by_class.T @ errors).ravel()]
            fit = np.log(chance).sum() + (verdict * logs[n:]).sum()
            return weights @ weights / 2 - fit, self._say * slopes + weights

        found = minimize(
            loss, np.zeros(self.size), jac=True, method="L-BFGS-B", options={"maxiter": 100}
        )
        return np.asarray(found.x)


def _worked_through(posterior: Floats, labels: Integers, wrong: Mask, answered: Mask) -> Integers:
    """The likeliest errors, as far as nearly all have an answer, so that none was picked by it.

    If none of them is wrong, they may be what is left of a list that has been corrected.
    """
    rows = np.argsort(at_labels(posterior, labels), kind="stable")
    full = np.cumsum(answered[rows]) >= _NEARLY_ALL * np.arange(1, len(rows) + 1)
    first = rows[: np.flatnonzero(np.r_[True, full])[-1]]
    return first if wrong[first].any() else first[:0]


def refined(
    posterior: Floats,
    log_probs: Floats,
    labels: Integers,
    truth: Integers,
    answered: Mask,
    audited: Integers,
) -> Floats:
    """(N, C) chances of the true classes. Those of an `audited` row are from fits without it.

    A negative `truth` of an answered row says only that its label is wrong.
    """
    picked, rng = answered.copy(), np.random.default_rng(0)
    picked[audited] = False
    checked = np.r_[rng.permutation(audited), rng.permutation(np.flatnonzero(picked))][:_MOST_ROWS]
    picked[_worked_through(posterior, labels, answered & (truth != labels), answered)] = False
    stand_ins = rng.permutation(np.flatnonzero(~answered))[: 0 if len(audited) else _STAND_INS]
    say, classes = len(checked) / (len(checked) + _HALF_SAY), np.arange(posterior.shape[1])
    rows = _Rows(posterior, log_probs, labels, picked, say, say * _DOUBT if len(audited) else 1e-4)
    truth = truth[checked, None]
    allowed = np.where(truth >= 0, classes == truth, classes != labels[checked, None]) * 1.0
    parts = np.arange(len(checked)) % _PARTS

    def fitted(used: Mask, width: float) -> Floats:
        return _Terms(rows[np.r_[checked[used], stand_ins]]).fit(allowed[used], width)

    def held_out(width: float) -> Floats:
        found = np.empty(allowed.shape)
        for part in np.unique(parts):
            terms = _Terms(rows[checked[parts == part]])
            found[parts == part] = terms.log_posterior(fitted(parts != part, width), width)
        return np.exp(found)

    result, unpicked = np.zeros_like(posterior), replace(rows, picked=np.zeros_like(picked))
    with serial_blas():
        trials = np.array([held_out(width) for width in _CLASS_WIDTHS])
        # Half of the log-likelihood, since the parts share most of their training rows.
        merits = np.log((trials * allowed).sum(axis=2) + 1e-300).sum(axis=1) / 2
        shares = np.exp(log_softmax(merits[None]))[0]
        fits = [fitted(parts >= 0, width) for width in _CLASS_WIDTHS]
        for block in blocks(len(labels), max(2**18 // len(classes), 64)):
            terms = _Terms(unpicked[block])
            for weights, width, share in zip(fits, _CLASS_WIDTHS, shares, strict=True):
                result[block] += share * np.exp(terms.log_posterior(weights, width))
    result[checked[: len(audited)]] = np.tensordot(shares, trials[:, : len(audited)], axes=1)
    return result
