"""The editors of numbers, tags and votes, and the lists beside the errors, in real browsers."""

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys

from browser import card, in_pairs
from geld.cli import main
from geld.reviewing.results.folder import read_summary, write_summary
from geld.reviewing.results.opening import read_scores
from reviews import CLASSES, TRUE, report, scored_table, scored_task, shoes, task_table

MARKUP = "<b>x"


def corrected(review):
    out = review.folder.parent / "corrected.csv"
    assert main(["apply", str(review.folder), *map(str, review.files()), "--out", str(out)]) == 0
    return pd.read_csv(out, dtype=str, keep_default_na=False).set_index("name")


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    return report(scored_task(tmp_path_factory.mktemp("numbers"), "regression")).parent


@pytest.fixture(scope="module")
def tags(tmp_path_factory):
    return report(scored_task(tmp_path_factory.mktemp("tags"), "multilabel")).parent


@pytest.fixture(scope="module")
def votes(tmp_path_factory):
    return report(scored_task(tmp_path_factory.mktemp("votes"), "votes")).parent


@in_pairs(served="chromium", offline="firefox")
def test_a_number_is_typed_or_mended_with_its_slip(start, numbers):
    review = start(numbers)
    page = review.open("check")
    assert not any("expected" in text or "too" in text for text in page.texts("#batch"))
    audited = next(iter(page.cards("#batch")))
    page.press("1", ",250", Keys.ENTER)
    page.shows("#chooser-hint", "Which number is 1,250?")
    assert "expected" not in page.texts("#chooser")[0]
    page.press(Keys.BACKSPACE, Keys.ENTER)
    page.shows("#batch .mark", "Relabelled “1.25”")
    review.open()
    page.shows("#faults", "10 times too large")
    page.click('#faults a[href*="10+times"]')
    page.shows("#list .labels", "Models expected")
    page.shows("#list .fault", "10 times too large")
    page.click('[data-group="relabel"]')
    page.click("#confirm")
    page.until(lambda: len(page.decided("#list")) == 15)
    expected = task_table("regression")[0]["label"].to_numpy(copy=True)
    expected[::20] /= 10
    expected[audited] = 1.25
    np.testing.assert_allclose(corrected(review)["label"].astype(float), expected)


@in_pairs(served="firefox", offline="chromium")
def test_tags_are_switched_on_the_card_or_in_the_chooser_and_can_be_new(start, tags):
    review = start(tags)
    page = review.open("browse?view=flagged&fault=Missing+%E2%80%9Ccalm%E2%80%9D")
    rows = list(page.cards("#list"))
    assert set(page.texts("#list ins")) == {"calm"}
    page.press("r", "1", "2", "2", Keys.RIGHT, "o", "calm", Keys.ENTER, MARKUP, Keys.ENTER)
    page.shows("#chooser-hint", "No tag has just that name")
    page.click("#add-class")
    page.press(Keys.ENTER)
    page.click(card(rows[0], '[data-toggle][value="calm"]'))
    page.shows("#tally", "1 kept · 2 relabelled")
    assert page.all(card(rows[0], '[value="calm"][aria-pressed="false"]'))
    assert not page.all("#list b")
    given, after = task_table("multilabel")[0]["label"], corrected(review)["label"]
    gained = [set(after.iloc[row].split("|")) - set(given[row].split("|")) for row in rows[:3]]
    assert gained == [set(), {"calm"}, {"calm", MARKUP}]
    assert (after.to_numpy() != given).sum() == 2


@in_pairs(served="chromium", offline="firefox")
def test_no_edit_of_a_rows_or_a_groups_tags_undoes_another(start, tags):
    review = start(tags)
    page = review.open("browse?view=flagged&fault=Missing+%E2%80%9Ccalm%E2%80%9D")
    given = [set(each.split("|")) - {""} for each in task_table("multilabel")[0]["label"]]
    rows = list(page.cards("#list"))
    first = next(row for row in rows if given[row])
    second, *others = (row for row in rows if row != first)
    off = min(given[first])
    page.click(card(first, f'[data-toggle][value="{off}"]'))
    page.click(card(first, '[data-action="relabel"]'))
    page.click(card(second, '[data-action="other"]'))
    page.press("a|b")
    page.click("#chooser-save")
    page.shows("#chooser-hint", "cannot be a new tag")
    page.find("#class-search").clear()
    page.find("#class-search").send_keys("windy")
    page.click("#chooser-save")
    page.shows("#tally", "2 relabelled")
    page.click('[data-group="other"]')
    page.press("calm", Keys.ENTER, Keys.ENTER)
    page.find("#confirmation[open]")
    page.shows("#question", ": add calm?")
    page.click("#confirm")
    page.shows("#tally", f"{len(rows)} relabelled")
    after = [set(each.split("|")) for each in corrected(review)["label"]]
    assert after[first] == given[first] - {off} | {"calm"}
    assert after[second] == given[second] | {"windy"}
    assert all(after[row] == given[row] | {"calm"} for row in others)


@in_pairs(served="firefox", offline="chromium")
def test_a_price_with_points_between_its_thousands_is_read_or_asked_about(start, tmp_path_factory):
    frame, true, flags = task_table("regression")
    prices = [f"{10_000 * n:,.0f}".replace(",", ".") + ",00 €" for n in frame["label"]]
    folder = tmp_path_factory.mktemp("prices")
    folder = scored_table(folder, frame.assign(label=prices), 10_000 * true, **flags)
    page = start(report(folder).parent).open("browse?view=all")
    page.press("1", "85.000", Keys.ENTER)
    page.shows("#chooser-hint", "Which number is 185.000?")
    page.press(Keys.DOWN, Keys.ENTER, "3", ".531.820,50 €", Keys.ENTER)
    page.shows("#tally", "2 relabelled")
    assert page.texts("#list .mark")[:2] == ["Relabelled “185000”", "Relabelled “3531820.5”"]


@in_pairs(served="chromium", offline="firefox")
def test_votes_are_shown_by_annotator_and_the_decided_class_becomes_the_consensus(start, votes):
    review = start(votes)
    page = review.open("check")
    assert page.all("#batch .votes li")
    assert "Consensus" not in page.texts("#batch")[0]
    review.open()
    page.shows("#annotators tbody tr:first-child", "vote_3")
    page.click('#lists a[href*="undervoted"]')
    page.shows("#list .labels", "Consensus")
    row = next(iter(page.cards("#list")))
    assert read_scores(votes)["vote_order"][row] == 1
    cast = task_table("votes")[0].filter(like="vote_").loc[row].dropna()
    assert all(name in page.texts(card(row, ".votes"))[0] for name in cast.index)
    page.click(card(row, '[data-action="other"]'))
    page.press("wasp", Keys.DOWN, Keys.ENTER)
    page.shows("#tally", "1 relabelled")
    after = corrected(review).iloc[row]
    assert (after["consensus_label"], after[cast.index].tolist()) == ("wasp", cast.tolist())


@in_pairs(served="firefox", offline="chromium")
def test_outliers_have_a_list_in_which_they_are_dropped(start, tmp_path_factory):
    frame = shoes()
    frame.loc[[5, 7], "d"] = 30, -90
    review = start(report(scored_table(tmp_path_factory.mktemp("strange"), frame)).parent)
    page = review.open("browse?view=flagged&search=shoe-005")
    page.shows("#list .fault", "Outlier")
    review.open()
    page.click('#lists a[href*="outliers"]')
    page.until(lambda: list(page.cards("#list")) == [7, 5])
    assert not page.all('#list [data-action="relabel"]')
    page.click('.primary[data-group="drop"]')
    page.click("#confirm")
    page.shows("#tally", "2 dropped")
    assert review.changes() == {5: None, 7: None}


@in_pairs(served="chromium", offline="firefox")
def test_a_batch_without_any_scored_row_has_its_suggestions_accepted(start, tmp_path_factory):
    folder = scored_table(tmp_path_factory.mktemp("batch"))
    scores, summary = read_scores(folder), read_summary(folder)
    kept = ["id", "label", "flagged", "verified", "outlier"]
    scores = scores.where(np.broadcast_to(scores.columns.isin(kept), scores.shape))
    scores = scores.assign(note="unseen class", suggested_label=CLASSES[TRUE], flagged=False)
    scores.assign(in_reference=scores.index == 3).to_parquet(folder / "scores.parquet")
    unscored = {"scored": 0, "flagged": 0, "reference": {"rows": 9}, "scores_csv_sha256": ""}
    write_summary(folder / "summary.json", summary | unscored)
    review = start(report(folder).parent)
    page = review.open()
    page.shows("main > .caution", "inflates its test score")
    page.shows("#lists", "1 copied row")
    page.click("#begin")
    page.shows("#total", "300 rows")
    page.click(card(0, '[data-action="relabel"]'))
    page.shows("#tally", "1 relabelled")
    assert review.changes() == {0: "ankle boot"}
