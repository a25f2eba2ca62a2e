"""Array types, and the way large arrays are walked."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geld.base.hardware.threads import for_each

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

_FEW_COLUMNS = 64


def blocks(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices that cover `length` rows, so that no step copies a whole mapped array."""
    return (slice(start, start + size) for start in range(0, length, size))


def small_blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Slices of a matrix's rows, so small that their temporary arrays stay in the CPU's cache."""
    return blocks(shape[0], max(2**16 // shape[1], 1))


def for_row_sums(values: Floats) -> Floats:
    """The matrix in the layout in which NumPy is quickest to sum its rows or find their maxima.

    With ten columns, column order is ten to thirty times as fast as row order.
    """
    return np.asarray(values, order="F" if values.shape[1] < _FEW_COLUMNS else "C")


def log_sum_exp(values: Floats) -> Floats:
    """Log of each row's sum of exponentials. Importing SciPy's would double a small job's cost."""
    values = for_row_sums(values)
    peak = values.max(axis=1)
    total: Floats = peak + np.log(np.exp(values - peak[:, None]).sum(axis=1))
    return total


def log_softmax(logits: Floats) -> Floats:
    """Each row shifted so that its exponentials sum to one."""
    return logits - log_sum_exp(logits)[:, None]


def softmax(logits: Floats) -> Floats:
    """Each row's exponentials, scaled to sum to one. The layout is that of `for_row_sums`."""
    logits = for_row_sums(logits)
    odds: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def at_labels(values: Floats, labels: Integers) -> Floats:
    """Each row's value in the column of its label."""
    return values[np.arange(len(labels)), labels]


def best_and_lead(scores: Floats) -> tuple[Integers, Floats]:
    """The column of each row's highest score, and by how much that exceeds the second highest."""
    best, lead = np.empty(len(scores), dtype=np.intp), np.empty(len(scores))

    def fill(block: slice) -> None:
        others = np.array(scores[block], order="C")
        best[block] = others.argmax(axis=1)
        cells = np.arange(0, others.size, others.shape[1]) + best[block]
        highest = others.take(cells)
        others.put(cells, -np.inf)
        lead[block] = highest - for_row_sums(others).max(axis=1)

    for_each(fill, small_blocks(scores.shape))
    return best, lead


def descending_order(values: Floats) -> Integers:
    """The positions from the highest value to the lowest, and then those of NaN.

    Equal values keep their order. NumPy's stable sort takes several times as long as its default
    one, so the ties are put in order afterwards.
    """
    order = np.argsort(-values)
    ordered = values[order]
    tied = (ordered[1:] == ordered[:-1]) | np.isnan(ordered[:-1])
    if not tied.any():
        return order
    offsets = np.r_[0, np.cumsum(~tied)] * len(values)
    stable: Integers = np.sort(offsets + order) - offsets
    return stable
