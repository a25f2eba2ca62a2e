"""A batch gets the same scores however it is spelt, and however its reference was."""

import itertools

import numpy as np
import pandas as pd
import pytest

import geld
from geld.base.errors import GeldError
from geld.data.encoders.table import TableEncoder

QUICK = {"repeats": 1, "folds": 3}
RNG = np.random.default_rng(0)
AMOUNTS = pd.Series(RNG.uniform(0, 5000, 60).round(2))
SHARES = pd.Series(RNG.integers(2, 100, 60) / 100)
DAYS = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 360, 60), "D"))
TRUTHS = pd.Series(RNG.random(60) < 0.5)
VECTORS = pd.Series(list(RNG.normal(size=(60, 20)).round(3)))
SWAPPED = str.maketrans(",.", ".,")

SPELLINGS = {
    "amounts": [
        AMOUNTS,
        AMOUNTS.map("{:.2f}".format),
        AMOUNTS.map("{:.2f}".format).str.translate(SWAPPED),
        AMOUNTS.map("${:,.2f}".format),
        AMOUNTS.map("{:,.2f} €".format).str.translate(SWAPPED),
    ],
    "shares": [SHARES, SHARES.map("{:.0%}".format), SHARES.map(str).str.translate(SWAPPED)],
    "days": [
        DAYS,
        DAYS.dt.date,
        *map(DAYS.dt.strftime, ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%y"]),
    ],
    "vectors": [VECTORS, VECTORS.map(lambda each: str(each.tolist())), VECTORS.map(list)],
    "truths": [
        TRUTHS,
        TRUTHS.astype(int),
        *(TRUTHS.map({False: n, True: y}) for n, y in [("no", "yes"), ("FALSCH", "WAHR")]),
    ],
    "gaps": [
        pd.Series(["red", "blue", gap] * 20, dtype=object) for gap in ("", "NA", None, "null")
    ],
}


def encoded(reference, batch):
    """The batch's features, by an encoder that was fitted to the reference."""
    return TableEncoder.fit(pd.DataFrame(reference))[0].transform(pd.DataFrame(batch))[0]


@pytest.mark.parametrize("kind", SPELLINGS)
def test_any_spelling_of_a_batch_is_read_by_any_spelling_of_its_reference(kind):
    for reference, batch in itertools.permutations(SPELLINGS[kind], 2):
        expected = encoded({"x": reference}, {"x": reference})
        found = encoded({"x": reference}, {"x": batch})
        np.testing.assert_allclose(found, expected, 1e-5, err_msg=f"{reference[0]}, {batch[0]}")


def test_an_unclear_number_goes_by_the_range_then_the_other_columns_then_the_reference():
    small, wide = [0.5, 2.5, 9.5], [0.5, 2.5, 9000.5]
    assert encoded({"x": small}, {"x": ["1,250"]}) == 1.25
    assert encoded({"x": [800, 2000]}, {"x": ["1.250"]}) == 1250
    assert encoded({"x": wide, "y": small}, {"x": ["1,250"], "y": ["2,5"]})[0, 0] == 1.25
    assert encoded({"x": wide}, {"x": ["1,250"]}) == 1250
    assert encoded({"x": ["0,5", "2,5", "9000,5"]}, {"x": ["1,250"]}) == 1.25


@pytest.mark.parametrize(
    ("form", "meant"), [("%d.%m.%Y", "2024-04-03"), ("%m/%d/%Y", "2024-03-04")]
)
@pytest.mark.parametrize("written", ["03/04/2024", "03.04.24"])
def test_an_unclear_date_has_the_order_of_the_references(form, meant, written):
    reference = {"x": DAYS.dt.strftime(form)}
    assert (encoded(reference, {"x": [written]}) == encoded(reference, {"x": [meant]})).all()


def test_a_spreadsheets_serial_numbers_are_dates_where_the_reference_has_dates():
    expected = encoded({"x": DAYS}, {"x": ["2024-01-01 00:00", "2024-03-01 12:00"]})
    assert (encoded({"x": DAYS}, {"x": [45292, 45352.5]}) == expected).all()


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    return pd.DataFrame(rng.normal(size=(300, 3)).round(2)).add_prefix("x")


def test_a_column_that_cannot_be_read_is_refused_and_an_unclear_one_is_named(table):
    known = table.assign(weight=[f"{n % 50} kg" for n in range(300)], day=DAYS.tolist() * 5)
    fitted, batch = geld.fit(known, table["x0"] > 0, **QUICK), known.head(20)
    with pytest.raises(GeldError, match="column 'weight', cells such as '9 lb' cannot be read"):
        geld.score(batch.assign(weight="9 lb"), batch["x0"] > 0, reference=fitted)
    scores = geld.score(batch.assign(day="03/04/2024"), batch["x0"] > 0, reference=fitted)
    assert any("'day' were read with the month first" in w for w in scores.attrs["warnings"])


def test_tags_are_split_as_the_reference_knows_them(table):
    names = np.array(["science fiction", "rock, paper", "R&B"])
    fitted = geld.fit(
        table, [names[r].tolist() for r in table.to_numpy() > 0], task="multilabel", **QUICK
    )
    for cells, meant in [
        (["rock, paper"] * 3, [["rock, paper"]] * 3),
        (["science fiction/R&B"], [["R&B", "science fiction"]]),
        (["rock, paper;r&b", "Science  Fiction"], [["R&B", "rock, paper"], ["science fiction"]]),
    ]:
        scores = geld.score(table.head(len(cells)), cells, reference=fitted)
        assert scores["label"].map(list).tolist() == meant
        assert scores["geld"].notna().all()


@pytest.mark.parametrize(
    ("known", "written"),
    [(("No", "Yes"), (False, True)), (("big cat", "dog"), ("Big  Cat", "DOG"))],
)
def test_a_class_is_known_in_another_spelling(table, known, written):
    positive = (table["x0"] > 0).to_numpy(int)
    fitted = geld.fit(table, np.array(known)[positive], **QUICK)
    plain, other = (
        geld.score(table, np.array(n)[positive], reference=fitted) for n in (known, written)
    )
    pd.testing.assert_frame_equal(plain, other)


def test_an_unclear_number_among_the_labels_goes_by_the_references_range(table):
    fitted = geld.fit(table, 2 + table["x0"], task="regression", **QUICK)
    scores = geld.score(table.head(2), ["1,250", "2,375"], reference=fitted)
    assert scores["label"].tolist() == [1.25, 2.375]
