"""The most probable `Mixture`."""

from typing import NamedTuple

import numpy as np

from geld.arrays import Floats, Integers, blocks
from geld.estimate.evidence import Evidence
from geld.estimate.mixture import Mixture
from geld.estimate.parameters import P, Parameters
from geld.estimate.scores import Scores, class_shares

_MOST_ROWS = 60_000
_FEWEST_OF_A_CLASS = 50


class _Block(NamedTuple):
    scores: Floats
    labels: Integers
    weights: Floats


def fit_mixture(evidence: Evidence, scores: Scores) -> Mixture:
    from scipy.optimize import minimize

    n_rows, n_classes = len(evidence.labels), scores.values.shape[1]
    given = _sample(scores.values[:n_rows], evidence.labels)
    trusted = _sample(scores.values[n_rows:], evidence.trusted_labels)
    shares = class_shares(evidence.labels, n_classes)
    confusion = np.zeros((n_classes, n_classes))
    for block in given:
        looks = (2 * scores.unit * block.scores + np.log(shares)[:, None]).argmax(axis=0)
        np.add.at(confusion, (looks, block.labels), block.weights)
    parameters = Parameters(confusion, shares, scores.unit, scores.clarity)

    def loss(vector: Floats) -> tuple[float, Floats]:
        mixture = parameters.mixture(vector)
        parts = [mixture.of_given(*block, parameters.decisiveness) for block in given]
        parts += [mixture.of_trusted(*block) for block in trusted]
        value, gradient = parameters.log_posterior(vector, mixture, parts)
        return -value, -gradient

    options = {"maxiter": P["it"], "ftol": 1e-7}
    best = minimize(loss, parameters.start(), jac=True, method="L-BFGS-B", options=options)
    return parameters.mixture(best.x)


def _sample(scores: Floats, labels: Integers) -> list[_Block]:
    """Enough rows of each class, weighted to stand for all of it, in the order of their labels."""
    n_classes = scores.shape[1]
    sizes = np.bincount(labels, minlength=n_classes)
    quotas = np.clip(sizes * _MOST_ROWS // max(len(labels), 1), _FEWEST_OF_A_CLASS, sizes)
    members = np.split(np.argsort(labels, kind="stable"), sizes.cumsum()[:-1])
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.permutation(m)[:q] for m, q in zip(members, quotas, strict=True)])
    weights = sizes[labels[rows]] / quotas[labels[rows]]
    # A block fits the processor's cache, unless its C x C gradients would then outweigh it.
    size = max(2**15 // n_classes, 6 * n_classes)
    return [
        _Block(np.array(scores[rows[b]].T, np.float64, order="C"), labels[rows[b]], weights[b])
        for b in blocks(len(rows), size)
    ]
