"""Named reviewers in real browsers: side by side on a server, and alone with the offline copy."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from selenium.webdriver import Keys

from browser import Review, card, in_both_browsers, in_browser
from geld.reviewing.results.folder import read_summary
from geld.reviewing.web.server import start_server
from reviews import changes, report, scored_table, shoes
from samples import ROOT

CONFUSION = "browse?view=flagged&given=sandal&suggested=ankle+boot"


@pytest.fixture
def offline(page, folder):
    return Review(page, folder, report(folder))


def lines_of(export):
    frame = pd.read_csv(export, dtype=str, keep_default_na=False)
    return frame[["id", "decision", "decided_by"]].to_numpy().tolist()


@in_both_browsers
def test_two_reviewers_who_answer_seconds_apart_are_in_conflict_and_keep_their_names(
    page, colleague, folder
):
    with start_server(folder) as server:
        page.open(server.address, CONFUSION, name=None)
        colleague.open(server.address, CONFUSION, name="Bob")
        page.click(card(0, '[data-action="relabel"]'))
        page.find("#naming[open]")
        assert not (folder / "decisions.sqlite").exists()
        page.call_me("Ann Müller; 猫")
        colleague.shows(card(0, ".mark"), "Relabelled “ankle boot” by Ann Müller; 猫")
        colleague.click(card(0, '[data-action="keep"]'))
        colleague.click(card(15, '[data-action="drop"]'))
        page.until(lambda: page.decided("#list") == {0: "conflict", 15: "drop"})
        assert changes(folder) is None
        page.click(card(0, '[data-settle="relabel"]'))
        colleague.until(lambda: colleague.decided("#list")[0] == "relabel")
        assert changes(folder) == {0: "ankle boot", 15: None}
        restarted = start_server(folder)  # Before the first has stopped, so on another port.
    with restarted:
        for window, name in ((page, "Ann Müller; 猫"), (colleague, "Bob")):
            window.open(restarted.address, "browse?state=decided", name=None)
            assert window.texts("#who") == [name]
        page.click("#undo")
        page.until(lambda: page.decided("#list") == {0: "conflict", 15: "drop"})
        page.click(card(0, ".content"))
        page.shows(".history", "Kept by Bob")
        assert "Cleared" not in page.texts(".history")[0]


@in_browser("firefox")
def test_a_change_that_is_not_saved_raises_a_banner(page, folder):
    with start_server(folder) as server:
        page.open(server.address, CONFUSION)
        (folder / "decisions.sqlite").mkdir()
        page.click(card(0, '[data-action="drop"]'))
        page.shows("#alarm", "Your last change was not saved")
        (folder / "decisions.sqlite").rmdir()
        assert page.decided("#list") == {}
        page.click(card(0, '[data-action="drop"]'))
        page.find("#alarm[hidden]")
        page.click("#finish")
        page.shows("#summary", "1 dropped")
        page.shows("#command", f"geld apply {folder} --out ")


@in_both_browsers
def test_an_export_is_loaded_changed_renamed_and_exported_again(offline, tmp_path):
    page = offline.open(CONFUSION, name="Anne")
    page.click(card(0, '[data-action="drop"]'))
    page.click(card(15, '[data-action="drop"]'))
    first = page.export(tmp_path / "first.csv")

    page.forget()
    offline.open(CONFUSION, name="Anne")
    assert "on 2 rows" in page.load(first)
    page.click("#undo")
    page.until(lambda: page.decided("#list") == {})
    page.call_me("anne")
    assert "on 2 rows" in page.load(first)
    page.click(card(0, '[data-action="relabel"]'))
    page.click(card(30, '[data-action="keep"]'))
    page.call_me("Ann", corrected=True)
    second = page.export(tmp_path / "second.csv")
    assert [line for line in lines_of(second) if line[1]] == [
        ["shoe-000", "relabel", "Ann"],
        ["shoe-015", "drop", "Ann"],
        ["shoe-030", "keep", "Ann"],
    ]
    assert changes(offline.folder, second, first) == {0: "ankle boot", 15: None}

    page.call_me("Bob")
    page.click(card(15, '[data-action="keep"]'))
    page.shows(card(15, ".mark"), "Conflict: Dropped by Ann; Kept by Bob")


@in_browser("chromium")
def test_what_the_release_left_in_a_browser_gets_its_reviewers_name(page, tmp_path):
    stored = ROOT / "tests" / "stored_results"
    copy = Path(shutil.copytree(stored / "review-1", tmp_path / "stored"))
    shutil.copy(stored / "version-1" / "digits.csv", copy)
    (copy / "scored" / "decisions.sqlite").unlink()
    page.open(address := report(copy / "scored"), name=None)
    storage = json.loads((copy / "browser-storage.json").read_text())
    page.js("Object.assign(localStorage, arguments[0])", storage)
    page.open(address, "browse?view=all&state=decided", name="Ann")
    assert page.cards("#list") == {25: "relabel", 5: "drop", 38: "keep", 44: "unsure"}
    page.load(copy / "export.csv")
    page.click(card(5, '[data-action="keep"]'))
    page.shows("#tally", "2 kept · 1 relabelled · 1 unsure")
    assert {line[2] for line in lines_of(page.export(tmp_path / "d.csv")) if line[1]} == {"Ann"}


@in_browser("firefox")
def test_decisions_that_were_never_exported_outlast_a_new_report(page, tmp_path):
    folder = scored_table(tmp_path)
    run = read_summary(folder)["run_id"]
    page.open(report(folder), CONFUSION)
    page.press("d", Keys.ESCAPE)
    (row,) = page.until(lambda: page.decided("#list"))
    page.open(report(scored_table(tmp_path, shoes().assign(size=1))))
    page.click("#stranded button")
    earlier = page.downloaded("decisions-earlier.csv", tmp_path / "earlier.csv")
    assert run in earlier.read_text("utf-8")
    assert changes(folder, earlier) == {row: None}
    page.find("#stranded[hidden]")
