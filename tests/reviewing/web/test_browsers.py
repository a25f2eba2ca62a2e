"""The served page and the offline copy, each driven in Chromium and in Firefox."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.pointer_input import PointerInput

from browser import Review, card, in_both_browsers, in_every_pair, in_pairs, review_command
from geld.reviewing.results.folder import read_summary
from geld.reviewing.web import offline
from reviews import CLASSES, TRUE, WRONG, applied, changes, report, scored, scored_table, shoes
from samples import coloured_images, encoded, write_files

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"
ODD_IDS = [MARKUP, "__proto__", 'a "b",\nc', "猫 {{ 1 }} 😀", "007", "=1+1", "-1-1", "@x", "'x"]
CONFUSION = "browse?view=flagged&given=sandal&suggested=ankle+boot"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return report(scored_table(tmp_path_factory.mktemp("shoes"))).parent


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    frame = shoes().assign(**{MARKUP: MARKUP + " and so on" * 200})
    frame.loc[: len(ODD_IDS) - 1, "name"] = ODD_IDS
    frame.loc[: len(ODD_IDS) - 1, MARKUP] += " odd one"
    frame["label"] = frame["label"].replace("ankle boot", MARKUP)
    return report(scored_table(tmp_path_factory.mktemp("odd"), frame)).parent


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    root, true = tmp_path_factory.mktemp("photos"), np.repeat([0, 1, 2], 20)
    true[[0, 1, 20]] = 1, 1, 2
    images = coloured_images(true)
    write_files(root / "photos", {f"{n // 20}/{n:02}.png": encoded(images[n]) for n in range(60)})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(offline, "PART_BYTES", 12_000)
        return report(scored(root / "photos", root / "out", true)).parent


def copied(folder, place):
    """`geld apply` stores the files that it is given, so it must not run on a shared folder."""
    return Path(shutil.copytree(folder, place))


def answer_batch(page):
    """With the keys of the true classes. Returns the rows."""
    rows = page.until(lambda: not page.decided("#batch") and list(page.cards("#batch")))
    page.press(*(str(TRUE[row] + 1) for row in rows))
    page.until(lambda: "still to decide" not in page.texts("#next")[0])
    return rows


@in_every_pair
def test_the_loop_leads_through_a_blind_audit_to_the_likeliest_errors(start, table):
    review = start(table)
    page = review.open()
    page.shows("#headline", "60 of 300 labels are worth a check")
    page.shows("#finding", "not measured yet")
    assert page.find("#samples .card").rect["y"] < 400
    page.click("#begin")
    page.shows("#stage", "the audit, 0 of 100")
    assert not any("Suggested" in text or "Chance" in text for text in page.texts("#batch"))
    audited = answer_batch(page)
    page.press(Keys.ENTER)
    audited += answer_batch(page)
    page.shows("#progress", "95% interval")
    page.shows("#progress", f"{WRONG[audited[20:]].sum()} of 20")
    review.open("check?audit=0&order=likeliest")
    page.shows("#stage", "the likeliest errors")
    page.shows("#batch .reason", "of its 6 nearest rows")
    likeliest = answer_batch(page)
    assert WRONG[likeliest].all()
    page.shows("#verdict", "Errors are still turning up")
    assert review.changes() == {
        row: CLASSES[TRUE[row]] for row in audited + likeliest if WRONG[row]
    }


@in_pairs(served="firefox", offline="chromium")
def test_a_confusion_opens_its_rows_and_is_decided_and_undone_at_once(start, table):
    review = start(table)
    page = review.open()
    count = page.find("#confusions a").text
    page.click("#confusions a")
    page.shows("#total", f"{count} rows")
    review.open(CONFUSION)
    assert page.texts("#typical h3") == ["Typical of sandal", "Typical of ankle boot"]
    page.click(card(15, '[data-action="keep"]'))
    page.shows("#undecided", "19")
    for _ in range(2):
        assert page.until(lambda: page.decided("#list") == {15: "keep"})
        page.click('[data-group="relabel"]')
        page.click("#confirm")
        page.shows("#tally", "19 relabelled")
        assert review.changes() == dict.fromkeys(set(range(0, 300, 15)) - {15}, "ankle boot")
        page.shows("#finished:not([hidden])", "all decided")
        page.click("#undo")


@in_pairs(served="chromium", offline="firefox")
def test_only_the_row_that_is_meant_is_decided(start, table):
    page = start(table).open("browse?view=flagged&state=open")
    rows = list(page.cards("#list"))
    page.double_click(card(rows[0], '[data-action="drop"]'))
    assert page.decided("#list") == {rows[0]: "drop"}

    page.reach(card(rows[30]))
    page.press("k")
    (kept,) = (row for row, state in page.decided("#list").items() if state == "keep")
    assert abs(rows.index(kept) - 30) <= 3

    page.click(card(rows[5], ".content"))
    page.find("#near li")
    page.double_click('#whole [data-action="drop"]')
    page.press("s", Keys.ESCAPE)
    assert page.decided("#list") == {
        rows[0]: "drop",
        rows[5]: "drop",
        rows[6]: "unsure",
        kept: "keep",
    }


@in_pairs(served="firefox", offline="chromium")
def test_search_reaches_any_row_which_can_get_a_class_that_is_new(start, table):
    review = start(table)
    page = review.open()
    page.press("/")
    page.until(lambda: page.all('[name="search"]:focus'))
    page.press("SHOE-298")
    page.until(lambda: list(page.cards("#list")) == [298])
    page.press(Keys.ENTER, "o", "boot", Keys.ENTER)
    page.shows("#chooser-hint", "No class has just that name")
    page.click("#add-class")
    page.shows(".mark", "Relabelled “boot”")
    page.click('nav a[href="#overview"]')
    page.click('nav a[href^="#browse"]')
    page.driver.refresh()
    page.settle()
    assert page.cards("#list") == {298: "relabel"}
    assert review.changes() == {298: "boot"}


@in_pairs(served="chromium", offline="firefox")
def test_a_file_is_loaded_and_reviewers_who_disagree_are_shown_a_conflict(start, table, tmp_path):
    review = start(table)
    run = read_summary(review.folder)["run_id"]

    def theirs(name, *lines):
        cells = (
            f"shoe-{row:03};{what};;{row};{run};bob;2026-01-0{day}" for row, what, day in lines
        )
        header = "id;decision;new_label;row;run;decided_by;decided_at"
        return write_files(tmp_path, {name: "\n".join([header, *cells])}) / name

    page = review.open(CONFUSION)
    page.click(card(0, '[data-action="keep"]'))
    newer, older = (
        theirs("new.csv", (0, "drop", 2), (15, "drop", 2)),
        theirs("old.csv", (15, "keep", 1)),
    )
    assert "2 rows" in page.load(newer)
    page.load(older)
    assert "Not loaded" in page.load(theirs("bad.csv", (30, "drop", 1), (45, "burn", 1)))
    page.until(lambda: page.decided("#list") == {0: "conflict", 15: "drop"})
    page.click("#conflicts")
    page.until(lambda: page.cards("#list") == {0: "conflict"})
    page.shows(".mark", "Dropped by bob")
    page.click(card(0, '[data-action="keep"]'))
    page.until(lambda: page.all("#conflicts[hidden]"))
    exported = page.export(tmp_path / "settled.csv")
    assert "unnamed" not in exported.read_text("utf-8")
    assert changes(copied(table, tmp_path / "other"), exported, newer, older) == {15: None}


@in_pairs(served="firefox", offline="chromium")
def test_users_text_is_whole_and_stays_text_there_and_back(start, odd, tmp_path):
    review = start(odd)
    page = review.open()
    page.click("#details summary")
    page.shows("#columns", MARKUP)
    review.open("browse?search=odd+one")
    page.shows("#list .prose", MARKUP + " and so on" * 200)
    page.press(*"d" * len(ODD_IDS))
    page.shows("#tally", f"{len(ODD_IDS)} dropped")
    assert not page.all('img[src="x"]')
    exported = page.export(review.folder.parent / "decisions.csv")
    assert '"\'=1+1"' in exported.read_text("utf-8")
    assert set(applied(copied(odd, tmp_path / "other"), exported)) == set(
        shoes()["name"][len(ODD_IDS) :]
    )
    assert "on 0 rows" in page.load(exported)


@in_pairs(served="chromium", offline="firefox")
def test_images_are_shown_and_decided_by_touch_on_a_tablet(start, photos):
    page = start(photos).open("browse?view=all")
    page.resize(768, 1000)
    try:
        loaded = "return [...document.querySelectorAll('#list img')].map((i) => i.naturalWidth)"
        page.until(lambda: page.js(loaded) == [32] * 48)
        assert page.js("return document.documentElement.scrollWidth <= innerWidth")
        finger = ActionChains(page.driver, 0, [PointerInput("touch", "finger")])
        finger.click(page.reach(card(20, '[data-label="2"]'))).perform()
        page.until(lambda: page.decided("#list") == {20: "relabel"})
    finally:
        page.resize(1280, 640)


@in_pairs(served="firefox", offline="chromium")
def test_a_class_that_cannot_name_a_folder_is_refused_at_once(start, photos):
    page = start(photos).open("browse?view=all")
    page.press("o", "car/van", Keys.ENTER)
    page.shows("#chooser-hint", "It names a folder")
    assert not page.all("#add-class")


@in_pairs(served="chromium", offline="firefox")
def test_a_list_keeps_its_page_and_undo_shows_the_row_that_it_changes(start, table):
    review = start(table)
    page = review.open("browse?view=all")
    first = next(iter(page.cards("#list")))
    page.press("o", "bot")
    page.click("#add-class")
    page.shows("#digits", "4bot")
    page.click("#later")
    page.shows("#span", "49 to 96")
    second = list(page.cards("#list"))
    page.click('nav a[href="#overview"]')
    page.shows("#confusions", "19 left")
    page.driver.back()
    page.driver.refresh()
    page.settle()
    assert list(page.cards("#list")) == second
    page.press("u")
    page.until(lambda: page.all(f'#list .current[data-row="{first}"][data-state="open"]'))
    page.until(lambda: "bot" not in page.texts("#digits")[0])


@in_pairs(served="firefox", offline="chromium")
def test_two_tabs_keep_and_show_each_others_decisions(start, table):
    review = start(table)
    page = review.open(CONFUSION)
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    review.open(CONFUSION).click(card(0, '[data-action="drop"]'))
    page.shows("#tally", "1 dropped")
    page.driver.close()
    page.driver.switch_to.window(first)
    page.click(card(15, '[data-action="drop"]'))
    page.until(lambda: page.decided("#list") == {0: "drop", 15: "drop"})
    assert review.changes() == {0: None, 15: None}


@in_both_browsers
def test_a_killed_server_loses_nothing_that_was_shown_as_decided(page, table, tmp_path):
    folder = copied(table, tmp_path / "out")
    with review_command(folder) as (process, address):
        page.open(address, "browse?view=flagged")
        page.press("d" * 12)
        page.find('[data-state="drop"]')
        process.kill()
        process.wait()
        page.press("d" * 3)
        page.shows("#alarm", "The server has stopped")
        shown = page.decided("#list")
    assert 1 <= len(shown) <= 12
    with review_command(folder) as (_, address):
        page.open(address, "browse?view=all&state=drop")
        assert page.cards("#list").items() >= shown.items()
        assert changes(folder).keys() == page.cards("#list").keys()


@in_both_browsers
def test_the_offline_copy_takes_up_marks_of_the_first_version_and_outlasts_full_storage(
    page, table, tmp_path
):
    folder = copied(table, tmp_path / "out")
    review = Review(page, folder, folder / "report.html")
    old = '{"row":0,"id":"shoe-000","decision":"drop","label":"","time":5,"edition":"e","page":1}'
    key = f"geld:{read_summary(table)['run_id']}:0"
    review.open().js("localStorage.setItem(arguments[0], arguments[1])", key, old)
    review.open(CONFUSION)
    page.js("Storage.prototype.setItem = () => { throw new DOMException('full') }")
    page.click(card(15, '[data-action="drop"]'))
    page.shows("#alarm", "not saving")
    assert review.changes() == {0: None, 15: None}


@in_both_browsers
def test_the_offline_copy_says_when_its_other_files_are_missing(page, photos, tmp_path):
    page.open(Path(shutil.copy(photos / "report.html", tmp_path)))
    page.shows("#warnings", "Keep the folder report_pages")
