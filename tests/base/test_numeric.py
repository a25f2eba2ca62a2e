import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist

from geld.base.numeric.axes import leading_axes
from geld.base.numeric.clusters import neighbour_graph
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


@pytest.mark.parametrize(("n_rows", "least_recall"), [(5, 1), (500, 1), (6000, 0.9)])
def test_the_graph_has_the_nearest_other_rows(n_rows, least_recall):
    graph = neighbour_graph(POINTS[:n_rows], 20)
    squares = cdist(POINTS[:n_rows][:300], POINTS[:n_rows], "sqeuclidean")
    expected = squares.argsort(axis=1)[:, 1:21]
    assert graph.rows.shape == (n_rows, expected.shape[1])
    assert np.mean(list(map(np.isin, expected, graph.rows))) >= least_recall
    at_rows = np.take_along_axis(squares, graph.rows[:300], axis=1)
    np.testing.assert_allclose(graph.squared_distances[:300], at_rows)


def test_equal_rows_are_neighbours_of_each_other_and_not_of_themselves():
    graph = neighbour_graph(np.zeros((5000, 3), np.float32), 4)
    assert (graph.rows != np.arange(5000)[:, None]).all()
    assert not graph.squared_distances.any()


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_the_leading_axes_span_the_widest_directions(form):
    axes = leading_axes(form(POINTS * [1, 30, 1, 1, 20, 1]), 2)
    np.testing.assert_allclose(np.square(axes).sum(axis=1), [0, 1, 0, 0, 1, 0], atol=1e-3)
