"""Shows how far long work has come: a bar on a terminal, and an occasional line in a log."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol

SECONDS_BETWEEN_LINES = 60.0


class Show(Protocol):
    def __call__(self, stage: str, done: int, total: int, seconds_left: float | None) -> None: ...


@dataclass
class _State:
    unit: str
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    seconds_left: float | None = None

    def update(self, stage: str, done: int, total: int, seconds_left: float | None) -> None:
        self.stage, self.done, self.total, self.seconds_left = stage, done, total, seconds_left

    def __str__(self) -> str:
        text = self.stage
        if self.total:
            text += f": {self.done:,} of {self.total:,} {self.unit}"
        if self.seconds_left is not None:
            text += f", about {timedelta(seconds=round(self.seconds_left))} left"
        return text


@contextmanager
def progress_display(unit: str) -> Iterator[Show]:
    """A function to call with each advance. `unit` is the plural of what is counted."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    state, console = _State(unit), Console(stderr=True)
    if not console.is_terminal:
        with _printing_now_and_then(state):
            yield state.update
        return
    columns = (BarColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(str(state), total=None)

        def show(stage: str, done: int, total: int, seconds_left: float | None) -> None:
            state.update(stage, done, total, seconds_left)
            bar.update(task, description=str(state), total=total or None, completed=done)

        yield show


@contextmanager
def _printing_now_and_then(state: _State) -> Iterator[None]:
    """Prints by the clock, so that a log shows life during one long step too."""
    ended = threading.Event()

    def report() -> None:
        while not ended.wait(SECONDS_BETWEEN_LINES):
            print(state, file=sys.stderr, flush=True)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
