"""The review, driven in Chromium."""

import csv
from pathlib import Path

import pytest

from browser import chromium, export_decisions, open_report
from geld.review.report.previews import Preview
from review.test_report import make_report, make_scores, noise, unscore

STORAGE_OFF = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("off", "SecurityError"); } });"""
STORAGE_FOR_EACH_FILE = """if (location.protocol === "file:") {
    const real = localStorage, own = location.pathname + "|";
    const keys = () => Object.keys(real).filter((key) => key.startsWith(own));
    const methods = {
        getItem: (key) => real.getItem(own + key),
        setItem: (key, value) => real.setItem(own + key, value),
    };
    Object.defineProperty(window, "localStorage", { value: new Proxy(methods, {
        ownKeys: () => keys().map((key) => key.slice(own.length)),
        getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
    }) });
}"""
FILL_STORAGE = """() => {
    for (let size = 1 << 22, key = 0; size >= 1; ) {
        try { localStorage.setItem(key++, "x".repeat(size)); } catch { size >>= 1; }
    }
}"""
MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"
EXPORTED_AS = {
    MARKUP: MARKUP,
    "__proto__": "__proto__",
    'a "b",\r\nc': 'a "b",\r\nc',
    " 猫 $x^$ {{ 1 }} \u2028😀": " 猫 $x^$ {{ 1 }} \u2028😀",
    "007": "007",
    "-1.5e3": "-1.5e3",
    "+.5": "+.5",
    "=1+1": "'=1+1",
    "-1-1": "'-1-1",
    "+a": "'+a",
    "@x": "'@x",
    "\tx": "'\tx",
    "\rx": "'\rx",
    "'x": "''x",
}


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def gallery(tmp_path_factory) -> Path:
    scores = make_scores(40, 8)
    scores.loc[8, "band"] = "hard"
    scores.loc[[3, 30], "duplicate_group"] = 5
    unscore(scores, [39], "missing label")
    scores.loc[39, "label"] = None

    def preview(row: int) -> Preview:
        return Preview(noise(8), copies="copy with another label" * (row in (3, 30)))

    return make_report(tmp_path_factory.mktemp("gallery"), scores, preview, "images")


@pytest.fixture(scope="module")
def three_pages(tmp_path_factory) -> Path:
    return make_report(tmp_path_factory.mktemp("a #1 é"), make_scores(800, 700), kind="images")


@pytest.fixture
def page(browser, gallery):
    with open_report(gallery, browser) as opened:
        yield opened


@pytest.fixture
def exported(tmp_path):
    def lines(page) -> list[tuple[str, ...]]:
        path = export_decisions(page, tmp_path / "decisions.csv")
        with path.open(encoding="utf-8", newline="") as file:
            return [tuple(line[:4]) for line in csv.reader(file)][1:]

    return lines


def press(page, row: int, *keys: str) -> None:
    page.focus(f'[data-row="{row}"]')
    for key in keys:
        page.keyboard.press(key)


def shown(page, attribute: str = "row") -> list[str]:
    script = "(nodes, name) => nodes.map((node) => node.dataset[name])"
    return page.eval_on_selector_all("#items .item", script, attribute)


def follow(page, link: str, name: str) -> None:
    page.locator(link).first.click()
    page.wait_for_url(f"**/{name}#review")


def test_marks_from_the_keyboard_survive_a_reload_and_are_exported(page, tmp_path):
    press(page, 0, "k", "r", "ArrowRight", "d")
    page.reload()
    assert shown(page, "decision")[:5] == ["keep", "relabel", "", "drop", ""]
    assert export_decisions(page, tmp_path / "decisions.csv").read_bytes() == (
        b"id,decision,new_label,row,run\r\n"
        b'"r0","keep","","0","c0ffee"\r\n'
        b'"r1","relabel","wildcat","1","c0ffee"\r\n'
        b'"r3","drop","","3","c0ffee"\r\n'
    )


def test_the_mouse_marks_and_a_second_click_unmarks(page, exported):
    for row, action in [(0, "drop"), (1, "keep"), (1, "keep"), (2, "relabel"), (4, "other")]:
        page.click(f'[data-row="{row}"] [data-action={action}]')
    page.select_option("#class-list", label="bird")
    page.click("#choose")
    assert [line[:3] for line in exported(page)] == [
        ("r0", "drop", ""),
        ("r2", "relabel", "bird"),
        ("r4", "relabel", "bird"),
    ]
    assert page.inner_text('[data-row="4"] [aria-pressed=true]') == "Other"


def test_typing_a_class_picks_it_and_marks_nothing_else(page, exported):
    press(page, 0, "o", *"cat", "Enter", "Escape")
    press(page, 1, "o", *"bird", "Enter", "k")
    press(page, 3, "o", *"cat", "ArrowDown", "Enter")
    assert [line[:3] for line in exported(page)] == [
        ("r1", "relabel", "bird"),
        ("r2", "keep", ""),
        ("r3", "relabel", "wildcat"),
    ]


def test_a_stray_or_held_key_marks_no_unseen_row(page):
    page.keyboard.press("d")
    assert not any(shown(page, "decision"))
    for _ in range(3):
        page.keyboard.down("d")
    assert shown(page, "decision")[:3] == ["drop", "", ""]


def test_undo_steps_back_through_changes_and_removals(page):
    press(page, 0, "k", "ArrowLeft", "d", "d", "ArrowLeft", "x")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#clear")
    states = [shown(page, "decision")[:2]]
    for key in ["u", "Control+z", "u", "u"]:
        page.keyboard.press(key)
        states.append(shown(page, "decision")[:2])
    assert states == [["", ""], ["drop", ""], ["drop", "drop"], ["drop", ""], ["keep", ""]]
    page.reload()
    assert shown(page, "decision")[:2] == ["keep", ""]


def test_filters_narrow_the_list_but_not_the_export(page, exported):
    page.select_option("#marked", "unmarked")
    press(page, 0, "k", "d")
    assert shown(page) == list("234567")
    page.select_option("#given", label="wildcat")
    assert shown(page) == ["2", "6"]
    press(page, 2, "/", *"R6")
    assert shown(page) == ["6"]
    page.select_option("#suggested", label="dog")
    assert page.is_visible("#nothing")
    assert [line[:2] for line in exported(page)] == [("r0", "keep"), ("r1", "drop")]


def test_the_other_lists_hold_hard_rows_copies_and_unscored_rows(page, exported):
    page.check("[value=hardest]")
    assert shown(page) == [str(row) for row in range(39)]
    page.check("[value=unflagged]")
    assert shown(page)[0] == "8"
    page.check("[value=copies]")
    assert shown(page) == ["3", "30"]
    assert "copy with another label" in page.inner_text('[data-row="30"]')
    page.check("[value=unscored]")
    assert "missing label" in page.inner_text('[data-row="39"]')
    press(page, 39, "r", *"dog", "Enter")
    assert exported(page) == [("r39", "relabel", "dog", "39")]


def test_enter_enlarges_a_row_and_escape_returns_to_it(page):
    press(page, 1, "Enter", "d")
    assert page.locator("#enlarged img").bounding_box()["height"] > 400
    assert page.inner_text("#enlarged .rank") == "2"
    page.keyboard.press("Escape")
    page.keyboard.press("k")
    assert shown(page, "decision")[:3] == ["", "keep", ""]


def test_two_tabs_keep_each_others_marks(page, exported):
    other = page.context.new_page()
    other.goto(page.url)
    press(page, 0, "k")
    press(other, 1, "d")
    page.wait_for_selector('[data-row="1"][data-decision=drop]')
    assert [line[:2] for line in exported(page)] == [("r0", "keep"), ("r1", "drop")]


@pytest.mark.parametrize(
    "storage", ["", STORAGE_FOR_EACH_FILE, STORAGE_OFF], ids=["shared", "apart", "off"]
)
def test_marks_follow_the_reviewer_from_page_to_page(browser, three_pages, exported, storage):
    with open_report(three_pages, browser, init_script=storage) as page:
        page.on("dialog", lambda dialog: dialog.accept())
        press(page, 0, "k", "k")
        follow(page, "[rel=next]", "page-2.html")
        press(page, 500, "d")
        follow(page, "[rel=prev]", "report.html")
        press(page, 1, "x")
        page.locator(".pager input").first.fill("2")
        page.keyboard.press("Enter")
        page.wait_for_url("**/page-2.html#review")
        assert [line[:2] for line in exported(page)] == [("r0", "keep"), ("r500", "drop")]
        holds = page.inner_text("#holds")
        assert "2 marks: 1 from page 1, 1 from page 2" in holds
        assert ("export them from that page too" in holds) == bool(storage)
        assert page.is_visible("#storage-warning") == (storage == STORAGE_OFF)


def test_another_input_has_marks_of_its_own(page, tmp_path):
    press(page, 0, "d")
    page.goto(make_report(tmp_path, make_scores(12, 2), run_id="c0ff").as_uri())
    assert shown(page, "decision") == ["", ""]


def test_a_full_storage_is_reported_and_loses_no_mark(page, exported):
    page.evaluate(FILL_STORAGE)
    press(page, 0, "k")
    assert page.is_visible("#storage-warning")
    leave = "() => dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert not page.evaluate(leave)
    assert exported(page) == [("r0", "keep", "", "0")]
    assert page.evaluate(leave)
    page.evaluate("localStorage.removeItem(0)")
    press(page, 1, "d")
    assert page.is_hidden("#storage-warning")
    page.reload()
    assert shown(page, "decision")[:2] == ["keep", "drop"]


def test_users_text_stays_text_on_the_page_and_in_the_export(browser, tmp_path, exported):
    texts, safe = list(EXPORTED_AS), list(EXPORTED_AS.values())
    scores = make_scores(len(texts) + 1, len(texts), texts).assign(id=[*texts, "last"])
    unscore(scores, [len(texts)], MARKUP)
    report = make_report(
        tmp_path,
        scores,
        lambda row: Preview(fields={MARKUP: MARKUP, "__proto__": "cell"}, copies=MARKUP),
        input={"name": MARKUP + "\udcff", "kind": "table"},
        warnings=[MARKUP],
        columns=[{"name": MARKUP, "use": MARKUP}],
    )
    with open_report(report, browser) as page:
        press(page, 0, *"r" * len(texts))
        page.reload()
        assert page.locator("#items .id").all_text_contents() == texts
        assert page.locator('[data-row="0"] .fields dd').all_text_contents() == [MARKUP, "cell"]
        assert page.inner_text("#warnings li") == MARKUP
        assert page.locator("[onerror]").count() == 0
        assert page.title().startswith(MARKUP)
        assert exported(page) == [
            (text, "relabel", safe[(row + 1) % len(safe)], str(row))
            for row, text in enumerate(safe)
        ]


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_a_tiny_input_with_nothing_flagged_and_no_spread_can_be_reviewed(
    browser, tmp_path, exported
):
    flat = {"bias": 0.0, "variance": 0.0, "geld": 0.0, "band": "easy"}
    scores = make_scores(12, 0, ["yes", "no"]).assign(**flat)
    with open_report(make_report(tmp_path, scores, confusions=[]), browser) as page:
        assert "No label is flagged" in page.inner_text("#review")
        assert len(shown(page)) == 12
        press(page, 0, "r", "Enter")
        assert exported(page) == [("r0", "relabel", "no", "0")]
