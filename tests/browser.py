"""Drives the review page in headless Chromium and Firefox, as a person would."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

from reviews import changes

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
_WATCH = """window.scriptFaults = [];
    addEventListener("error", (event) => scriptFaults.push(event.message));
    addEventListener("unhandledrejection", (event) => scriptFaults.push(String(event.reason)));
    addEventListener("securitypolicyviolation", (event) => scriptFaults.push(event.blockedURI));"""


PAIRS = list(product(PROGRAMS, ["served", "offline"]))
in_both_browsers = pytest.mark.parametrize("program", PROGRAMS)
in_every_pair = pytest.mark.parametrize(("program", "mode"), PAIRS)


def in_pairs(served, offline):
    """Each page in one browser, which halves the time. GELD_EVERY_BROWSER=1 runs all four."""
    pairs = [(served, "served"), (offline, "offline")]
    every = os.environ.get("GELD_EVERY_BROWSER")
    return in_every_pair if every else pytest.mark.parametrize(("program", "mode"), pairs)


def in_browser(name):
    """In one browser, or with GELD_EVERY_BROWSER=1 in both."""
    every = os.environ.get("GELD_EVERY_BROWSER")
    return in_both_browsers if every else pytest.mark.parametrize("program", [name])


def programs(name):
    """The browser and its driver, from PATH. Selenium would otherwise try to download them."""
    browsers, driver = PROGRAMS[name]
    found = next(filter(None, map(shutil.which, browsers)), None), shutil.which(driver)
    if not all(found):
        reason = f"{browsers[0]} and {driver} are not both on PATH (.ci/run installs them)."
        if os.environ.get("CI"):
            pytest.fail(f"{reason} CI is set, so the browser tests may not be skipped.")
        pytest.skip(reason)
    return found


def _chromium(program, driver, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ["--headless", *_QUIET, *["--no-sandbox"] * as_root]:
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox(program, driver, downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


@contextmanager
def browser(name, downloads):
    start = {"chromium": _chromium, "firefox": _firefox}[name]
    with start(*programs(name), downloads) as driver:
        yield Page(driver, downloads)


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, Path(downloads)
        self.js = driver.execute_script
        self.resize(1280, 640)

    def resize(self, width, height):
        self.driver.set_window_size(width, height)
        self.driver.set_window_size(width, 2 * height - self.js("return innerHeight"))

    def open(self, address, view="", name="ann"):
        """A served page by its address, or a report by its path. A new visitor gives the name."""
        self.driver.get("about:blank")
        self.driver.get(f"{address.as_uri() if isinstance(address, Path) else address}#{view}")
        self.js(_WATCH)
        self.settle()
        if name and self.texts("#who") == ["Give your name"]:
            self.call_me(name)
            self.open(address, view)

    def forget(self):
        """Clears what the open page has left in the browser."""
        self.js("try { localStorage.clear() } catch {}")
        self.driver.delete_all_cookies()

    def faults(self):
        """Script errors, and requests that the page's own policy has blocked."""
        return self.js("return window.scriptFaults ?? []")

    def until(self, holds):
        wait = WebDriverWait(self.driver, 20, 0.03, [StaleElementReferenceException])
        return wait.until(lambda _: holds())

    def settle(self):
        self.until(lambda: self.all('main[aria-busy="false"]'))

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def find(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.js(script, selector)

    def shows(self, selector, words):
        self.until(lambda: any(words in text for text in self.texts(selector)))

    def reach(self, target):
        element = self.find(target) if isinstance(target, str) else target
        self.js('arguments[0].scrollIntoView({ block: "center" })', element)
        return element

    def click(self, target):
        """Tries again if the page has just replaced the element."""
        self.until(lambda: self.reach(target).click() or True)

    def double_click(self, selector):
        ActionChains(self.driver, 0).double_click(self.reach(selector)).perform()

    def press(self, *keys):
        ActionChains(self.driver, 0).send_keys(*keys).perform()

    def cards(self, deck):
        """Each card's row and state, once none is still being saved."""
        script = """return [...document.querySelectorAll(arguments[0] + " > .card")]
            .map(({ dataset }) => [Number(dataset.row), dataset.state])"""
        self.until(lambda: not self.all('[data-state="saving"]'))
        return dict(self.js(script, deck))

    def decided(self, deck):
        return {row: state for row, state in self.cards(deck).items() if state != "open"}

    def export(self, path):
        self.click("#finish")
        self.click("#export")
        self.downloaded("decisions.csv", path)
        self.click("#files [data-close]")
        return path

    def downloaded(self, name, path):
        """Waits for the download of that name, and moves it to `path`."""
        saved = self.downloads / name
        self.until(lambda: saved.exists() and saved.stat().st_size)
        return Path(shutil.move(saved, path))

    def load(self, path):
        """What the page says of the file."""
        self.click("#finish")
        self.find("#load").send_keys(str(path))
        said = self.until(lambda: self.texts("#loaded")[0])
        self.click("#files [data-close]")
        return said

    def call_me(self, name, *, corrected=False):
        if not self.all("#naming[open]"):
            self.click("#who")
        self.press(name)
        if corrected:
            self.click('#whose [value="corrected"]')
        self.click("#naming .primary")
        self.until(lambda: self.texts("#who")[0].lower() == name.lower())


@dataclass
class Review:
    page: Page
    folder: Path
    address: str | Path

    def open(self, view="", name="ann"):
        self.page.open(self.address, view, name)
        return self.page

    def files(self):
        """What `geld apply` needs beside the folder."""
        self.page.cards("#list")
        served = isinstance(self.address, str)
        return [] if served else [self.page.export(self.folder.parent / "decisions.csv")]

    def changes(self):
        return changes(self.folder, *self.files())


def card(row, part="", deck="#list"):
    return f'{deck} [data-row="{row}"] {part}'


@contextmanager
def review_command(folder):
    """`geld review` in a process of its own, and the address that it prints."""
    command = [sys.executable, "-m", "geld", "review", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()
