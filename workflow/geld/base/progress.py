"""Shows how far long work has come: on a terminal, in a notebook, or now and then in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta

SECONDS_BETWEEN_LINES = 60.0
_SECONDS_BETWEEN_REDRAWS = 1.0


@dataclass
class _Progress:
    stage: str = "Reading"
    done: int = 0
    total: int = 0
    unit: str = ""
    seconds_left: float | None = None
    started: float = 0
    """When this stage began."""
    on_change: Callable[[], None] = lambda: None

    def __str__(self) -> str:
        text = self.stage
        if self.total:
            text += f": {self.done:,} of {self.total:,} {self.unit}"
        if self.seconds_left is not None:
            text += f", about {timedelta(seconds=round(self.seconds_left))} left"
        return text


_shown: ContextVar[_Progress | None] = ContextVar("progress", default=None)


def report(
    stage: str, done: int = 0, total: int = 0, unit: str = "", seconds_left: float | None = None
) -> None:
    """Tells the display, if there is one, that `done` of `total` units of a stage are finished."""
    if (progress := _shown.get()) is not None:
        if stage != progress.stage:
            progress.started = time.monotonic()
        progress.stage, progress.unit = stage, unit
        progress.done, progress.total, progress.seconds_left = done, total, seconds_left
        progress.on_change()


def report_evenly(stage: str, done: int, total: int, unit: str) -> None:
    """As `report`, with the time left for units that all take about as long."""
    progress, left = _shown.get(), None
    if progress and done and stage == progress.stage:
        left = (time.monotonic() - progress.started) * (total - done) / done
    report(stage, done, total, unit, left)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Shows on standard error what the block reports, in the way that suits where that goes."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    progress, console = _Progress(), Console(stderr=True)
    token = _shown.set(progress)
    try:
        if console.is_jupyter:  # Rich's own bar would need widgets there.
            with _redrawing_one_line(progress):
                yield
        elif console.is_terminal:
            columns = (BarColumn(), TextColumn("{task.description}", markup=False))
            with Progress(*columns, console=console, transient=True) as bar:
                task = bar.add_task(str(progress), total=None)
                progress.on_change = lambda: bar.update(
                    task, description=str(progress), total=progress.total, completed=progress.done
                )
                yield
        else:
            with _every(SECONDS_BETWEEN_LINES, lambda: _write(f"{progress}\n")):
                yield
    finally:
        _shown.reset(token)


@contextmanager
def _redrawing_one_line(progress: _Progress) -> Iterator[None]:
    width = 0

    def redraw() -> None:
        nonlocal width
        width = max(width, len(str(progress)))
        _write("\r" + str(progress).ljust(width))

    with _every(_SECONDS_BETWEEN_REDRAWS, redraw):
        yield
    if width:
        _write("\r" + " " * width + "\r")


@contextmanager
def _every(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    """Acts by the clock, so that there is a sign of life during one long step too."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            action()

    (thread := threading.Thread(target=repeat, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _write(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
