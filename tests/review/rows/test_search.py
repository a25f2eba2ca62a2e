import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from geld.review.rows.search import containing

TEXTS = st.lists(st.text("abé猫", max_size=12) | st.just("x" * 900 + "ab"), min_size=1, max_size=9)


@given(st.lists(TEXTS, min_size=1, max_size=3), st.text("abé猫", min_size=1, max_size=4))
def test_it_finds_what_python_finds_and_nothing_across_two_rows(chunks, wanted):
    column = pa.chunked_array([pa.array(["ab", *c], pa.large_string())[1:] for c in chunks])
    assert containing(column, wanted).tolist() == [wanted in text for c in chunks for text in c]
