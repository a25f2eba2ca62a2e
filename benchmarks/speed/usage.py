"""What a command costs. As a script, it runs one and prints that as its last line."""

import json
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak: float
    """Resident gigabytes of the largest process, with the pages of the files that it maps."""

    def __str__(self) -> str:
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU, peak {self.peak:.2f} GB"


def run_module(module: str, *arguments: object) -> tuple[Usage, list[str]]:
    """The cost of `python -m`, and the lines that it printed."""
    # A process starts with its parent's peak memory, so a small one stands in between.
    command = [sys.executable, __file__, sys.executable, "-m", module, *map(str, arguments)]
    *lines, last = subprocess.check_output(command, text=True).splitlines()
    return Usage(*json.loads(last)), lines


def run_call(name: str, *arguments: object) -> tuple[Usage, Any]:
    """A function of `calls` in a process of its own, and what it returned."""
    usage, lines = run_module("benchmarks.speed.calls", name, json.dumps(arguments, default=str))
    return usage, json.loads(lines[-1])


if __name__ == "__main__":
    start = time.perf_counter()
    code = subprocess.call(sys.argv[1:])
    wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    unit = 1 if sys.platform == "darwin" else 1024
    print(json.dumps([wall, used.ru_utime + used.ru_stime, used.ru_maxrss * unit / 1e9]))
    sys.exit(code)
