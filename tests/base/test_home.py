import os
from unittest.mock import patch

from geld.base.home import redirect_caches


def test_caches_move_only_if_the_home_cannot_be_written(tmp_path):
    with patch.dict(os.environ, {"HOME": str(tmp_path)}, clear=True):
        redirect_caches(tmp_path / "spare")
        assert list(os.environ) == ["HOME"]
        os.environ["HOME"] = os.devnull
        redirect_caches(tmp_path / "spare")
        assert os.environ["XDG_CACHE_HOME"] == str(tmp_path / "spare")
        assert os.environ["MPLCONFIGDIR"].startswith(str(tmp_path / "spare"))


def test_models_in_a_home_that_can_only_be_read_are_still_found(tmp_path, monkeypatch):
    (models := tmp_path / ".cache" / "huggingface").mkdir(parents=True)
    monkeypatch.setattr(os, "access", lambda *_: False)
    with patch.dict(os.environ, {"HOME": str(tmp_path)}, clear=True):
        redirect_caches(tmp_path / "spare")
        assert os.environ["HF_HOME"] == str(models)
