import shutil
import socket
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
import uvicorn

from browser import Review, browser
from geld.review.web.server import Site


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(browser(name, tmp_path_factory.mktemp(name))))


@pytest.fixture
def page(windows, program):
    yield (window := windows(program))
    faults = window.faults()
    window.js("try { localStorage.clear() } catch {}")
    window.driver.get("about:blank")
    assert faults == []


@pytest.fixture
def start(mode, page, tmp_path):
    running = []

    def started(original):
        folder = Path(shutil.copytree(original, tmp_path / "out"))
        if mode == "offline":
            return Review(page, folder, folder / "report.html")
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(
            uvicorn.Config(Site(folder).app("t"), lifespan="off", log_config=None)
        )
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        running.append(server)
        return Review(page, folder, f"http://127.0.0.1:{listener.getsockname()[1]}/t/")

    yield started
    for server in running:
        server.should_exit = True
