"""Keeps a large source of numbers in another unit from setting the scale that would expose it.

The target's scale takes a long tail for skew. If a fifth of the labels are ten times too high, it
becomes a logarithm on which they look ordinary.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geld.core.targets.regression.scale import Scale
from geld.core.targets.regression.target import RegressionTarget
from geld.data.columns.pilot import PilotData
from geld.data.slices.disputes import Disputes, robust_deviation
from geld.data.slices.facets import Facet
from geld.data.slices.scan import find_slices

_LEAST_FAR_OFF = 0.5
"""Of a slice's labels. With fewer, it only has more than its share of a real tail."""


def scaled_without_far_slice(data: PilotData, facets: Sequence[Facet]) -> PilotData:
    """If most labels of a slice lie far from the median, the other rows alone set the scale."""
    target, labels = data.target, data.labels
    if not (isinstance(target, RegressionTarget) and target.scale.knee):
        return data
    middle = float(np.median(labels))
    linear = replace(target, scale=Scale(middle, robust_deviation(labels - middle)))
    far = Disputes.of_vectors(linear, labels, np.zeros((len(labels), 1)))
    for found in find_slices(facets, far, most=1):
        others = labels[~found.rows]
        if far.disputed[found.rows].mean() >= _LEAST_FAR_OFF and np.ptp(others):
            return replace(data, target=replace(target, scale=Scale.of(others)))
    return data
