"""Sets of rows, given as a number for each row which the rows of one set share."""

import numpy as np

from geld.base.arrays import Integers


def first_rows(numbers: Integers) -> Integers:
    """For each number from zero up, the first row that has it, or the count of rows if none has.

    Unlike `np.unique`, it does not sort.
    """
    first = np.full(int(numbers.max(initial=-1)) + 1, len(numbers))
    np.minimum.at(first, numbers, np.arange(len(numbers)))
    return first


def numbered(originals: Integers) -> Integers:
    """Numbers the sets from zero, given the first row of each row's set."""
    numbers: Integers = (originals == np.arange(len(originals))).cumsum()[originals] - 1
    return numbers


def join(*numberings: Integers) -> Integers:
    """A number for each row, shared by all rows that any chain of the numberings connects."""
    links = []
    for numbers in numberings:
        originals = first_rows(numbers)[numbers]
        later = np.flatnonzero(originals != np.arange(len(numbers)))
        links.append(np.stack([later, originals[later]]))
    return components(len(numberings[0]), np.hstack(links))


def components(size: int, pairs: Integers) -> Integers:
    """A number for each of `size` rows, shared by all that any chain of the pairs connects.

    Each round hangs every set under the lowest one that it is linked to, which at least halves
    their count in two rounds. Importing SciPy's routine takes longer than most whole searches.
    """
    roots = np.arange(size)
    while (pairs := pairs[:, pairs[0] != pairs[1]]).size:
        higher = pairs.max(axis=0)
        np.minimum.at(roots, higher, pairs.min(axis=0))
        while ((above := roots[roots]) != roots).any():
            roots = above
        pairs = roots[pairs]
    return numbered(roots)
