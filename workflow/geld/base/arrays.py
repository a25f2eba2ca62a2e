"""Array types, and the way large arrays are walked."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def blocks(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices that cover `length` rows, so that no step copies a whole mapped array."""
    return (slice(start, start + size) for start in range(0, length, size))


def small_blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Slices of a matrix's rows, so small that their temporary arrays stay in the CPU's cache."""
    return blocks(shape[0], max(2**15 // shape[1], 1))


def log_sum_exp(values: Floats) -> Floats:
    """Log of each row's sum of exponentials. Importing SciPy's would double a small job's cost."""
    peak = values.max(axis=1)
    total: Floats = peak + np.log(np.exp(values - peak[:, None]).sum(axis=1))
    return total


def log_softmax(logits: Floats) -> Floats:
    """Each row shifted so that its exponentials sum to one."""
    return logits - log_sum_exp(logits)[:, None]


def at_labels(values: Floats, labels: Integers) -> Floats:
    """Each row's value in the column of its label."""
    return values[np.arange(len(labels)), labels]
