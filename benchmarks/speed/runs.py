"""Single measurements. Several cases compare with the same one, which is then made once."""

import re
import shutil
import statistics
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.speed import inputs
from benchmarks.speed.usage import Usage, run_call, run_python
from sklearn.metrics import f1_score

from geld.base.arrays import Mask

_FINISHED = re.compile(r"^\[(.+)\]\n(?:Finished jobid: \d+ \(Rule: (\w+)\))?", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    usage: Usage
    f1: float
    stages: dict[str, float] = field(default_factory=dict)
    """Wall seconds by rule."""
    fold_megabytes: float = 0
    again: Usage | None = None
    """Of the same command once more."""

    def __str__(self) -> str:
        return f"{self.usage}, F1 {self.f1:.1f}{by_rule(self.stages)}"


def by_rule(stages: dict[str, float]) -> str:
    parts = ", ".join(f"{rule} {seconds:.0f}" for rule, seconds in stages.items())
    return parts and f"\n    seconds: {parts}"


@dataclass
class Harness:
    data: Path
    scratch: Path
    scale: float
    runs: int
    labels: str
    seed: int
    learner: str | None
    earlier: Path | None
    """A checkout of the release that some targets refer to."""

    def rows(self, full: int) -> int:
        return round(full * self.scale)

    @cached_property
    def cifar(self) -> tuple[Path, Mask]:
        features, labels, wrong = inputs.cifar(self.data, self.labels, self.rows(50_000))
        np.savez(self.scratch / "cifar.npz", X=features, y=labels)
        return self.scratch / "cifar.npz", wrong

    @cached_property
    def peer(self) -> Run:
        return self.call("peer")

    @cached_property
    def npz(self) -> Run:
        return self.command(*self.cifar, "linear")

    @cached_property
    def table(self) -> Run:
        return self.command(*self.table_of(200_000), self.learner)

    @cached_property
    def small_table(self) -> Run:
        return self.command(*self.table_of(None), self.learner)

    def table_of(self, full: int | None) -> tuple[Path, Mask]:
        """None is 1,000 rows at any scale."""
        path = self.scratch / "table.csv"
        return path, inputs.write_table(path, self.rows(full) if full else 1000, self.seed)

    def gaussians(self, full: int, n_classes: int) -> tuple[Path, Mask]:
        path = self.scratch / "gaussians.npz"
        return path, inputs.write_gaussians(path, self.rows(full), n_classes, self.seed)

    def call(self, name: str, *arguments: Any) -> Run:
        path, wrong = self.cifar
        whole, answer = run_call(name, path, self.runs, *arguments)
        return Run(Usage(*answer["seconds"], whole.peak), 100 * f1_score(wrong, answer["flagged"]))

    def command(
        self,
        path: Path,
        wrong: Mask,
        learner: str | None,
        *flags: str,
        checkout: Path | None = None,
    ) -> Run:
        """`geld score`, from its start to the report."""
        out = self.scratch / "out"
        shutil.rmtree(out, ignore_errors=True)
        words = (path, out, *(["--learner", learner] if learner else []), *flags)
        usage = score(*words, checkout=checkout)
        flagged = pd.read_parquet(out / "scores.parquet", columns=["flagged"])["flagged"]
        size = statistics.mean(file.stat().st_size for file in out.rglob("k*-m*.parquet"))
        stages = stages_of(out, usage)
        again = None if checkout else score(*words)
        return Run(usage, 100 * f1_score(wrong, flagged), stages, size / 1e6, again)


def score(path: Path, out: Path, *flags: object, checkout: Path | None = None) -> Usage:
    return run_python("-m", "geld", "score", path, "--out", out, *flags, checkout=checkout)[0]


def stages_of(out: Path, usage: Usage) -> dict[str, float]:
    """The time up to each job's end goes to its rule, so jobs side by side count once."""
    log = (out / "work/logs/snakemake.log").read_text(encoding="utf-8")
    seconds: Counter[str] = Counter()
    last = None
    for stamp, rule in _FINISHED.findall(log):
        now = datetime.strptime(stamp, "%a %b %d %H:%M:%S %Y")
        last = last or now
        if rule and rule != "all":
            seconds[rule] += (now - last).seconds
            last = now
    return {"start and end": usage.wall - seconds.total(), **seconds}
