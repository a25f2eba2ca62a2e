"""The state of a job's fits on disk, so that a pre-empted job goes on where it was."""

import logging
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.files import StrPath, digest, load_arrays, save_arrays, sizes_and_times

logger = logging.getLogger(__name__)

State = dict[str, dict[str, Array]]
"""A fit's state: the arrays of each of its parts, by name."""


class Checkpoints:
    def __init__(self, folder: Path, seconds: float) -> None:
        self._folder, self._seconds = folder, seconds
        self._started = self._saved = time.monotonic()

    def is_due(self, *, fit_ends: bool) -> bool:
        """Whether it is time to save. A long job also saves each fit that it finishes."""
        return time.monotonic() - (self._started if fit_ends else self._saved) >= self._seconds

    def save(self, fit: object, state: Mapping[str, Mapping[str, Array]]) -> None:
        flat = {f"{part}/{name}": state[part][name] for part in state for name in state[part]}
        save_arrays(self._file(fit), flat)
        self._saved = time.monotonic()

    def load(self, fit: object) -> State | None:
        if not self._file(fit).exists():
            return None
        try:
            flat = load_arrays(self._file(fit))
        except GeldError as error:
            logger.warning("starting afresh: %s", error)
            return None
        state: State = {}
        for key, values in flat.items():
            part, name = key.split("/", 1)
            state.setdefault(part, {})[name] = values
        return state

    def _file(self, fit: object) -> Path:
        return self._folder / f"{digest([fit])[:16]}.npz"


@contextmanager
def checkpoints_of(
    output: StrPath, inputs: Iterable[StrPath], params: Iterable[object], seconds: float
) -> Iterator[Checkpoints]:
    """The checkpoints of a job, which lie beside its output until the job succeeds.

    Checkpoints that were made with other inputs or settings are never used.
    """
    root = Path(output).with_name(f".checkpoints-{Path(output).stem}")
    stamps = sizes_and_times(inputs)
    yield Checkpoints(root / digest([stamps, list(params)])[:16], seconds)
    shutil.rmtree(root, ignore_errors=True)
