"""A Gaussian-process classifier of the true label, fitted on the checked rows.

The logit of output c (a class, a tag, or the cause of a wrong number) for a row is the sum of:

- an offset, which is the estimate without checks;
- a weight, shared by all outputs, on each of a few inputs such as the held-out log-probability;
- a weight for each pair of c and a column of context, such as the given label;
- a Gaussian process over similar rows for each c;
- one more such process, which acts only among the rows that were given c.

All weights have unit Gaussian priors, so the size of an input is the width of its prior.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geld.base.arrays import Floats, Integers, Mask

PARTS = 4
"""The folds of the checked rows. Fit number `PARTS` is the one on all of them."""
_SCALES = (0, 2, 5)
"""Of the processes. Held-out rows weigh the fits of each, so useless features cost little."""
_STEPS = 25
"""Of conjugate gradients. More change no result on real wrong labels."""
_OWN_LEVEL = 10
"""The prior's width for a level that by itself can explain answers which are all of one kind."""


@dataclass(frozen=True)
class Design:
    """What the classifier knows of N rows with C outputs, in single precision."""

    offset: Floats
    """(N, C)."""
    given: Floats
    """(N, C): one at the outputs that the row's label names, and zero elsewhere."""
    inputs: Sequence[Floats]
    """Each is (N, C)."""
    context: Floats
    """(N, any)."""
    coordinates: Floats
    """(N, any). Their dot products are the processes' kernel."""
    exclusive: bool = True
    """Whether exactly one output is true, or each is true or false by itself."""

    def take(self, rows: Integers | slice) -> Self:
        arrays = ("offset", "given", "context", "coordinates")
        taken = {name: getattr(self, name)[rows] for name in arrays}
        return replace(self, inputs=[each[rows] for each in self.inputs], **taken)

    def probabilities(self, logits: Floats) -> Floats:
        if not self.exclusive:
            return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Classifier:
    """The weights of `PARTS + 1` fits, along the first axis of each array."""

    shared: Floats
    of_context: Floats
    of_process: Floats
    of_given_process: Floats

    def predict(self, rows: Design, part: int = PARTS) -> Floats:
        """(N, C) probabilities by the fit that left out this part of the checked rows."""
        logits = rows.offset + rows.context @ self.of_context[part]
        for weight, values in zip(self.shared[part], rows.inputs, strict=True):
            logits += weight * values
        both = np.hstack([self.of_process[part], self.of_given_process[part]])
        everywhere, where_given = np.hsplit(rows.coordinates @ both, 2)
        return rows.probabilities(logits + everywhere + rows.given * where_given)

    @classmethod
    def fit(
        cls, rows: Design, answers: Floats, parts: Integers, own_level: Mask, say: float
    ) -> Self:
        """Finds the most probable weights under each scale, and averages them.

        `answers` are (N, C) probabilities. A row whose part is negative is in every fit. The rows
        in `own_level` share one more weight on their given label, which predictions leave out.
        `say`, from 0 to 1, multiplies the variance of all priors.
        """
        scales = np.array(_SCALES if rows.coordinates.size else _SCALES[:1], dtype=np.float32)
        level = _OWN_LEVEL * rows.given * own_level[:, None]
        inputs = np.stack([*rows.inputs, level], axis=-1)
        # All fits are solved at once, in arrays of (rows, scales and parts, outputs).
        variances = np.repeat(scales**2, PARTS + 1)[:, None]
        used = np.tile(parts[:, None] != np.arange(PARTS + 1), len(scales))[:, :, None]
        kernel, given = rows.coordinates @ rows.coordinates.T, rows.given[:, None]

        def covariance(duals: Floats) -> Floats:
            product = _times(rows.context, _times(rows.context.T, duals))
            product += (duals @ inputs).sum(axis=0) @ inputs.transpose(0, 2, 1)
            if rows.coordinates.size:
                product += variances * _times(kernel, duals)
                product += variances * given * _times(kernel, given * duals)
            return say * product

        duals, logits = _solve(rows, covariance, answers, used)
        by_scale = (len(parts), len(scales), PARTS + 1, -1)
        judged = np.flatnonzero(parts >= 0)
        held_out = rows.probabilities(logits.reshape(by_scale)[judged, :, parts[judged]])
        shares = _shares(held_out, answers[judged, None], exclusive=rows.exclusive)
        duals = say * duals.reshape(by_scale)
        plain = np.einsum("ispc,s->pic", duals, shares)
        scaled = np.einsum("ispc,s->pic", duals, shares * scales**2)
        return cls(
            np.tensordot(plain, inputs[:, :, :-1], axes=2),
            rows.context.T @ plain,
            rows.coordinates.T @ scaled,
            rows.coordinates.T @ (rows.given * scaled),
        )


def _times(matrix: Floats, values: Floats) -> Floats:
    """The product along the first axis of `values`."""
    return np.tensordot(matrix, values, axes=1)


def _shares(held_out: Floats, answers: Floats, *, exclusive: bool) -> Floats:
    """The weight of each scale, from its (rows, scales, outputs) held-out probabilities."""
    if exclusive:
        chances = (held_out * answers).sum(axis=2, keepdims=True)
    else:
        chances = 1 - np.abs(held_out - answers)
    # The floor limits what one mistaken answer can do. The half is because folds share their rows.
    merits = np.log(chances + 1e-3).sum(axis=(0, 2)) / 2
    weights = np.exp(merits - merits.max())
    return np.asarray(weights / weights.sum())


def _solve(
    rows: Design, covariance: Callable[[Floats], Floats], answers: Floats, used: Mask
) -> tuple[Floats, Floats]:
    """The dual weights and logits at the posterior's mode, where logits = offset + K duals.

    This is the method of Polak and Ribière, preconditioned by the prior's covariance K, with one
    Newton step along each direction. It needs one product with K a step, and no factorisation.
    """

    def dot(first: Floats, second: Floats) -> Floats:
        return np.asarray(np.einsum("ifc,ifc->f", first, second)[:, None])

    duals = np.zeros((*used.shape[:2], answers.shape[1]), dtype=np.float32)
    logits = duals + rows.offset[:, None]
    direction = change = last_slope = np.zeros_like(duals)
    last_size: Floats = np.ones(1, dtype=np.float32)
    for _ in range(_STEPS):
        chances = rows.probabilities(logits)
        slope = used * (answers[:, None] - chances) - duals
        image = covariance(slope)
        size = dot(slope, image)
        momentum = np.maximum(size - dot(last_slope, image), 0) / (last_size + 1e-9)
        direction, change = slope + momentum * direction, image + momentum * change
        last_slope, last_size = slope, np.abs(size)
        moved = used * chances * change
        mean = moved.sum(axis=2, keepdims=True) if rows.exclusive else moved
        curvature = dot(direction + moved, change) - dot(mean, mean)
        step = dot(slope, change) / (np.abs(curvature) + 1e-9)
        # Far from the mode the curvature misleads, so no logit moves by more than three at once.
        step /= np.maximum(np.abs(step) * np.abs(change).max(axis=0).max(axis=1)[:, None] / 3, 1)
        duals += step * direction
        logits += step * change
    return duals, logits
