"""A small class whose rows all lie close together looks like a set of copies, but is none.

Kept in one fold, it would be judged by models that have never seen it, and flagged as a whole.
"""

from collections.abc import Callable

import numpy as np

from geld.base.arrays import Floats, Integers, Mask

_FEWEST_ROWS = 3
SHARE_OF_CLASS = 0.4
"""A set with more of its class than this is that class."""
_SHARE_WORTH_A_LOOK = 0.05
_VOTERS = 5


def in_tight_class(
    sets: Integers, labels: Integers, neighbours: Callable[[Integers], Integers]
) -> Mask:
    """For each row, whether its set makes up much of the class that most of the set belongs to.

    Wrong labels can outnumber the true members of a small class. So a row that is in no set does
    not count towards its class if its neighbours agree on another.

    Args:
        sets: A number for each row, which its copies share.
        labels: A class or stratum for each row, and -1 where it is not known.
        neighbours: Gives the nearest rows of the chosen ones.
    """
    known, n_classes = labels >= 0, int(labels.max()) + 1
    set_sizes = np.bincount(sets)[sets]
    large = known & (set_sizes >= _FEWEST_ROWS)
    pairs, counts = np.unique(sets[large] * n_classes + labels[large], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    commonest = order[np.unique(pairs[order] // n_classes, return_index=True)[1]]
    (numbers, classes), sizes = np.divmod(pairs[commonest], n_classes), counts[commonest]

    def shares(counted: Mask) -> Floats:
        members = np.maximum(np.bincount(labels[counted], minlength=n_classes), 1)
        return np.where(sizes >= _FEWEST_ROWS, sizes / members[classes], 0)

    found = shares(known)
    unclear = (found > _SHARE_WORTH_A_LOOK) & (found <= SHARE_OF_CLASS)
    if len(rows := np.flatnonzero((set_sizes == 1) & np.isin(labels, classes[unclear]))):
        counted = known.copy()
        counted[rows] = ~_contradicted(labels[rows], labels[neighbours(rows)[:, :_VOTERS]])
        found = shares(counted)
    return np.isin(sets, numbers[found > SHARE_OF_CLASS])


def _contradicted(labels: Integers, neighbours_labels: Integers) -> Mask:
    """Whether most of a row's neighbours have one label, and that is not the row's own."""
    votes = np.sort(neighbours_labels, axis=1)
    middle = votes[:, votes.shape[1] // 2]  # A label that has a majority is the median.
    has_majority = 2 * (votes == middle[:, None]).sum(axis=1) > votes.shape[1]
    contradicted: Mask = has_majority & (middle != labels) & (middle >= 0)
    return contradicted
