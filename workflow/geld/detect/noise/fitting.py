"""The most probable `Mixture`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geld.base.arrays import Floats, Integers, blocks
from geld.base.hardware.threads import in_parallel, serial_blas
from geld.detect.evidence import Evidence
from geld.detect.noise.logits import Scores
from geld.detect.noise.mixture import MOST_CLASSES_IN_FULL, Mixture, by_class
from geld.detect.noise.parameters import Parameters

_MOST_ROWS_IN_DOUBT = 10_000
"""With more, the noise that a fit finds is beyond chance, and the second fit is saved."""
_ITERATIONS = 50
_MOST_ROWS = 60_000
_FEWEST_OF_A_CLASS = 50
_MOST_SCORES_IN_DOUBLE = 2**18
"""Single precision halves the time, and over so many scores its rounding averages out."""


class _Block(NamedTuple):
    scores: Floats
    labels: Integers
    weights: Floats


def fit_mixture(evidence: Evidence, scores: Scores) -> tuple[Mixture, float]:
    """The fit to the given and the trusted labels, and the chance that its noise is real.

    That is its weight against a fit without any noise, which few rows cannot rule out. Where rows
    fall into plain clusters, the two fit alike, and a cluster is taken to be one class.
    """
    from scipy.special import expit

    n_rows, n_classes = len(evidence.labels), scores.values.shape[1]
    given = _sample(scores.values[:n_rows], evidence.labels, evidence.weights)
    trusted = _sample(
        scores.values[n_rows:], evidence.trusted_labels, np.ones(len(evidence.trusted_labels))
    )
    shares = scores.lift.shares
    confusion = np.zeros((n_classes, n_classes))
    for block in given:
        looks = (2 * scores.lift.unit * block.scores + np.log(shares)[:, None]).argmax(axis=0)
        np.add.at(confusion, (looks, block.labels), block.weights)
    parameters = Parameters(confusion, shares, scores.lift.unit, scores.clarity, scores.apart)
    with serial_blas() as cores:
        mixture = _best(parameters, given, trusted, cores)
        if parameters.decisiveness:
            mixture = _tempered(mixture, given, scores.apart, cores)
        if evidence.weights.sum() > _MOST_ROWS_IN_DOUBT or trusted or scores.clarity == 1:
            return mixture, 1.0
        plain = _best(
            Parameters(confusion, shares, scores.lift.unit, 0, noisy=False), given, [], cores
        )
        gain = _log_likelihood(mixture, given, cores) - _log_likelihood(plain, given, cores)
    return mixture, scores.clarity + (1 - scores.clarity) * float(
        expit(gain - parameters.cost_of_noise)
    )


def _best(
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

    # Each remembered step holds two copies of the C x C parameters.
    memory = 30 if len(given[0].scores) <= 100 else 8
    options = {"maxiter": _ITERATIONS, "ftol": 1e-7, "maxcor": memory}
    best = minimize(loss, parameters.start(), method="L-BFGS-B", jac=True, options=options)
    return parameters.mixture(best.x)


def _log_likelihood(mixture: Mixture, given: list[_Block], cores: int) -> float:
    chances = in_parallel(
        lambda block: mixture.likelihood(block.scores, block.labels), given, cores
    )
    return sum(float(b.weights @ np.log(each)) for each, b in zip(chances, given, strict=True))


def _tempered(mixture: Mixture, given: list[_Block], apart: float, cores: int) -> Mixture:
    """Takes back the sharpness that only the reward for decisiveness paid for.

    With the noise held as it is, the labels alone do determine the sharpness. Clusters that
    are `apart` keep it: what the models doubt there, they have learnt from wrong labels.
    """
    from scipy.optimize import minimize_scalar

    def loss(factor: float) -> float:
        return -_log_likelihood(
            replace(mixture, sharpness=mixture.sharpness * factor), given, cores
        )

    factor = minimize_scalar(loss, bounds=(0.3, 1), options={"xatol": 0.02}).x ** (1 - apart)
    return replace(mixture, sharpness=mixture.sharpness * factor)


def _sample(scores: Floats, labels: Integers, worth: Floats) -> list[_Block]:
    """Enough rows of each class, weighted to stand for all of it, in the order of their labels."""
    n_classes = scores.shape[1]
    sizes = np.bincount(labels, minlength=n_classes)
    quotas = np.clip(sizes * _MOST_ROWS // max(len(labels), 1), _FEWEST_OF_A_CLASS, sizes)
    members = np.split(np.argsort(labels, kind="stable"), sizes.cumsum()[:-1])
    rng = np.random.default_rng(0)  # The same evidence must give the same estimate.
    rows = np.concatenate([rng.permutation(m)[:q] for m, q in zip(members, quotas, strict=True)])
    weights = worth[rows] * sizes[labels[rows]] / quotas[labels[rows]]
    dtype = np.dtype(np.float32 if len(rows) * n_classes > _MOST_SCORES_IN_DOUBLE else np.float64)
    # A block fits the processor's cache, unless its C x C gradients would then outweigh it.
    # With smaller ones, threads would mostly wait for the interpreter's lock.
    least = 6 * n_classes if n_classes <= MOST_CLASSES_IN_FULL else 256
    return [
        _Block(by_class(scores[rows[b]], dtype), labels[rows[b]], weights[b])
        for b in blocks(len(rows), max(2**20 // dtype.itemsize // n_classes, least))
    ]
