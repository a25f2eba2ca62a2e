"""A part's measurements, kept in a file with the commit and the hardware that they came from."""

import json
import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
import psutil
from benchmarks.registry import ROOT, Bench, Part

from geld.base.files import save_text
from geld.base.hardware.threads import available_cores


@dataclass(frozen=True)
class Record:
    rows: pd.DataFrame
    commit: str
    stamp: str
    """A sentence that says how and where the rows were measured."""

    @classmethod
    def measure(cls, name: str, part: Part, bench: Bench) -> Self:
        commit, start = current_commit(), _processor_seconds()
        opening = f"Measured by `python -m benchmarks {name}` at commit {commit}, on {hardware()}"
        rows = pd.DataFrame(part.measure(bench))
        if hasattr(part, "stamp"):
            return cls(rows, commit, part.stamp(bench))
        if not getattr(part, "counts_processor_time", True):
            return cls(rows, commit, f"{opening}.")
        minutes = (_processor_seconds() - start) / 60
        return cls(rows, commit, f"{opening}, in {minutes:.1f} processor minutes.")

    def save(self, path: Path) -> None:
        rows = json.loads(self.rows.to_json(orient="records"))
        save_text(path, json.dumps(vars(self) | {"rows": rows}, indent=1))

    @classmethod
    def load(cls, path: Path) -> Self:
        kept = json.loads(path.read_text(encoding="utf-8"))
        return cls(pd.DataFrame(kept["rows"]), kept["commit"], kept["stamp"])


def record_path(bench: Bench, name: str) -> Path:
    """A quick trial has a folder of its own, so that its figures cannot reach the docs."""
    return bench.out / ("quick" if bench.quick else "") / f"{name}.json"


def current_commit(root: Path = ROOT) -> str:
    """The short hash, with a remark if the code differs from that commit. The docs may differ."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=root, text=True).strip()

    commit = git("rev-parse", "--short", "HEAD")
    if git("status", "--porcelain", "--", ".", ":!docs", ":!*.md"):
        return f"{commit} with uncommitted changes"
    return commit


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    gigabytes = psutil.virtual_memory().total / 2**30
    processor = model[1] if model else platform.processor()
    cores = "1 core" if available_cores() == 1 else f"{available_cores()} cores"
    return f"{cores} ({processor}) with {gigabytes:.0f} GB"


def _processor_seconds() -> float:
    """The time of this process, and of the child processes that it has waited for."""
    return sum(os.times()[:4])
