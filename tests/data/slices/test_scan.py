"""The scan names the part that was planted, and nothing where disputes have other causes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geld.data.slices.columns import Column
from geld.data.slices.disputes import Disputes
from geld.data.slices.facets import cluster_facet, facet_of, folder_facet, order_facet
from geld.data.slices.gathering import gather_facets
from geld.data.slices.scan import find_slices
from samples import coloured_images, encoded, read, write_files

generators = st.integers(0, 10**6).map(np.random.default_rng)


def facet(name, cells):
    return facet_of(Column.of(name, pd.Series(cells)))


def disputes(rng, rates, confidence=None, given=None):
    count = len(rates)
    disputed = rng.random(count) < rates
    given = rng.integers(2, size=count) if given is None else given
    confidence = rng.random(count) if confidence is None else confidence
    return Disputes(disputed, confidence, given ^ disputed, given)


def many_facets(rng, count):
    return [
        facet("annotator", [f"a{each}" for each in rng.integers(30, size=count)]),
        facet("weight", rng.standard_normal(count)),
        facet("created", pd.Timestamp("2024") + pd.to_timedelta(rng.random(count), unit="W")),
        cluster_facet(rng.integers(20, size=count)),
        order_facet(pd.Series(range(count))),
    ]


def test_even_noise_gives_a_slice_in_at_most_one_run_of_twenty():
    rng = np.random.default_rng(0)
    facets = many_facets(rng, 1000)
    rates = rng.uniform(0.005, 0.4, 100)
    assert sum(bool(find_slices(facets, disputes(rng, np.full(1000, r)))) for r in rates) <= 5


@settings(max_examples=20)
@given(generators, st.integers(600, 20_000), st.floats(0, 0.8), st.floats(0.08, 0.2))
def test_a_run_of_rows_is_found_with_its_ends(rng, count, start, length):
    planted = (np.arange(count) >= start * count) & (np.arange(count) < (start + length) * count)
    found = find_slices(many_facets(rng, count), disputes(rng, np.where(planted, 0.8, 0.05)))
    assert found[0].facet.kind == "rows"
    assert (found[0].rows != planted).sum() <= 0.2 * planted.sum()


def test_an_annotator_is_named_rather_than_the_run_of_rows_that_they_labelled():
    rng, who = np.random.default_rng(0), np.repeat(list("abcdefgh"), 100)
    facets = [order_facet(pd.Series(range(800))), facet("c", who)]
    rates = np.select([who == "c", who == "g"], [0.6, 0.95], 0.05)
    found = find_slices(facets, disputes(rng, rates))
    assert [(each.facet.column, each.facet.firsts[each.first]) for each in found] == [
        ("c", "g"),
        ("c", "c"),
    ]


def test_rows_near_a_boundary_are_hard_and_no_slice():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(5000)
    found = disputes(rng, 1 / (1 + np.exp(5 * np.abs(x))), confidence=np.abs(x))
    assert find_slices([facet("x", x)], found) == []


@pytest.mark.parametrize("share_sorted", [1, 0.4])
def test_a_part_that_is_rich_in_a_hard_class_is_no_slice(share_sorted):
    rng = np.random.default_rng(0)
    labels = ((np.arange(4000) < 600) & (rng.random(4000) < share_sorted)) * 1
    found = disputes(rng, np.where(labels, 0.7, 0.02), given=labels)
    assert find_slices([order_facet(pd.Series(range(4000)))], found) == []


def test_copies_of_one_wrong_row_are_no_slice():
    rng = np.random.default_rng(0)
    found = disputes(rng, np.full(100, 0.05)).take(np.repeat(np.arange(100), 20))
    facets = [order_facet(pd.Series(range(2000)))]
    assert find_slices(facets, found)
    assert find_slices(facets, found, np.full(2000, 1 / 20)) == []


def test_a_folder_is_the_same_under_every_class():
    labels = pd.Series(["Cat", "Dog"] * 20)
    paths = pd.Series([rf"{c.lower()}\batch{n // 20}\{n}.png" for n, c in labels.items()])
    assert folder_facet(None, paths, labels).firsts == ["*/batch0", "*/batch1"]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1,5", "", "10,25", "2,0"], "number"),
        (["30.01.2024", "n/a", "02.03.2024", "01.02.2024"], "date"),
        (pd.to_datetime(["2024-01-30", None, "2024-03-02", "2024-02-01"], utc=True), "date"),
        (pd.array([1, None, 10, 2], dtype="Int64"), "number"),
    ],
)
def test_cells_are_ordered_by_their_meaning_however_they_are_spelt(cells, kind):
    column = Column.of("v", pd.Series(cells))
    assert column.kind == kind
    assert np.argsort(column.keys).tolist() == [0, 3, 2, 1]


def test_the_facets_of_a_folder_of_images(tmp_path):
    picture = encoded(coloured_images(np.arange(1))[0])
    names = [
        f"{kind}/{phone}/{n}.png" for kind in "xy" for phone in ("new", "old") for n in range(6)
    ]
    write_files(tmp_path, dict.fromkeys(names, picture))
    folders, order = gather_facets(read(tmp_path))
    assert (folders.kind, folders.firsts) == ("folder", ["*/new", "*/old"])
    assert (order.kind, order.firsts[0]) == ("rows", "x/new/0.png")
