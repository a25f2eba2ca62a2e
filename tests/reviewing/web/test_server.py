"""`geld review` as a process: its guards, and what it serves."""

import http.client
import io
import json
import signal
import socket
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from PIL import Image

from browser import review_command
from geld.cli import main
from geld.reviewing.results.folder import read_summary
from geld.reviewing.web.server import start_server
from reviews import scored
from samples import coloured_images, encoded, write_files

TRUE = np.arange(30) // 10
IMAGES = coloured_images(TRUE)


class Server:
    def __init__(self, process, address, folder):
        self.process, self.folder, self.url = process, folder, urlsplit(address)

    def ask(self, path, body=None, **headers):
        """A path that does not start with a slash comes after the token."""
        connection = http.client.HTTPConnection(self.url.netloc)
        path = path if path.startswith("/") else self.url.path + path
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as answer:
            content = answer.read()
        connection.close()
        return answer.status, content

    def call(self, call, headers=None, **values):
        body = json.dumps({"run": read_summary(self.folder)["run_id"]} | values)
        return self.ask(f"calls/{call}", body, **headers or {})

    def step(self):
        return json.loads(self.call("status", reviewer="ann")[1])["step"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    files = {f"{TRUE[n]}/{n:02}.png": encoded(IMAGES[n]) for n in range(30)}
    source = write_files(root / "photos", files | {"2/secret.png": "not an image"})
    folder = scored(source, root / "out", [*TRUE, 0])
    with review_command(folder) as (process, address):
        yield Server(process, address, folder)


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize("path", ["/", "/guess/", "/images/0/small", "/%E7%8C%AB/", "/details"])
def test_nothing_is_served_without_the_token(server, path):
    status, content = server.ask(path)
    assert status == 403
    assert server.url.path.strip("/").encode() not in content


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_can_neither_read_nor_decide(server, headers):
    before, answer = server.step(), {"row": 0, "decision": "drop"}
    assert server.ask("", **headers)[0] == 403
    assert server.call("decide", headers, reviewer="ann", answer=answer)[0] == 403
    assert server.step() == before


def test_it_serves_the_images_and_no_other_file(server):
    status, content = server.ask("images/3/large")
    assert (status, np.asarray(Image.open(io.BytesIO(content))).tolist()) == (
        200,
        IMAGES[3].tolist(),
    )
    others = ["images/30/small", "images/31/small", "images/-1/small", "images/0/..%2Fsummary.json"]
    others += ["summary.json", "../summary.json", "decisions.sqlite", "images/../../out/scores.csv"]
    assert {server.ask(path)[0] for path in others} == {404}


@pytest.mark.parametrize(
    "answer",
    [
        {"row": 99, "decision": "drop"},
        {"row": -1, "decision": "drop"},
        {"row": 0, "decision": "burn"},
        {"row": 0, "decision": "relabel"},
        {"row": 0, "decision": "relabel", "label": "../x", "added": True},
    ],
)
def test_a_bad_answer_is_refused_and_not_saved(server, answer):
    before = server.step()
    assert server.call("decide", reviewer="ann", answer=answer)[0] == 400
    assert server.step() == before


def test_a_page_of_another_input_is_told_to_reload(server):
    assert server.call("groups", run="r0")[0] == 409
    assert server.ask("calls/groups", "[1")[0] == 400


def test_a_taken_port_and_a_folder_without_scores_are_explained(server, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["review", str(server.folder), "--port", str(taken.getsockname()[1])]) == 1
    assert main(["review", str(tmp_path), "--no-browser"]) == 1
    port, folder = capsys.readouterr().err.splitlines()
    assert ("is taken" in port, "has no summary.json" in folder) == (True, True)


def test_an_interrupt_stops_the_command_which_then_names_the_next_one(folder):
    with review_command(folder) as (process, address):
        assert Server(process, address, folder).step() == 0
        process.send_signal(signal.SIGINT)
        assert f"geld apply {folder} --out " in process.stdout.read()
        assert process.wait() == 0


def test_a_server_that_python_starts_answers_at_once_and_frees_its_port(folder):
    with start_server(folder) as running:
        assert Server(None, running.address, folder).step() == 0
    start_server(folder, urlsplit(running.address).port).stop()
