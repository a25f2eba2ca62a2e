import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geld.base.errors import GeldError
from geld.detect import selection
from geld.detect.selection import count_of, select_rows, share_out


def chosen(features, strata, count, difficulty=None, unfit=None, doubt=None):
    zeros = np.zeros(len(features))
    return select_rows(
        np.asarray(features, np.float32),
        np.asarray(strata),
        count,
        difficulty=zeros if difficulty is None else difficulty,
        unfit=zeros > 0 if unfit is None else unfit,
        doubt=zeros if doubt is None else doubt,
    )


@given(st.integers(0, 10**6), st.integers(1, 120), st.floats(0, 1), st.integers(1, 9))
def test_the_rows_are_distinct_and_unfit_ones_only_fill_up(seed, count, share, n_classes):
    rng = np.random.default_rng(seed)
    features, strata = rng.integers(0, 3, (120, 2)), rng.integers(0, n_classes, 120)
    unfit, doubt = rng.random(120) < share, rng.random(120)
    rows = chosen(features, strata, count, rng.random(120), unfit, doubt)
    assert len(rows) == count
    assert (np.diff(rows) > 0).all()
    filling = max(count - (~unfit).sum(), 0)
    assert sorted(doubt[rows][unfit[rows]]) == sorted(doubt[unfit])[:filling]
    assert len(set(strata[rows][~unfit[rows]])) == min(count, len(set(strata[~unfit])))


@pytest.mark.parametrize("cell", [1500, 200])
def test_a_small_kind_within_a_class_is_covered_and_copies_are_not_repeated(cell, monkeypatch):
    monkeypatch.setattr(selection, "_CELL", cell)
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.repeat(range(6), [500, 200, 40, 20, 20, 20]))
    features = np.repeat(8 * np.eye(6)[kinds] + rng.normal(size=(800, 6)), 2, axis=0)
    rows = chosen(features, np.zeros(1600, int), 40)
    assert set(kinds[rows // 2]) == set(range(6))
    assert len(set(rows // 2)) == 40


def test_the_greedy_picks_are_those_of_trying_every_row_at_every_step():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(40, 3)), rng.random(40)
    distances, picks = np.linalg.norm(points[:, None] - points, axis=2), []
    for _ in range(8):
        picks.append(min(range(40), key=lambda row: distances[[*picks, row]].min(0) @ weights))
    assert selection._greedy(points, weights, 8) == picks


def test_a_larger_budget_leans_further_towards_hard_rows():
    rng = np.random.default_rng(0)
    features, difficulty = rng.normal(size=(1000, 10)), rng.random(1000)
    means = [difficulty[chosen(features, [0] * 1000, n, difficulty)].mean() for n in (100, 500)]
    assert means[0] == pytest.approx(0.5, abs=0.08)
    assert means[1] > 0.55


def test_picks_are_shared_in_proportion_and_a_rare_class_gets_one():
    assert share_out(10, [600, 300, 100]).tolist() == [6, 3, 1]
    assert share_out(5, [1000, 2, 1000]).tolist() == [2, 1, 2]
    for count, size in itertools.product((1, 4), (2, 9)):
        assert share_out(count, [size, 3]).sum() == count


def test_a_size_is_a_count_or_a_share():
    assert [count_of(size, 200) for size in (1, 1.0, 0.25, np.int64(7), 1e-9)] == [1, 200, 50, 7, 1]
    for size in (0, 201, 1.5, -0.1, True, "10", float("nan")):
        with pytest.raises(GeldError, match="count from 1 to 200"):
            count_of(size, 200)
