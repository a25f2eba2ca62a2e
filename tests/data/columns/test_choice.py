"""Which columns are left out, over a range of strengths, sizes and names."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from geld.base.errors import GeldError
from geld.data.backbones.embedding import Decoded
from geld.data.columns.choice import GROUP, SOURCE
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from hiding import TREES, classes, flipped, left_out, numbers, prepared, tags

few = settings(max_examples=6)
generators = st.integers(0, 10**6).map(np.random.default_rng)
sizes = st.integers(500, 2000)
class_counts = st.integers(2, 5)
names = st.sampled_from(["annotator", "labeled_by", "siteId", "c7", "Prüfer", "variable 12"])
spellings = st.sampled_from([lambda n: n, lambda n: 1001 + 7 * n, lambda n: [f"w{k}" for k in n]])


@few
@given(generators, sizes, class_counts, names, spellings, st.integers(5, 12), st.floats(0.6, 1))
def test_a_source_that_shifts_the_classes(rng, rows, count, name, spelt, sources, strength):
    frame, true = classes(rng, rows, count)
    who = rng.integers(sources, size=rows)
    bad = (who == rng.integers(sources)) & (rng.random(rows) < strength)
    labels = np.where(bad, (true + 1) % count, flipped(rng, true, 0.03))
    assert left_out(frame.assign(**{name: spelt(who)}), labels) == {name: "source"}


@few
@given(generators, sizes, class_counts, names, spellings, st.integers(5, 10))
def test_a_source_that_gives_one_label_to_everything(rng, rows, count, name, spelt, sources):
    frame, true = classes(rng, rows, count)
    who = rng.integers(sources, size=rows)
    labels = np.where(who == rng.integers(sources), 0, true)
    assert left_out(frame.assign(**{name: spelt(who)}), labels) == {name: "source"}


@few
@given(generators, st.integers(1500, 2500), st.integers(3, 6))
def test_an_annotator_who_confuses_only_two_classes(rng, rows, count):
    frame, true = classes(rng, rows, count, separation=4)
    who = rng.integers(6, size=rows)
    labels = np.where((who == 2) & (true == 0), 1, flipped(rng, true, 0.05))
    assert left_out(frame.assign(rater=TREES[who]), labels) == {"rater": "source"}


@few
@given(generators, sizes, st.floats(0, 0.8), st.floats(0.08, 0.2), st.booleans(), st.booleans())
def test_every_column_that_marks_a_bad_period(rng, rows, start, length, in_order, as_text):
    frame, true = classes(rng, rows)
    time = np.sort(rng.random(rows)) if in_order else rng.random(rows)
    labels = np.where((start <= time) & (time < start + length), 1, true)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta((time * 10**7).round(), unit="s")
    frame = frame.assign(t=dates.strftime("%d.%m.%Y %H:%M") if as_text else dates)
    frame = frame.assign(week=(time * 20).astype(int))
    assert left_out(frame, labels) == {"t": "source", "week": "source"}


def test_two_bad_sources_and_a_second_column_that_names_them():
    rng = np.random.default_rng(0)
    frame, true = classes(rng, 1500)
    who = rng.integers(10, size=1500)
    labels = np.select([who == 3, who == 8], [(true + 1) % 3, 0], true)
    frame = frame.assign(a=who, b=[f"person {each}" for each in who], c=rng.permutation(who))
    assert left_out(frame, labels) == {"a": "source", "b": "source"}


@few
@given(generators, sizes, names, st.sampled_from([lambda y: 2.2 * y, lambda y: y - 40]))
def test_a_source_that_measures_in_another_unit(rng, rows, name, converted):
    frame, true = numbers(rng, rows)
    who = rng.integers(6, size=rows)
    labels = np.where(who == 4, converted(true), true)
    assert left_out(frame.assign(**{name: TREES[who]}), labels, "regression") == {name: "source"}


def _spread_out(rng, rows):
    """Numbers from about 30 to 300, of which the columns explain half."""
    frame = numbers(rng, rows)[0]
    return frame, (150 + 45 * frame["x0"] + rng.normal(0, 45, rows)).clip(25).to_numpy()


@pytest.mark.parametrize(("name", "sources"), [("annotator", 3), ("annotator", 5), ("c7", 5)])
def test_a_large_source_in_another_unit_is_not_taken_for_skew(name, sources):
    frame, true = _spread_out(rng := np.random.default_rng(0), 800)
    who = rng.integers(sources, size=800)
    labels = np.where(who == 1, 10 * true, true)
    assert left_out(frame.assign(**{name: TREES[who]}), labels, "regression") == {name: "source"}


@few
@given(generators, names)
def test_a_place_with_higher_prices_stays_where_prices_are_skewed(rng, name):
    frame, place = numbers(rng, 1500)[0], rng.integers(5, size=1500)
    prices = np.exp(
        0.5 * frame["x0"] + rng.normal(0, 0.4, 1500) + np.take([0, 0.3, 0.6, 0.9, 1.8], place)
    )
    assert left_out(frame.assign(**{name: TREES[place]}), prices, "regression") == {}


@few
@given(generators, st.integers(800, 2000), names)
def test_a_source_that_never_gives_one_tag(rng, rows, name):
    frame, true = tags(rng, rows)
    who = rng.integers(6, size=rows)
    labels = true & ~np.outer(who == 1, [True, False, False, False])
    assert left_out(frame.assign(**{name: TREES[who]}), labels, "multilabel") == {name: "source"}


def _reverses_for(share):
    def rule(rng, frame):
        kind = rng.random(len(frame)) < share
        return np.array(["p", "q"])[kind * 1], (frame["x5"] > 0) ^ kind

    return rule


def _risk_factor(rng, frame):
    smokes = rng.random(len(frame)) < 0.12
    return smokes, (frame["x5"] > 0.5) | smokes


def _threshold(rng, frame):
    amount = rng.lognormal(size=len(frame))
    return amount, (frame["x5"] > 0.5) | (amount > 3.5)


def _count(rng, frame):
    defects = rng.poisson(1.2, len(frame))
    return defects, (frame["x5"] > 0.5) | (defects >= 3)


def _graded_effect(rng, frame):
    level = rng.integers(6, size=len(frame))
    return TREES[level], frame["x5"] + np.array([-2, -1, -0.3, 0.3, 1, 2])[level] > 0


def _season(rng, frame):
    day = rng.uniform(0, 365, len(frame))
    dates = pd.Timestamp("2023-01-01") + pd.to_timedelta(day.round(), unit="D")
    return dates, frame["x5"] + 1.5 * np.cos(day / 58) > 0


def _picks_the_column(rng, frame):
    kind = rng.integers(3, size=len(frame))
    return TREES[kind], frame.to_numpy()[np.arange(len(frame)), 3 + kind] > 0


def _decides_alone(rng, frame):
    """It is no copy, since several of its values share a class."""
    city = rng.integers(6, size=len(frame))
    return TREES[city], city % 2 == 0


RULES = [_reverses_for(0.5), _reverses_for(0.25), _risk_factor, _threshold, _count]
RULES += [_graded_effect, _season, _picks_the_column, _decides_alone]


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=3)
@given(generators, sizes, st.sampled_from([0, 0.03, 0.15]))
def test_a_column_that_is_part_of_the_rule_stays(rule, rng, rows, noise):
    frame = classes(rng, rows)[0]
    column, true = rule(rng, frame)
    assert left_out(frame.assign(v=column), flipped(rng, np.asarray(true) * 1, noise)) == {}


@few
@given(generators, sizes, st.floats(1, 2.5))
def test_a_site_that_only_sees_more_of_one_class_stays(rng, rows, separation):
    frame, true = classes(rng, rows, 2, separation)
    site = np.where((true == 1) & (rng.random(rows) < 0.25), 0, rng.integers(8, size=rows))
    assert left_out(frame.assign(site=site), true) == {}


def test_a_flag_that_multiplies_a_number_stays():
    rng = np.random.default_rng(0)
    frame, true = numbers(rng, 1000)
    smokes = rng.random(1000) < 0.15
    assert left_out(frame.assign(smokes=smokes), true * (1 + 2 * smokes), "regression") == {}


def test_a_date_stays_if_the_same_month_differs_every_year():
    frame, true = numbers(np.random.default_rng(0), 1000)
    dates = pd.date_range("2021-01-01", periods=1000)
    assert left_out(frame.assign(date=dates), true + 30 * (dates.month == 12), "regression") == {}


def test_two_annotators_who_contradict_each_other_get_a_warning():
    rng = np.random.default_rng(0)
    frame, true = classes(rng, 800)
    who = rng.integers(2, size=800)
    warnings = prepared(frame.assign(annotator=TREES[who]), (true + who) % 3).manifest.warnings
    assert any("depend strongly on column 'annotator'" in each for each in warnings)


def _with_slips(rng, labels):
    return {"v": flipped(rng, labels, 0.03)}


def test_a_copy_with_slips_that_weak_columns_cannot_expose_gets_a_warning():
    frame, true = classes(rng := np.random.default_rng(0), 1000, separation=0.3)
    labels = flipped(rng, true, 0.1)
    warnings = prepared(frame.assign(**_with_slips(rng, labels)), labels).manifest.warnings
    assert any("'v' alone predicts the label" in each for each in warnings)


COPIES = {
    "numbers": lambda rng, y: {"v": 10 - 3 * y},
    "names": lambda rng, y: {"v": TREES[y]},
    "gaps": lambda rng, y: {"v": np.where(rng.random(len(y)) < 0.6, None, TREES[y])},
    "unknown": lambda rng, y: {"v": np.where(rng.random(len(y)) < 0.3, "unsure", TREES[y])},
    "minus one": lambda rng, y: {"v": np.where(rng.random(len(y)) < 0.3, -1, y)},
    "slips": _with_slips,
    "two with slips": lambda rng, y: _with_slips(rng, y) | {"w": flipped(rng, y, 0.01)},
    "one-hot": lambda rng, y: pd.get_dummies(y, prefix="is"),
    "all but one": lambda rng, y: pd.get_dummies(y, prefix="is", drop_first=True).astype(int),
    "one class": lambda rng, y: {"v": y == 1},
    "filled for one class": lambda rng, y: {"v": np.where(y == 1, rng.random(len(y)), np.nan)},
    "blurred": lambda rng, y: {"v": y + 0.3 * rng.random(len(y))},
    "folder": lambda rng, y: {"v": [f"d/{TREES[c]}/{rng.integers(10**6)}.bin" for c in y]},
    "file name": lambda rng, y: {"v": [f"{rng.integers(10**6)}_{TREES[c]}.txt" for c in y]},
    "spaced path": lambda rng, y: {
        "v": [rf"C:\My old Data\{c}\a {n}.txt" for n, c in enumerate(y)]
    },
}


@pytest.mark.parametrize("kind", COPIES)
@settings(max_examples=3)
@given(generators, sizes, class_counts, st.floats(0.05, 0.2))
def test_a_column_that_follows_from_the_class(kind, rng, rows, count, noise):
    frame, true = classes(rng, rows, count)
    labels = flipped(rng, true, noise)
    copies = pd.DataFrame(COPIES[kind](rng, labels))
    assert left_out(frame.join(copies), labels) == dict.fromkeys(copies, "leak")


@few
@given(generators, sizes, class_counts, st.floats(0.02, 0.2), st.sampled_from([0, 0.02]))
def test_a_column_that_knows_the_true_class_stays(rng, rows, count, noise, slips):
    frame, true = classes(rng, rows, count)
    frame = frame.assign(second_opinion=flipped(rng, true, slips))
    assert left_out(frame, flipped(rng, true, noise)) == {}


def test_a_few_exceptions_in_a_large_table_keep_the_column_that_exposes_them():
    frame, true = classes(np.random.default_rng(0), 20_000, separation=6)
    labels = true.copy()
    labels[[5, 9000]] = (labels[[5, 9000]] + 1) % 3
    assert left_out(frame.assign(kind=TREES[true]), labels) == {}


@few
@given(generators, sizes, class_counts, st.floats(1, 9))
def test_measurements_stay_however_well_they_tell_clean_classes(rng, rows, count, separation):
    assert left_out(*classes(rng, rows, count, separation)) == {}


DERIVED = {
    "thousands": lambda y, area: y / 1000,
    "logarithm": lambda y, area: np.log(y).round(3),
    "band": lambda y, area: TREES[np.digitize(y, np.quantile(y, [0.3, 0.6, 0.9]))],
    "rate": lambda y, area: (y / area).round(3),
    "rounded rate": lambda y, area: (y / area).round(1),
    "rate with gaps": lambda y, area: np.where(area % 1 < 0.3, np.nan, y / area),
    "product": lambda y, area: y * area,
    "margin": lambda y, area: y - area / 10,
}


@pytest.mark.parametrize("kind", DERIVED)
@settings(max_examples=3)
@given(generators, sizes, st.sampled_from([3, 10, 100]), st.floats(0.02, 0.08))
def test_a_column_that_follows_from_the_number(kind, rng, rows, factor, noise):
    frame, true = numbers(rng, rows)
    area = rng.uniform(40, 200, rows).round(1)
    labels = np.where(rng.random(rows) < noise, factor * true, true)
    frame = frame.assign(area=area, a=DERIVED[kind](labels, area))
    assert left_out(frame, labels, "regression") == {"a": "leak"}


@few
@given(generators, sizes, st.sampled_from([0, 0.01, 0.05]))
def test_the_columns_that_a_number_was_computed_from_stay(rng, rows, noise):
    frame = numbers(rng, rows)[0].assign(
        n=rng.integers(1, 40, rows), price=rng.uniform(5, 50, rows)
    )
    total = frame["n"] * frame["price"] * np.where(rng.random(rows) < noise, 10, 1)
    assert left_out(frame, total, "regression") == {}


def test_columns_that_follow_from_the_tags():
    rng = np.random.default_rng(0)
    frame, true = tags(rng, 800)
    labels = true ^ (rng.random(true.shape) < 0.03)
    written = [" ".join(TREES[:4][row]) for row in labels]
    frame = frame.assign(first=labels[:, 0], count=labels.sum(axis=1), all=written)
    assert left_out(frame, labels, "multilabel") == dict.fromkeys(["first", "count", "all"], "leak")


def _visits(rng, patients, visits, spread):
    frame, true = classes(rng, patients)
    rows = rng.permutation(np.repeat(np.arange(patients), rng.integers(1, 2 * visits, patients)))
    frame = frame.iloc[rows].reset_index(drop=True) + spread * rng.standard_normal((len(rows), 8))
    return frame, flipped(rng, true, 0.1)[rows], rows


@settings(max_examples=8)
@given(generators, st.integers(80, 3000), st.integers(2, 8), st.floats(0.2, 1), spellings)
def test_an_id_that_repeats_is_the_group_under_any_name(rng, patients, visits, spread, spelt):
    frame, labels, ids = _visits(rng, patients, visits, spread)
    found = prepared(frame.assign(v=spelt(ids)), labels, group_copies=True)
    assert found.manifest.columns["v"].startswith("group")
    assert found.data.features.shape[1] == 8
    assert pd.Series(found.rows.groups).groupby(ids).nunique().max() == 1


def test_an_id_is_the_group_even_if_its_rows_share_only_their_label():
    rng = np.random.default_rng(0)
    true = rng.integers(3, size=200)
    ids = rng.integers(200, size=1200)
    frame = pd.DataFrame(rng.standard_normal((1200, 4)) + 3 * np.eye(3, 4)[true[ids]])
    assert left_out(frame.assign(customer=ids), flipped(rng, true, 0.1)[ids]) == {
        "customer": "group"
    }


def test_trusted_rows_join_the_group_of_their_id():
    frame, labels, ids = _visits(np.random.default_rng(0), 100, 4, 0.5)
    frame = frame.assign(patient=[f"P{each}" for each in ids])
    trusted = from_arrays(frame[:5].assign(x0=9.0), labels[:5])
    groups = prepared(frame, labels, trusted=trusted).rows.groups
    assert groups[-5:].tolist() == groups[:5].tolist()


def test_values_that_repeat_without_being_ids_stay():
    rng = np.random.default_rng(0)
    frame, true = classes(rng, 2000)
    age, product = rng.integers(18, 90, 2000), rng.integers(100, size=2000)
    assert left_out(frame.assign(store_id=product), true) == {}
    assert left_out(frame.assign(age=age), flipped(rng, (age > 50) * 1, 0.05)) == {}
    kinds = flipped(rng, rng.integers(3, size=100)[product], 0.05)
    assert left_out(frame.assign(product_id=[f"S{each}" for each in product]), kinds) == {}


@pytest.mark.parametrize("rows", [1500, 12_000])
def test_a_sensors_whole_numbers_are_no_ids_though_equal_readings_are_alike(rows):
    rng = np.random.default_rng(0)
    level = rng.lognormal(0, 0.6, rows)
    frame = pd.DataFrame(level[:, None] + 0.05 * rng.standard_normal((rows, 4)))
    frame = frame.assign(NO=(level * rows / 10).astype(int))
    assert left_out(frame, level + 0.2 * rng.standard_normal(rows), "regression") == {}


def test_copies_of_rows_do_not_make_an_id_of_a_number():
    rng = np.random.default_rng(0)
    frame, true = classes(rng, 300)
    frame = frame.assign(weight=rng.integers(5000, size=300))
    assert left_out(pd.concat([frame] * 3), np.tile(true, 3)) == {}


def test_use_overrules_every_reason_to_leave_a_column_out():
    rng = np.random.default_rng(0)
    frame, labels, ids = _visits(rng, 150, 4, 0.5)
    frame = frame.assign(Code=labels, patient=ids, id=np.arange(len(ids)))
    assert left_out(frame, labels) == {"Code": "leak", "patient": "group"}
    uses = prepared(frame, labels, use=["code", "patient", "id"]).manifest.columns
    assert set(uses.values()) == {"number"}
    with pytest.raises(GeldError, match=r"no column 'cod' for --use.*Code"):
        prepared(frame, labels, use=["cod"])


def test_the_only_column_stays_even_if_it_is_a_copy():
    labels = np.arange(90) % 3
    assert left_out(pd.DataFrame({"a": labels, "b": TREES[labels]}), labels) == {}


def test_columns_beside_images_are_chosen_by_what_the_images_show():
    rng = np.random.default_rng(0)
    vectors, labels, ids = _visits(rng, 250, 3, 0.7)
    site = rng.integers(6, size=250)[ids]
    frame = pd.DataFrame({"site": TREES[site], "patient_id": ids, "age": ids * 7 % 50})
    samples = from_arrays(
        frame.assign(photo=[Image.new("L", (1, 1))] * len(ids)), (labels + (site == 0)) % 3
    )
    embeddings = vectors.to_numpy(np.float32)
    decoded = Decoded(embeddings, embeddings, np.full(len(ids), ""))
    uses = prepare(samples, None, 3, decoded).manifest.columns
    assert uses == {"site": SOURCE, "patient_id": GROUP, "age": "number"}
