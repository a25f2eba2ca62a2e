import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geld.base.errors import GeldError
from geld.base.seeds import Seeds
from geld.core.folds import assign_folds
from geld.core.prepared import Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.learners.training import split


def rows_of(labels, groups=None, n_trusted=0):
    return Rows(
        np.arange(len(labels)), ClassificationTarget.numbered(labels.max() + 1), groups, n_trusted
    )


label_arrays = st.lists(st.integers(0, 4), min_size=6, max_size=80).map(np.array)


@given(label_arrays, st.integers(2, 6), st.integers(1, 5))
def test_every_sample_is_held_out_once_a_repeat_in_stratified_folds(labels, folds, k):
    assignment = split(rows_of(labels), labels, folds, Seeds(0), k)
    held_out = np.array([assignment == m for m in range(1, folds + 1)])
    assert (held_out.sum(axis=0) == 1).all()
    assert np.ptp(held_out.sum(axis=1)) <= 1
    for label in np.unique(labels):
        assert np.ptp(held_out[:, labels == label].sum(axis=1)) <= 1


@pytest.mark.parametrize("groups", [None, np.arange(3000) // 3])
def test_repeats_are_independent_and_reproducible(groups):
    labels = np.arange(3000) // 300
    first, again, second = (
        split(rows_of(labels, groups), labels, 6, Seeds(0), k) for k in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first == second).mean() == pytest.approx(1 / 6, abs=0.04)


@given(label_arrays, st.integers(0, 99))
def test_a_group_stays_in_one_fold_and_no_fold_is_empty(labels, seed):
    rng = np.random.default_rng(seed)
    groups = np.concatenate([[0, 1, 2], rng.integers(0, 12, len(labels) - 3)])
    folds = assign_folds(labels, 3, rng, groups)
    assert set(folds) == {0, 1, 2}
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))


def test_grouped_folds_are_stratified_too():
    labels = np.repeat([0, 1], [540, 60])
    groups = np.where(np.arange(600) % 4 < 3, np.arange(600) // 4, 1000 + np.arange(600))
    folds = assign_folds(labels, 6, np.random.default_rng(0), groups)
    assert np.bincount(folds[labels == 1]).tolist() == [10] * 6


def test_trusted_rows_are_in_no_fold():
    labels = np.arange(9) % 2
    assert split(rows_of(labels, n_trusted=3), labels, 3, Seeds(0), 1)[6:].tolist() == [0, 0, 0]


def test_more_folds_than_groups_are_refused():
    with pytest.raises(GeldError, match="2 groups cannot fill 3 folds"):
        assign_folds(np.arange(6) % 2, 3, np.random.default_rng(0), np.arange(6) // 3)


def test_each_part_of_a_seed_gives_another_stream():
    keys = [(0, 1, "a", 1, 1), (1, 1, "a", 1, 1), (0, 2, "a", 1, 1), (0, 1, "b", 1, 1)]
    keys += [(0, 1, "a", 2, 1), (0, 1, "a", 1, 2)]
    assert len({Seeds(*key[:2]).generator(*key[2:]).random() for key in keys}) == len(keys)
