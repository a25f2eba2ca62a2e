"""Which weights a backbone's name stands for, and the side at which it sees the images."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from geld.base.files import file_stamps, save_text
from geld.base.hardware.gpu_slots import uses_gpu
from geld.base.settings import Device
from geld.data.backbones.image_sizes import CPU_SIDES, GPU_SIDE


class Backbones:
    """A job on a cluster plans again, on other hardware and perhaps offline. So it `follows` what
    the run's own process has settled and saved."""

    def __init__(self, record: Path, device: Device, *, follows: bool) -> None:
        self._record, self._device, self._follows = record, device, follows
        self._settled: dict[str, Any] = {}

    def revision(self, name: str) -> str | None:
        """The hub's commit, or a stamp of a folder's files. None if the hub cannot be reached."""
        if Path(name).is_dir():
            return file_stamps(sorted(Path(name).glob("*")))
        if name not in self._settled:
            saved = self._saved.get(name)
            self._settled[name] = (
                saved if self._follows else _cached(name) or saved or _latest(name)
            )
        found: str | None = self._settled[name]
        return found

    def side(self, *, small_images: bool) -> int:
        self._settled[":gpu"] = self._saved.get(":gpu") if self._follows else uses_gpu(self._device)
        return GPU_SIDE if self._settled[":gpu"] else CPU_SIDES[small_images]

    def save(self) -> None:
        if self._settled:
            save_text(self._record, json.dumps(self._saved | self._settled))

    @cached_property
    def _saved(self) -> dict[str, Any]:
        return dict(json.loads(self._record.read_bytes())) if self._record.is_file() else {}


def _cached(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        if isinstance(file := try_to_load_from_cache(name, "config.json"), str):
            return Path(file).parent.name
    return None


def _latest(name: str) -> str | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    # The job that fetches the backbone meets the same fault, and names its remedy.
    with suppress(Exception):
        return get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=10).commit_hash
    return None
