"""Opens a report in headless Chromium."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import pytest

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = ["--disable-gpu", "--disable-quic"]


def _unavailable(reason: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(f"{reason} CI is set, so the browser tests may not be skipped.")
    pytest.skip(reason)


@contextmanager
def chromium() -> Iterator["Browser"]:
    """The Chromium on PATH. Only one can be open at a time, and many reports can share it."""
    executable = next(filter(None, map(shutil.which, _NAMES)), None)
    if executable is None:
        _unavailable("Chromium is not on PATH (on Debian: apt-get install chromium).")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _unavailable("Playwright is not installed (pip install playwright).")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable, args=_FLAGS) as browser,
    ):
        yield browser


@contextmanager
def open_report(
    path: Path,
    browser: "Browser | None" = None,
    *,
    size: tuple[int, int] = (1360, 900),
    init_script: str = "",
) -> Iterator["Page"]:
    """The report, with empty storage. A script error or a network request fails the test.

    `init_script` runs before each page's own script.
    """
    if browser is None:
        with chromium() as own, open_report(path, own, size=size, init_script=init_script) as page:
            yield page
        return
    faults: list[str] = []
    with browser.new_context(viewport={"width": size[0], "height": size[1]}) as context:
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        # A request that the page's own policy blocks shows up as an error on the console.
        context.on("console", lambda line: faults.extend([line.text] * (line.type == "error")))
        requests: list[str] = []
        context.on("request", lambda request: requests.append(request.url))
        if init_script:
            context.add_init_script(init_script)
        page = context.new_page()
        page.goto(path.resolve().as_uri())
        yield page
    faults += [url for url in requests if not url.startswith(("file:", "data:", "blob:"))]
    assert not faults, faults


def export_decisions(page: "Page", path: Path) -> Path:
    """Presses the export button, and saves the download as `path`."""
    with page.expect_download() as download:
        page.click("#export")
    assert download.value.suggested_filename == "decisions.csv"
    download.value.save_as(path)
    return path
