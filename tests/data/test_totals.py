"""A row that sums up the others is no sample, whatever it is called."""

import numpy as np
import pandas as pd
import pytest

from geld.core.targets.tasks import target_of
from geld.data.sources.python import from_arrays
from geld.data.totals import TOTAL
from samples import read


def table(count=60, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "name": [f"shop {number}" for number in range(count)],
            "sales": rng.lognormal(5, 1, count).round(2),
            "staff": rng.integers(1, 30, count),
            "change": rng.normal(size=count).round(3),
            "label": rng.choice(["open", "shut"], count),
        }
    )


def summary(frame, how="sum", **cells):
    numbers = frame.select_dtypes("number").agg(how).round(3)
    return pd.DataFrame([{"name": "", "label": "", **numbers, **cells}])


def totals_in(frame, tmp_path, label="label", saving=None, **options):
    frame.to_csv(file := tmp_path / "t.csv", index=False, **(saving or {}))
    return np.flatnonzero(read(file, label=label, **options).rows["note"] == TOTAL).tolist()


@pytest.mark.parametrize(
    "word", ["Total", "GESAMT:", "Итого", "合計", "Grand total (60)", "Jumla", ""]
)
@pytest.mark.parametrize("column", ["name", "label"])
@pytest.mark.parametrize("how", ["sum", "mean"])
def test_a_last_row_of_sums_or_means_is_told_by_its_numbers(word, column, how, tmp_path):
    frame = table()
    whole = pd.concat([frame, summary(frame, how, **{column: word})])
    assert totals_in(whole, tmp_path) == [60]


@pytest.mark.parametrize("count", [9, 40, 3000])
@pytest.mark.parametrize("saving", [{}, {"sep": ";", "decimal": ","}])
def test_the_total_of_a_regression_is_no_sample_at_the_top_or_the_bottom(count, saving, tmp_path):
    frame, options = table(count), {"label": "sales", "task": "regression", "saving": saving}
    total = summary(frame, name="All shops", label="open")
    assert totals_in(pd.concat([frame, total]), tmp_path, **options) == [count]
    assert totals_in(pd.concat([total, frame]), tmp_path, **options) == [0]


def test_subtotals_and_the_statistics_below_a_total(tmp_path):
    frame, parts = table(), []
    for start in (0, 20, 40):
        part = frame[start : start + 20]
        parts += [part, summary(part, name=f"Zwischensumme {start}", label="open")]
    parts += [summary(frame, how, name=how) for how in ("sum", "mean", "max")]
    assert totals_in(pd.concat(parts), tmp_path) == [20, 41, 62, 63, 64, 65]


def test_a_named_total_counts_though_rows_were_deleted_since(tmp_path):
    frame = table()
    assert totals_in(pd.concat([frame[:45], summary(frame, label="Total")]), tmp_path) == [45]


def test_a_total_among_texts_ids_or_the_marks_of_tags(tmp_path):
    texts = table()[["name", "label"]]
    assert totals_in(pd.concat([texts, pd.DataFrame({"label": ["Total"]})]), tmp_path) == [60]
    frame = table().assign(tag_a=np.arange(60) % 2, tag_b=np.arange(60) % 3 // 2)
    whole = pd.concat([frame, summary(frame, name="Total")])
    assert totals_in(whole, tmp_path, "tag_*", task="multilabel", id="name") == [60]


def test_a_frame_in_python_is_read_alike():
    whole = pd.concat([table(), summary(table())])
    samples = from_arrays(
        whole[["staff", "change"]], whole["sales"], target=target_of("regression")
    )
    assert samples.usable.tolist() == [True] * 60 + [False]


@pytest.mark.parametrize("seed", range(20))
def test_ordinary_rows_are_kept_though_they_are_large_blank_or_named_like_a_total(seed):
    rng = np.random.default_rng(seed)
    frame = table(count := int(rng.choice([10, 30, 300])), seed).assign(zero=0)
    frame.loc[rng.integers(count, size=2), "name"] = ["Total Energies", "Sum of all fears"]
    frame.loc[count - 1, ["sales", "label"]] = [frame["sales"].max() * rng.uniform(2, 50), "total"]
    frame.loc[count - 2, "change"] = np.nan
    frame.loc[count - 3, ["sales", "staff", "change"]] = 0
    assert from_arrays(frame.drop(columns="label"), frame["label"]).usable.all()
