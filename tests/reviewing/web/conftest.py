import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from browser import PROGRAMS, Review, browser
from geld.reviewing.web.server import start_server


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(browser(name, tmp_path_factory.mktemp(name))))


@pytest.fixture
def page(windows, program):
    yield (window := windows(program))
    faults = window.faults()
    window.forget()
    window.driver.get("about:blank")
    assert faults == []


@pytest.fixture
def colleague(windows, program):
    """A second person, who has the other browser."""
    yield (window := windows(next(name for name in PROGRAMS if name != program)))
    window.forget()
    window.driver.get("about:blank")


@pytest.fixture
def start(mode, page, tmp_path):
    running = []

    def started(original, name="out"):
        folder = Path(shutil.copytree(original, tmp_path / name))
        if mode == "offline":
            return Review(page, folder, folder / "report.html")
        running.append(server := start_server(folder))
        return Review(page, folder, server.address)

    yield started
    for server in running:
        server.stop()
