"""The paper's measure, from models that the caller has trained."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from geld.base.arrays import Floats, Integers, small_blocks
from geld.base.errors import GeldError
from geld.base.hardware.threads import for_each
from geld.core.ensemble import check_shape
from geld.core.measure import Variant, bias_and_variance, check_distributions, check_variant, log_of

if TYPE_CHECKING:
    import pandas as pd


def decompose(
    probabilities: Iterable[ArrayLike],
    labels: ArrayLike,
    *,
    mu: float = 1.0,
    variance: Variant = "kl",
) -> "pd.DataFrame":
    """Bias, variance and GELD of each sample, from the predictions of several models.

    Args:
        probabilities: One (N, C) array of class probabilities for each model. They are read one
            at a time, so a generator keeps a single model's in memory. Probabilities are floored
            at 1e-12 and renormalised.
        labels: The N given labels, as column numbers from 0 to C - 1.
        mu: The weight of the variance: ``geld = bias + mu * variance``.
        variance: ``"kl"``, as in the code of the paper's authors, or ``"cross_entropy"``, as
            Eqs. 17-19 are printed.

    Returns:
        A row for each sample in the order given, with the index of `labels` if that is a Series.
        ``bias`` is the cross-entropy of the label under the models' geometric mean, ``variance``
        is how far the models lie from that mean, and ``geld`` is their sum. Higher is harder.

    Raises:
        GeldError: If an argument is malformed. The message names the model and the row.

    Examples:
        Two models agree on the first sample, and disagree on the second.

        >>> import geld
        >>> models = [[[0.9, 0.1], [0.9, 0.1]], [[0.9, 0.1], [0.1, 0.9]]]
        >>> geld.decompose(models, [0, 0]).round(2).abs()
           bias  variance  geld
        0  0.11      0.00  0.11
        1  0.69      0.51  1.20
    """
    import pandas as pd

    from geld.data.sources.python import plain

    check_variant(variance)
    if not (isinstance(mu, Real) and 0 <= float(mu) < math.inf):
        raise GeldError(f"mu must be a finite number, zero or more, but is {mu!r}.")
    given = _as_labels(plain(labels))
    total, count = None, 0
    for model in probabilities:
        try:
            total = _added(total, plain(model), len(given))
        except ValueError as error:
            raise GeldError(f"probabilities[{count}]: {error}") from None
        count += 1
        del model  # Or it would stay in memory while a generator makes the next.
    if total is None:
        raise GeldError("probabilities is empty. Give one (N, C) array for each model.")
    outside = np.flatnonzero((given < 0) | (given >= total.shape[1]))
    if len(outside):
        raise GeldError(
            f"labels[{outside[0]}] is {given[outside[0]]}, but the probabilities have "
            f"{total.shape[1]} columns. Number the classes from 0 to {total.shape[1] - 1}."
        )
    total /= count
    parts = bias_and_variance(total, given, variance)
    return pd.DataFrame(
        {"bias": parts.bias, "variance": parts.variance, "geld": parts.geld(mu)},
        index=labels.index if isinstance(labels, pd.Series) else None,
    )


def _as_labels(labels: ArrayLike) -> Integers:
    given = np.asarray(labels)
    if given.ndim != 1 or not len(given):
        raise GeldError(f"labels must hold one class a sample, but has shape {given.shape}.")
    if given.dtype.kind == "b" or (given.dtype.kind == "f" and (given == given.round()).all()):
        return given.astype(np.int64)
    if given.dtype.kind not in "iu":
        raise GeldError(
            f"labels must be integers with none missing, but are {given.dtype}. Give each "
            "label's column in the probabilities, such as np.searchsorted(model.classes_, y)."
        )
    return given


def _added(total: Floats | None, model: ArrayLike, n_rows: int) -> Floats:
    """The sum of log-probabilities, which is the only large array that is made."""
    values = np.asarray(model)
    if values.ndim != 2 or values.shape[1] < 2:
        raise GeldError(
            f"has shape {values.shape}, not (N, C) with a column for each of two or more "
            "classes. For a single model, pass [probabilities]."
        )
    summed = np.zeros((n_rows, values.shape[1])) if total is None else total
    check_shape(values.shape, summed.shape)

    def add(block: slice) -> None:
        part = values[block].astype(np.float64)
        check_distributions(part, first=block.start)
        summed[block] += log_of(part)

    for_each(add, small_blocks(summed.shape))
    return summed
