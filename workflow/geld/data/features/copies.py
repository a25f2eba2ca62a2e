"""Which rows of some features are copies, near copies or views of each other."""

from typing import NamedTuple, Self

import numpy as np

from geld.base.arrays import Array, Integers
from geld.data.duplicates import search
from geld.data.duplicates.numbering import join
from geld.data.duplicates.points import Points
from geld.data.duplicates.tight_classes import in_tight_class
from geld.data.duplicates.views import ViewSearch
from geld.data.features.tables import Features, side_by_side
from geld.data.readers.images import decode, sketch

_FEWEST_MEASUREMENTS, _FEWEST_VALUES = 5, 12
"""A table is searched for views if it has this many features, each with this many values."""


class Copies(NamedTuple):
    """The arrays have a number for each row, which the rows of one set share."""

    equal: Integers
    near: Integers
    """Equal rows, near copies and views. These sets are reported."""
    together: Integers
    """Those, and the rows that are only likely to be views. These sets stay in one fold."""
    coarse: bool
    """Whether the table has so few values that rows are equal by chance."""

    @classmethod
    def only_equal(cls, equal: Integers, *, coarse: bool = False) -> Self:
        return cls(equal, equal, equal, coarse)


def find_copies(features: Features, strata: Integers, *, with_views: bool = True) -> Copies:
    """`strata` are the classes or the like of the first rows. Any further rows have none."""
    equal = search.equal_rows(features.comparable)
    if features.columns is not None and search.is_coarse(features.columns, equal):
        return Copies.only_equal(equal, coarse=True)
    labels = np.pad(strata, (0, len(equal) - len(strata)), constant_values=-1)
    near = _near_copies(features, equal)
    vectors, standardise = _view_vectors(features)
    with_views = with_views and vectors is not None
    if not with_views and near.max() == equal.max():
        return Copies.only_equal(equal)
    compared = features.comparable if vectors is None else vectors
    points = Points.of(compared, near, standardise=standardise)
    views = None
    if with_views:
        view_search = ViewSearch(points, labels[points.rows], _sketches(features, points.rows))
        views = view_search.find(natural_clumps=features.is_table)

    def neighbours(rows: Integers) -> Integers:
        return points.rows[points.nearest_to(near[rows]).rows]

    def without_classes(sets: Integers, smaller: Integers) -> Integers:
        """The rows of a set that is a class keep the `smaller` sets that lie within it."""
        if sets.max() == smaller.max():
            return smaller
        if not (tight := in_tight_class(sets, labels, neighbours)).any():
            return sets
        return np.unique(np.where(tight, len(sets) + smaller, sets), return_inverse=True)[1]

    reported = together = without_classes(near, equal)
    if views is not None:
        reported = without_classes(views.sets[near], reported)
        together = without_classes(views.together[near], reported)
    return Copies(equal, reported, together, coarse=False)


def _near_copies(features: Features, equal: Integers) -> Integers:
    """The sets of rows that lie within a small radius of each other."""
    near = equal
    if features.rough is not None:
        rough = search.equal_rows(features.rough)
        near = search.near_copies(features.rough, rough, standardise=True)
    elif features.views is None or features.likeness is not None:
        # For embeddings with no other likeness, the wider search below finds these too.
        near = search.near_copies(features.comparable, equal, standardise=features.is_table)
    if features.views is None:
        return near
    wider = search.near_copies(features.views, equal, standardise=False, near=search.NEAR_EMBEDDING)
    return wider if near is equal else join(near, wider)


def _view_vectors(features: Features) -> tuple[Array | None, bool]:
    """The vectors among which to look for views, if any, and whether to standardise them.

    In a table only measurements count, since rows with the same categories are set apart by a gap
    as well. A text counts if the table has nothing else: otherwise different rows may share it.
    """
    if not features.is_table:
        return (features.comparable if features.views is None else features.views), False
    columns = list(features.encoded.values())
    if columns and all(each.prose for each in columns):
        return features.values, False
    numbers = [np.asarray(c.values) for c in columns if c.use.startswith(("number", "vector"))]
    measurements = []
    for values in numbers:
        sample = np.sort(values[:: max(len(values) // 500, 1)], axis=0)
        varied = np.count_nonzero(np.diff(sample, axis=0), axis=0) + 1 >= _FEWEST_VALUES
        measurements.append(values if varied.all() else values[:, varied])
    width = sum(each.shape[1] for each in measurements)
    if width < max(_FEWEST_MEASUREMENTS, len(columns) / 2):
        return None, True
    if width == features.values.shape[1]:
        return features.values, True
    return side_by_side(measurements), True


def _sketches(features: Features, rows: Integers) -> Array | None:
    """Of those rows, if they are images."""
    if features.is_table:
        return None
    if features.likeness is not None:
        return features.likeness[rows]
    shape = features.values.shape
    if len(shape) != 4 or shape[3] not in (1, 3):
        return None
    if features.comparable.shape[1] < np.prod(shape[1:]):  # Large images are sketched already.
        return features.comparable[rows]
    return np.array([sketch(decode(features.values[row])) for row in rows])
