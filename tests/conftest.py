import functools
import http.server
import os
import threading
from pathlib import Path

import hypothesis
import pytest

os.environ["HF_HUB_OFFLINE"] = "1"  # Planning would ask the hub for a backbone's revision.
# Text would be embedded by the default model wherever the user happens to have it.
os.environ["HF_HUB_CACHE"] = str(Path(__file__).with_name("no-models"))
# Idle threads would otherwise spin on the cores that the other worker needs.
os.environ |= {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
hypothesis.settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The folders with slow tests go first, so that neither worker is left alone at the end."""
    slow = [Path(__file__).with_name(name) for name in ("cli", "docs", "pipeline", "reviewing")]
    items.sort(key=lambda item: not any(map(item.path.is_relative_to, slow)))


@pytest.fixture
def gpu(monkeypatch):
    """Skips without one. With one, it keeps to kernels that give the same digits every time."""
    import torch

    if not torch.cuda.is_available():
        pytest.skip("no GPU")
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


class _Handler(http.server.BaseHTTPRequestHandler):
    def __init__(self, site, *args):
        self.site = site
        super().__init__(*args)

    def do_GET(self):
        self.site.requests += 1
        answer = self.site.answers[min(self.site.requests, len(self.site.answers)) - 1]
        if isinstance(answer, int):
            self.send_error(answer)
            return
        body, length = answer if isinstance(answer, tuple) else (answer, len(answer))
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Site:
    """Gives `answers` in turn, then the last again: a status, a body, or (body, claimed length)."""

    url = ""
    answers = ()
    requests = 0


@pytest.fixture
def site(monkeypatch):
    """A web server on loopback."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    site = Site()
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(_Handler, site)) as server:
        site.url = f"http://127.0.0.1:{server.server_port}/archive.tar.gz"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        server.shutdown()
