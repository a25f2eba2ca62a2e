"""What a run pins down before its jobs start: each backbone's revision, and the device."""

import json
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from geld.base.files import save_text
from geld.base.hardware.devices import may_have_gpu, uses_gpu
from geld.base.settings import Device
from geld.data.backbones.hub import latest_revision, local_revision
from geld.data.backbones.texts import TEXT_FILES


class Pinned:
    """Answers that must be the same for all jobs of a run, kept in the file `record`.

    A job on a cluster plans again, on other hardware and perhaps offline. So it `follows` what
    the run's own process has found and saved.
    """

    def __init__(self, record: Path, device: Device, *, follows: bool) -> None:
        self._record, self._device, self._follows = record, device, follows
        self._found: dict[str, Any] = {}

    def revision(self, name: str) -> str | None:
        """The hub's commit, or a stamp of a folder's files. None if the hub cannot be reached."""
        if Path(name).is_dir():
            return local_revision(name)
        revision = self._once(
            name, lambda: local_revision(name) or self._saved.get(name) or latest_revision(name)
        )
        return str(revision) if revision else None

    def has_text_backbone(self, name: str, *, fetched: bool) -> bool:
        """Whether the sentence encoder is `fetched` already, or can be."""

        def can_be_had() -> bool:
            revision = self.revision(name)
            return fetched or bool(revision and TEXT_FILES.can_be_fetched(name, revision))

        return bool(self._once(f":has:{name}", can_be_had))

    @property
    def device(self) -> Device:
        """Where backbones run. It decides their precision, so it is a part of the vectors' key."""
        return "cuda" if self._once(":gpu", self._uses_gpu) else "cpu"

    def save(self) -> None:
        if self._found:
            save_text(self._record, json.dumps(self._saved | self._found))

    def _uses_gpu(self) -> bool:
        if self._device != "auto" or not may_have_gpu():
            return uses_gpu(self._device)
        # Trying the GPU takes memory on it, which Snakemake's process would hold all the run long.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
            return child.submit(uses_gpu, self._device).result()

    def _once(self, key: str, find: Callable[[], object]) -> object:
        if key not in self._found:
            self._found[key] = self._saved.get(key) if self._follows else find()
        return self._found[key]

    @cached_property
    def _saved(self) -> dict[str, Any]:
        return dict(json.loads(self._record.read_bytes())) if self._record.is_file() else {}
