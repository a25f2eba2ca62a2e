import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from geld.base.arrays import best_and_lead, descending_order


@given(st.lists(st.sampled_from([0.0, 0.25, 1.0, -np.inf, np.nan]) | st.floats(0, 1)))
def test_the_descending_order_is_that_of_a_stable_sort(values):
    values = np.array(values)
    assert descending_order(values).tolist() == np.argsort(-values, kind="stable").tolist()


def test_the_lead_is_the_gap_between_the_two_highest_scores():
    best, lead = best_and_lead(np.asfortranarray([[1.0, 4.0, 3.5], [2.0, -1.0, 2.0]]))
    assert (best.tolist(), lead.tolist()) == ([1, 0], [0.5, 0])
