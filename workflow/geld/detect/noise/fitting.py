"""The most probable `Mixture`, and the classifier that it gives once the noise is undone."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from geld.base.arrays import Floats, Integers, blocks, small_blocks
from geld.base.hardware.threads import in_parallel, serial_blas
from geld.detect.evidence import Evidence
from geld.detect.noise.logits import Logits, LogitScaler
from geld.detect.noise.mixture import MOST_CLASSES_IN_FULL, Mixture, by_class
from geld.detect.noise.parameters import Parameters
from geld.detect.noise.priors import DEFAULT_PRIORS, Priors

_MOST_ROWS_IN_DOUBT = 10_000
"""With more rows, the noise that a fit finds is beyond chance, and the second fit is saved."""
_ITERATIONS = 50
_MOST_ROWS = 60_000
_FEWEST_OF_A_CLASS = 50
_CELLS_A_BLOCK = 2**18
"""A block fits the processor's cache. Data of several blocks is fitted in single precision, which
halves the time, and whose rounding then averages out."""


class _Block(NamedTuple):
    logits: Floats
    labels: Integers
    weights: Floats


class Fit(NamedTuple):
    mixture: Mixture
    noise_probability: float
    """The probability that the mixture's noise is real, against a fit without any."""
    confusion: Floats
    """(C, C) counts of the rows, by the class that they look like and by their label."""


@dataclass(frozen=True)
class DenoisedClassifier:
    """The fold models' verdict on the true class, less what wrong labels have taught them."""

    scaler: LogitScaler
    mixture: Mixture
    confusion: Floats
    """As in `Fit`."""
    ordered: bool
    """As in `Logits`."""

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        logits = Logits.of(evidence)
        fit = fit_mixture(evidence, logits)
        return cls(logits.scaler, fit.mixture, fit.confusion, logits.ordered)

    def predict(self, log_probs: Floats) -> Floats:
        """(N, C) probabilities, from the means of models that did not learn from these rows."""
        logits, probabilities = self.scaler.transform(log_probs), np.empty(log_probs.shape)
        for block in small_blocks(logits.shape):
            probabilities[block] = self.mixture.true_classes(by_class(logits[block])).T
        return probabilities


def fit_mixture(evidence: Evidence, logits: Logits, priors: Priors = DEFAULT_PRIORS) -> Fit:
    """Fits the given labels and the trusted ones."""
    from scipy.special import expit

    n_rows, scaler, known = len(evidence.labels), logits.scaler, evidence.trusted_labels
    given = _sample(logits.values[:n_rows], evidence.labels, evidence.weights)
    trusted = _sample(logits.values[n_rows:], known, np.ones(len(known)))
    confusion = np.zeros((len(scaler.shares),) * 2)
    for block in given:
        sharpened = 2 * scaler.unit * block.logits + np.log(scaler.shares)[:, None]
        np.add.at(confusion, (sharpened.argmax(axis=0), block.labels), block.weights)
    parameters, separation = Parameters(confusion, logits, priors), logits.separation
    # Where rows fall into plain clusters both fits are alike, and a cluster is one class.
    settled = separation == 1 or trusted or evidence.weights.sum() > _MOST_ROWS_IN_DOUBT
    with serial_blas() as cores:
        mixture = _maximise(parameters, given, trusted, cores)
        if settled or not priors.clean_prior:
            return Fit(mixture, 1.0, confusion)
        clean = _maximise(Parameters(confusion, logits, priors, noisy=False), given, [], cores)
        gain = sum(
            mixture.of_given(*block, 0).value - clean.of_given(*block, 0).value for block in given
        )
    by_chance = priors.clean_prior * (2 + parameters.has_pair_term.sum())
    return Fit(mixture, separation + (1 - separation) * float(expit(gain - by_chance)), confusion)


def _maximise(
    parameters: Parameters, given: list[_Block], trusted: list[_Block], cores: int
) -> Mixture:
    from scipy.optimize import minimize

    def loss(vector: Floats) -> tuple[float, Floats]:
        mixture = parameters.mixture(vector)
        reward = parameters.decisiveness
        parts = list(in_parallel(lambda block: mixture.of_given(*block, reward), given, cores))
        parts += [mixture.of_trusted(*block) for block in trusted]
        value, gradient = parameters.log_posterior(vector, mixture, parts)
        return -value, -gradient

    options = {"maxiter": _ITERATIONS, "ftol": 1e-7}
    if len(given[0].logits) <= MOST_CLASSES_IN_FULL:
        options["maxcor"] = 30  # Each remembered step holds two copies of the C x C parameters.
    best = minimize(loss, parameters.start(), method="L-BFGS-B", jac=True, options=options)
    return parameters.mixture(best.x)


def _sample(logits: Floats, labels: Integers, weights: Floats) -> list[_Block]:
    """Enough rows of each class, weighted to stand for all of it, in the order of their labels."""
    n_classes = logits.shape[1]
    sizes = np.bincount(labels, minlength=n_classes)
    quotas = np.clip(sizes * _MOST_ROWS // max(len(labels), 1), _FEWEST_OF_A_CLASS, sizes)
    members = np.split(np.argsort(labels, kind="stable"), sizes.cumsum()[:-1])
    rng = np.random.default_rng(0)  # The same evidence must give the same estimate.
    rows = np.concatenate([rng.permutation(m)[:q] for m, q in zip(members, quotas, strict=True)])
    weights = weights[rows] * sizes[labels[rows]] / quotas[labels[rows]]
    dtype = np.float32 if len(rows) * n_classes > _CELLS_A_BLOCK else np.float64
    return [
        _Block(by_class(logits[rows[block]], dtype), labels[rows[block]], weights[block])
        for block in blocks(len(rows), max(_CELLS_A_BLOCK // n_classes, MOST_CLASSES_IN_FULL))
    ]
