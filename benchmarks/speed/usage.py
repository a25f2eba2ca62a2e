"""Measures what a call or a command costs, each time in a process of its own."""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

Setup = Callable[[], Callable[[], Any]]
"""It loads an input, and returns the work that is to be timed."""

_MOST_RUNS = 5
_PRELOADED = ["cleanlab.filter", "geld.api.calls", "sklearn.ensemble"]


@dataclass(frozen=True, order=True)
class Usage:
    wall: float
    processor: float
    megabytes: float
    """A command's is the peak of its largest process. A call's is its input and what it adds."""


def _peak_megabytes(whose: int) -> float:
    return resource.getrusage(whose).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _processor_seconds() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


def median_runs(sides: Sequence[Callable[[], Usage]], seconds: float) -> list[Usage]:
    """Measures each side up to five times, until each has had that many seconds.

    They take turns, so that a slow spell of the machine falls on all alike.
    """
    runs = [[side()] for side in sides]
    while len(runs[0]) < _MOST_RUNS and min(sum(r.wall for r in own) for own in runs) < seconds:
        for side, own in zip(sides, runs, strict=True):
            own.append(side())
    return [sorted(own)[(len(own) - 1) // 2] for own in runs]


def run_python(*arguments: object) -> Usage:
    """The cost of a new Python with these arguments, from its start to its end."""
    # A process starts with its parent's peak memory, so a small one stands in between.
    command = [sys.executable, "-I", __file__, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[3:]} failed:\n{done.stderr}")
    return Usage(*json.loads(done.stdout.splitlines()[-1]))


def run_call(setup: Setup, modules: Sequence[str] = ()) -> tuple[Usage, list[str]]:
    """The cost of the work after importing the `modules`, and the modules that it has imported.

    A new process remembers nothing of an earlier call, and has its own peak of memory.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(_timed, setup, modules).result()


def _timed(setup: Setup, modules: Sequence[str]) -> tuple[Usage, list[str]]:
    multiprocessing.set_start_method(None, force=True)  # cleanlab's workers start as usual.
    for name in modules:
        with suppress(ImportError):  # Some modules are made by others, and have no file.
            import_module(name)
    memory, known = _peak_megabytes(resource.RUSAGE_SELF), set(sys.modules)
    work = setup()
    wall, processor = time.perf_counter(), _processor_seconds()
    work()
    usage = Usage(
        time.perf_counter() - wall,
        _processor_seconds() - processor,
        _peak_megabytes(resource.RUSAGE_SELF) - memory,
    )
    return usage, [name for name in sys.modules if name not in known]


if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:])
    seconds = time.perf_counter() - start
    used = os.times().children_user + os.times().children_system
    print(json.dumps([seconds, used, _peak_megabytes(resource.RUSAGE_CHILDREN)]))
    sys.exit(status)
