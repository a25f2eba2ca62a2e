"""What a command costs. As a script, it runs one and prints that as its last line."""

import json
import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak: float
    """Resident gigabytes of the largest process, with the pages of the files that it maps."""

    def __str__(self) -> str:
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU, peak {self.peak:.2f} GB"


def run_python(*arguments: object, checkout: Path | None = None) -> tuple[Usage, list[str]]:
    """The cost of a new Python, and the lines that it printed. It may run another `checkout`."""
    # A process starts with its parent's peak memory, so a small one stands in between.
    command = [sys.executable, __file__, sys.executable, *map(str, arguments)]
    variables = checkout and os.environ | {"PYTHONPATH": str(checkout / "workflow")}
    printed = subprocess.check_output(command, text=True, cwd=checkout, env=variables)
    *lines, last = printed.splitlines()
    return Usage(*json.loads(last)), lines


def run_call(name: str, *arguments: object, checkout: Path | None = None) -> tuple[Usage, Any]:
    """A function of `calls` in a process of its own, and what it returned."""
    words = ("-m", "benchmarks.speed.calls", name, json.dumps(arguments, default=str))
    usage, lines = run_python(*words, checkout=checkout)
    return usage, json.loads(lines[-1])


def peak_bytes(whose: int = resource.RUSAGE_SELF) -> int:
    return resource.getrusage(whose).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    start = time.perf_counter()
    code = subprocess.call(sys.argv[1:])
    wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = peak_bytes(resource.RUSAGE_CHILDREN) / 1e9
    print(json.dumps([wall, used.ru_utime + used.ru_stime, peak]))
    sys.exit(code)
