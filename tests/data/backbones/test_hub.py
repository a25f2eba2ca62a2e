"""Downloads, against a hub on loopback."""

import hashlib
import http.server
import json
import threading
from urllib.parse import unquote, urlsplit

import pytest

from geld.base.errors import GeldError
from geld.base.vision.card import Card
from geld.data.backbones.images import fetch_backbone
from geld.data.backbones.texts import TEXT_FILES, fetch_text_backbone, text_facts
from samples import tiny_backbone
from texts import tiny_text_backbone

NAME, COMMIT = "maker/net", "a" * 40


class Hub(http.server.BaseHTTPRequestHandler):
    """Serves the files of the server's `folder` as one model. `failing` files get a status."""

    def do_GET(self):
        path, folder = unquote(urlsplit(self.path).path), self.server.folder
        files = {f.relative_to(folder).as_posix(): f for f in folder.rglob("*") if f.is_file()}
        if "/tree/" in path:
            listed = [
                {"type": "file", "path": n, "oid": "0" * 40, "size": f.stat().st_size}
                for n, f in files.items()
            ]
            return self.answer(200, json.dumps(listed).encode())
        if path.startswith("/api/"):
            model = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
            return self.answer(200, json.dumps(model).encode())
        name = path.split("/", 5)[-1]
        if name in self.server.failing:
            return self.answer(*self.server.failing[name])
        if name not in files:
            return self.answer(404)  # As a mirror does, without the hub's code for the error.
        self.server.downloads.append(name)
        return self.answer(200, files[name].read_bytes())

    do_HEAD = do_GET

    def answer(self, status, body=b"", code=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        if code:
            self.send_header("X-Error-Code", code)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    from huggingface_hub import constants, hf_api

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.failing, server.downloads = tmp_path / "published", {}, []
        server.cached = tmp_path / "cache/models--maker--net/snapshots" / COMMIT
        server.go_offline = lambda: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # The client's retries.
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def publish_vision_model(hub):
    tiny_backbone(hub.folder)
    scaling = {"image_mean": [0.1, 0.2, 0.3], "image_std": [1, 1, 1], "size": 28}
    processor = {"image_processor_type": "ViTImageProcessor", **scaling}
    (hub.folder / "preprocessor_config.json").write_text(json.dumps(processor))


def test_a_backbone_that_was_fetched_by_its_commit_is_found_offline_by_its_name(hub, tmp_path):
    publish_vision_model(hub)
    online = fetch_backbone(NAME, 28, tmp_path / "first", COMMIT)
    hub.go_offline()
    assert fetch_backbone(NAME, 28, tmp_path / "second") == online
    assert Card.load(tmp_path / "second").facts()["backbone_revision"] == COMMIT


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_hub_is_not_taken_to_say_that_there_is_no_processor(hub, tmp_path, status):
    publish_vision_model(hub)
    hub.failing = {"preprocessor_config.json": (status,)}
    with pytest.raises(GeldError, match="could not be fetched"):
        fetch_backbone(NAME, 28, tmp_path / "fetched")
    hub.failing = {}
    assert fetch_backbone(NAME, 28, tmp_path / "fetched").pixels.mean == (0.1, 0.2, 0.3)


def test_a_gated_model_says_how_to_log_in(hub, tmp_path):
    publish_vision_model(hub)
    hub.failing = dict.fromkeys(["config.json", "model.safetensors"], (401, b"", "GatedRepo"))
    with pytest.raises(GeldError, match="hf auth login"):
        fetch_backbone(NAME, 28, tmp_path / "fetched")


def test_asking_whether_a_model_can_be_had_downloads_nothing(hub):
    tiny_text_backbone(hub.folder)
    assert TEXT_FILES.can_be_fetched(NAME)
    assert hub.downloads == []
    hub.go_offline()
    assert not TEXT_FILES.can_be_fetched(NAME)


@pytest.mark.parametrize("lost", ["modules.json", "1_Pooling/config.json", "model.safetensors"])
def test_a_partly_cached_encoder_is_completed_or_refused(hub, tmp_path, lost):
    tiny_text_backbone(hub.folder)
    fetch_text_backbone(NAME, None, tmp_path / "first")
    (hub.cached / lost).unlink()
    fetch_text_backbone(NAME, None, tmp_path / "second")
    assert (tmp_path / "second" / lost).is_file()
    (hub.cached / lost).unlink()
    hub.go_offline()
    assert not TEXT_FILES.can_be_fetched(NAME)
    with pytest.raises(GeldError, match="only a part"):
        fetch_text_backbone(NAME, None, tmp_path / "third")


def test_an_encoder_that_never_had_pooling_settings_is_whole_offline(hub, tmp_path):
    tiny_text_backbone(hub.folder, pooling=None)
    fetch_text_backbone(NAME, None, tmp_path / "first")
    hub.go_offline()
    fetch_text_backbone(NAME, None, tmp_path / "second")
    assert list(text_facts(tmp_path / "second").values()) == [NAME, COMMIT]
