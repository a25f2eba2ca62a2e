"""Which rows of some features are copies of each other."""

from typing import NamedTuple

from geld.base.arrays import Integers
from geld.data.duplicates import search
from geld.data.features.tables import Features

_FEWEST_GROUPS = 3
"""For each class. If near copies leave fewer, they are tight classes, and no copies."""


class Twins(NamedTuple):
    """Each has a number for each row, which its copies share."""

    equal: Integers
    near: Integers
    coarse: bool
    """Whether rows are equal by chance."""


def find_twins(features: Features, n_strata: int = 1) -> Twins:
    likeness = features.comparable
    twins = equal = search.equal_rows(likeness)
    coarse = features.columns is not None and search.is_coarse(features.columns, equal)
    if not coarse and features.rough is not None:
        twins = search.near_copies(
            features.rough, search.equal_rows(features.rough), standardise=True
        )
    # For embeddings with no other likeness, the wider search for views below finds these too.
    elif not coarse and (features.views is None or features.likeness is not None):
        twins = search.near_copies(likeness, equal, standardise=features.is_table)
    if features.views is not None:
        views = search.near_copies(features.views, equal, standardise=False, near=search.NEAR_VIEW)
        twins = views if twins is equal else search.join(twins, views)
    if twins.max() + 1 < _FEWEST_GROUPS * n_strata:
        twins = equal
    return Twins(equal, twins, coarse)
