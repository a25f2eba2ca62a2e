"""The most probable `Mixture`, and the classifier that it gives once the noise is undone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from geld.base.arrays import Floats, Integers, blocks, small_blocks
from geld.base.hardware.threads import in_parallel, serial_blas
from geld.detect.evidence import Evidence
from geld.detect.noise.classes.logits import Logits, LogitScaler
from geld.detect.noise.classes.mixture import MOST_CLASSES_IN_FULL, Gradient, Mixture
from geld.detect.noise.classes.parameters import Parameters
from geld.detect.noise.classes.priors import DEFAULT_PRIORS, Priors
from geld.detect.noise.classes.sampling import Sample, sample_given, sample_trusted
from geld.detect.noise.classes.shortlists import Shortlists

_MOST_ROWS_IN_DOUBT = 10_000
"""With more rows, the noise that a fit finds is beyond chance, and the second fit is saved."""
_ITERATIONS = (50, 400)
_CELLS_IN_ALL_ITERATIONS = 2**24
"""Small data affords the iterations to converge. On large data, those after the fiftieth change the
posterior by less than the sample's chance does."""
_CELLS_A_BLOCK = 2**16
"""A block fits the processor's cache."""
_CELLS_A_THREAD = 2**19
"""With fewer, the threads mostly wait for each other."""
_MOST_CELLS_IN_DOUBLE = 2**18
"""More are computed in single precision, which halves the time."""
_SHORTLISTS_A_BLOCK = 4096


def precision_for(n_cells: int) -> type[np.floating[Any]]:
    return np.float32 if n_cells > _MOST_CELLS_IN_DOUBLE else np.float64


class _Block(NamedTuple):
    logits: Floats
    """(C, rows)."""
    labels: Integers
    weights: Floats

    def log_likelihood(self, mixture: Mixture, decisiveness: float) -> Gradient:
        return mixture.of_given(*self, decisiveness)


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
        probabilities = np.empty(log_probs.shape)
        for block in small_blocks(log_probs.shape):
            logits = self.scaler.transform(log_probs[block]).astype(np.float64)
            probabilities[block] = self.mixture.true_classes(logits.T).T
        return probabilities


def fit_mixture(evidence: Evidence, logits: Logits, priors: Priors = DEFAULT_PRIORS) -> Fit:
    """Fits the given labels and the trusted ones."""
    given, confusion = _given_blocks(evidence, logits.scaler)
    trusted: list[_Block] = []
    if len(known := evidence.trusted_labels):
        log_probs = evidence.means.out_of_fold[len(evidence.labels) :]
        trusted = list(_blocks(log_probs, known, sample_trusted(known), logits.scaler))
    parameters, separation = Parameters(confusion, logits, priors), logits.separation
    # Where rows fall into plain clusters both fits are alike, and a cluster is one class.
    settled = separation == 1 or trusted or evidence.weights.sum() > _MOST_ROWS_IN_DOUBT
    with serial_blas() as cores:
        mixture = _maximise(parameters, given, trusted, cores)
        if settled or not priors.clean_prior:
            return Fit(mixture, 1.0, confusion)
        clean = _maximise(Parameters(confusion, logits, priors, noisy=False), given, [], cores)
        gain = sum(
            block.log_likelihood(mixture, 0).value - block.log_likelihood(clean, 0).value
            for block in given
        )
    by_chance = priors.clean_prior * (2 + parameters.has_pair_term.sum())
    is_real = float(1 + np.tanh((gain - by_chance) / 2)) / 2
    return Fit(mixture, separation + (1 - separation) * is_real, confusion)


def _maximise(
    parameters: Parameters, given: Sequence[_Block | Shortlists], trusted: list[_Block], cores: int
) -> Mixture:
    from scipy.optimize import minimize

    n_cells = sum(block.logits.size for block in given)
    cores = min(cores, len(given), max(n_cells // _CELLS_A_THREAD, 1))

    def loss(vector: Floats) -> tuple[float, Floats]:
        mixture = parameters.mixture(vector)
        reward = parameters.decisiveness
        parts = list(in_parallel(lambda block: block.log_likelihood(mixture, reward), given, cores))
        parts += [mixture.of_trusted(*block) for block in trusted]
        value, gradient = parameters.log_posterior(vector, mixture, parts)
        return -value, -gradient

    options = {
        "maxiter": int(np.clip(_CELLS_IN_ALL_ITERATIONS // n_cells, *_ITERATIONS)),
        "ftol": 1e-11 if given[0].logits.dtype == np.float64 else 1e-7,
        "gtol": 1e-4,
        "maxcor": 30,
    }
    best = minimize(loss, parameters.start(), method="L-BFGS-B", jac=True, options=options)
    return parameters.mixture(best.x)


def _given_blocks(
    evidence: Evidence, scaler: LogitScaler
) -> tuple[Sequence[_Block | Shortlists], Floats]:
    """A sample of the rows, and `Fit.confusion`."""
    width, rng = len(scaler.shares), np.random.default_rng(0)
    confusion, offsets = np.zeros((width, width)), np.log(scaler.shares) / (2 * scaler.unit)
    whole, shortened = [], []
    for block in _blocks(evidence.held_out, evidence.labels, sample_given(evidence), scaler):
        logits = block.logits.T
        looks_like = (logits + offsets.astype(logits.dtype)).argmax(axis=1)
        np.add.at(confusion, (looks_like, block.labels), block.weights)
        if width <= MOST_CLASSES_IN_FULL:
            whole.append(block)
        else:
            shortened.append(Shortlists.of(logits, block.labels, block.weights, rng))
    if whole:
        return whole, confusion
    together = _SHORTLISTS_A_BLOCK // len(shortened[0].weights)
    return [Shortlists.joined(shortened[at]) for at in blocks(len(shortened), together)], confusion


def _blocks(
    log_probs: Floats, labels: Integers, sample: Sample, scaler: LogitScaler
) -> Iterator[_Block]:
    width = log_probs.shape[1]
    dtype = precision_for(len(log_probs) * width)
    # Products with (C, C) matrices need long blocks, in which each class's logits lie together.
    in_full = width <= MOST_CLASSES_IN_FULL
    size = max(_CELLS_A_BLOCK // width, 4 * width if in_full else 128)

    def block_of(block: slice) -> _Block:
        rows = sample.rows[block]
        logits = scaler.transform(log_probs.take(rows, axis=0)).T
        logits = logits.astype(dtype, order="C" if in_full else "K", copy=False)
        return _Block(logits, labels[rows], sample.weights[block])

    return in_parallel(block_of, blocks(len(sample.rows), size))
