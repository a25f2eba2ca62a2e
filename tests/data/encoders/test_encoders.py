"""New rows are encoded as the old ones were."""

import numpy as np
import pandas as pd
import pytest

from geld.base.errors import GeldError
from geld.data.encoders.table import TableEncoder

ROWS = np.arange(60)
TABLE = pd.DataFrame(
    {
        "count": np.where(ROWS % 9 == 0, np.nan, ROWS**2),
        "weight": [f"{row % 7},{row:03}{'5' if row > 30 else ''} kg" for row in ROWS],
        "plain": [f"{row / 7:.4f}" for row in ROWS],
        "day": [f"{1 + row % 28:02}/{1 + row % 5:02}/2020" for row in ROWS],
        "time": pd.to_datetime(ROWS**2, unit="h"),
        "kind": np.array(["a", "B", "c"])[ROWS % 3],
        "yes": np.array(["no", "yes"])[ROWS % 2],
        "note": [f"seen {row} times in room {row % 4}" for row in ROWS],
        "vector": list(np.random.default_rng(0).random((60, 3))),
    }
)
ENCODER, COLUMNS = TableEncoder.fit(TABLE)


@pytest.mark.parametrize("rows", [ROWS, [3], [9], [1, 2, 50]])
def test_any_part_of_the_rows_gets_the_features_that_it_had_among_all(rows):
    """Alone, row 3 has a date and a weight that could be read the other way, and row 9 a gap."""
    assert len(ENCODER.encoders) == TABLE.shape[1]
    expected = np.hstack([column.values for column in COLUMNS.values()])[rows]
    features, terms = ENCODER.transform(TABLE.iloc[rows, ::-1])
    np.testing.assert_allclose(features, expected, atol=1e-6)
    np.testing.assert_allclose(terms.toarray(), COLUMNS["note"].terms[rows].toarray(), atol=1e-6)


def test_an_unseen_category_is_none_of_the_old_ones_and_another_unit_is_missing():
    assert ENCODER.encoders["kind"].transform(pd.Series(["b ", "z"]))[0].tolist() == [
        [0, 1, 0],
        [0, 0, 0],
    ]
    median = np.median(COLUMNS["weight"].values)
    assert ENCODER.encoders["weight"].transform(pd.Series(["900 g"]))[0] == pytest.approx(median)


def test_a_lacking_column_is_named():
    with pytest.raises(GeldError, match="lack the columns 'day'"):
        ENCODER.transform(TABLE.drop(columns="day"))
