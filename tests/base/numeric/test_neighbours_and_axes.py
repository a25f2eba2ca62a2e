import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist

from geld.base.numeric.axes import leading_axes
from geld.base.numeric.neighbours import NeighbourIndex

POINTS = np.random.default_rng(0).normal(size=(7400, 6))


@pytest.mark.parametrize(("size", "count"), [(700, 1), (700, 8), (700, 40), (30, 40), (7000, 17)])
def test_the_index_finds_the_nearest_points_in_order(size, count):
    found = NeighbourIndex(POINTS[:size]).nearest(POINTS[-400:], count)
    squares = cdist(POINTS[-400:], POINTS[:size], "sqeuclidean")
    assert np.array_equal(found.rows, squares.argsort(axis=1)[:, :count])
    np.testing.assert_allclose(found.squared_distances, np.sort(squares, axis=1)[:, :count])


@pytest.mark.parametrize("count", [5, 40])
def test_no_row_has_a_neighbour_from_its_own_group(count):
    points, groups = np.repeat(POINTS[:100], 3, axis=0), np.arange(300) // 3
    found = NeighbourIndex(points, groups=groups).nearest(points, count, groups=groups)
    assert (groups[found.rows] != groups[:, None]).all()


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_the_leading_axes_span_the_widest_directions(form):
    axes = leading_axes(form(POINTS * [1, 30, 1, 1, 20, 1]), 2)
    np.testing.assert_allclose(np.square(axes).sum(axis=1), [0, 1, 0, 0, 1, 0], atol=1e-3)
