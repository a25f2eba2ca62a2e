"""The screens that say where the errors are, what has changed, and when to stop."""

import shutil

import pandas as pd
import pytest

from browser import Review, card, in_browser, in_pairs
from geld.reviewing.results.folder import read_summary, write_summary
from geld.reviewing.results.opening import read_scores
from geld.reviewing.session.session import ReviewSession
from geld.reviewing.web.server import start_server
from reviews import CLASSES, TRUE, WRONG, decide, listed, report, scored_table, shoes

MARKUP = "<b>kim</b>"


@pytest.fixture(scope="module")
def redelivered(tmp_path_factory):
    """A second delivery with 30 new rows and 10 gone, and one slice written into its results."""
    root = tmp_path_factory.mktemp("deliveries")
    scored_table(root, shoes()[:270], TRUE[:270])
    frame = shoes()[10:].reset_index(drop=True)
    frame.loc[5, "label"] = CLASSES[TRUE[15]]
    folder = scored_table(root, frame, TRUE[10:])
    scores, summary = read_scores(folder), read_summary(folder)
    scores["slice"] = pd.Series(1, index=range(20, 32), dtype="Int64")
    scores.to_parquet(folder / "scores.parquet")
    slices = [{"name": f"annotator {MARKUP}", "text": f"annotator {MARKUP}: 96% disputed."}]
    write_summary(folder / "summary.json", summary | {"slices": slices})
    shutil.rmtree(folder / "work")  # Or the first fit would replace that slice.
    return report(folder).parent


@in_pairs(served="chromium", offline="firefox")
def test_a_slice_and_the_changes_since_the_last_run_open_their_rows(start, redelivered):
    review = start(redelivered)
    page = review.open()
    page.shows("#changes", "30 new, 10 gone, 1 relabelled")
    page.shows("#slices", f"annotator {MARKUP}: 96% disputed.")
    page.click("#slices a")
    page.until(lambda: sorted(page.cards("#list")) == list(range(20, 32)))
    page.shows("#about-list", MARKUP)
    page.click('[data-group="keep"]')
    page.click("#confirm")
    page.shows("#tally", "12 kept")
    page.click('nav a[href="#overview"]')
    page.shows("#slices", "done")
    assert not page.all("main b")
    page.click('#changes a[href$="view=new"]')
    page.until(lambda: sorted(page.cards("#list")) == list(range(260, 290)))


@in_pairs(served="firefox", offline="chromium")
def test_an_audit_with_many_unsure_rows_has_an_interval_and_asks_them_again_blind(start, folder):
    session = ReviewSession(folder)
    for place, item in enumerate(listed(session, view="audit")[:100]):
        answer = ("unsure", "") if place % 10 < 3 else ("relabel", CLASSES[TRUE[item["row"]]])
        decide(session, item["row"], *answer)
    page = start(report(folder).parent, "copy").open()
    page.shows("#finding", "95% interval")
    page.shows("#finding", "wider for the 30 rows")
    page.open(page.driver.current_url.partition("#")[0], "check?unsure")
    assert list(page.cards("#batch").values()) == ["unsure"] * 30
    assert "Chance" not in page.texts("#batch")[0]


@in_browser("chromium")
def test_after_the_audit_check_teaches_asks_twice_and_lists_the_unchecked_changes(page, folder):
    session = ReviewSession(folder)
    audit = [item["row"] for item in listed(session, view="audit")[:100]]
    for row in audit:
        decide(session, row, "relabel", CLASSES[TRUE[row]])
    session.learn()
    session.learning.wait()
    order = session.learning.ranking.scores["check_order"].dropna().sort_values().index
    with start_server(folder) as server:
        Review(page, folder, server.address).open("check")
        page.shows("#stage", "the rows that teach most")
        rows = list(page.cards("#batch"))
        again = [row for row in rows if row in audit]
        assert (len(again), page.decided("#batch")) == (3, {})
        assert [row for row in rows if row not in again] == order[:20].tolist()
        page.press(*(str((TRUE[row] + (row == again[0])) % 3 + 1) for row in rows))
        page.shows(card(again[0], ".mark", "#batch"), "replaces your first answer")
        page.shows("#progress", "Same answer twice2 of 3")
        page.shows("#progress", "Errors left if you stop now")
        page.shows("#verdict", "the next 100 should remove")

        page.click("#other-order")
        page.shows("#stage", "the likeliest errors")
        page.open(server.address, "browse?view=unchecked_changes")
        page.shows("#about-list", "of those changes should be right")
        changed = list(page.cards("#list"))
        assert changed
        assert WRONG[changed].mean() > 0.9
        assert not set(changed) & {*audit, *rows}


@in_pairs(served="firefox", offline="chromium")
def test_copies_are_thinned_to_one_and_a_hidden_id_is_pointed_out(start, tmp_path_factory):
    frame = shoes()
    frame.loc[[1, 4, 2], list("abcdef")] = frame.loc[[7, 7, 13], list("abcdef")].to_numpy()
    review = start(report(scored_table(tmp_path_factory.mktemp("copies"), frame)).parent)
    page = review.open("browse?view=copies&search=shoe-299")
    page.shows("#widen", "A filter hides the row with that id")
    review.open("browse?view=copies")
    page.click('[data-group="keep_one"]')
    page.shows("#question", "Drop 2 rows")
    page.click("#confirm")
    page.shows("#tally", "2 dropped")
    page.click(card(13, '[data-action="only"]'))
    page.shows("#tally", "3 dropped")
    page.click('nav a[href="#overview"]')
    page.until(lambda: len(page.all("#copies tr.finished")) == 2)
    assert review.changes() == {2: None, 4: None, 7: None}
