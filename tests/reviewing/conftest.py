import shutil
from pathlib import Path

import pytest

from reviews import scored_table


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return scored_table(tmp_path_factory.mktemp("shoes"))


@pytest.fixture
def folder(original, tmp_path):
    return Path(shutil.copytree(original, tmp_path / "out"))
