"""Single measurements. Several cases compare with the same one, which is then made once."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.speed import inputs
from benchmarks.speed.usage import Usage, run_call, run_module
from sklearn.metrics import f1_score

from geld.base.arrays import Mask

_FINISHED = re.compile(r"^\[(.+)\]\n(?:Finished jobid: \d+ \(Rule: (\w+)\))?", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    usage: Usage
    f1: float
    stages: dict[str, float] = field(default_factory=dict)
    """Wall seconds by rule."""

    def __str__(self) -> str:
        stages = ", ".join(f"{rule} {seconds:.0f}" for rule, seconds in self.stages.items())
        return f"{self.usage}, F1 {self.f1:.1f}" + (f"\n    seconds: {stages}" if stages else "")


@dataclass
class Bench:
    data: Path
    scratch: Path
    scale: float
    runs: int
    labels: str
    seed: int
    learner: str | None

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
        return self.on_table(200_000)

    def on_table(self, full: int) -> Run:
        path = self.scratch / "table.csv"
        return self.command(
            path, inputs.write_table(path, self.rows(full), self.seed), self.learner
        )

    def on_gaussians(self, full: int, n_classes: int, learner: str | None) -> Run:
        path = self.scratch / "gaussians.npz"
        wrong = inputs.write_gaussians(path, self.rows(full), n_classes, self.seed)
        return self.command(path, wrong, learner)

    def call(self, name: str, *arguments: Any) -> Run:
        path, wrong = self.cifar
        whole, answer = run_call(name, path, self.runs, *arguments)
        return Run(Usage(*answer["seconds"], whole.peak), 100 * f1_score(wrong, answer["flagged"]))

    def command(self, path: Path, wrong: Mask, learner: str | None) -> Run:
        return score(path, wrong, self.scratch / "out", ["--learner", learner] if learner else [])


def score(path: Path, wrong: Mask, out: Path, flags: list[Any]) -> Run:
    """`geld score`, from its start to the report. It removes `out` afterwards."""
    usage, _ = run_module("geld", "score", path, "--out", out, *flags)
    flagged = pd.read_parquet(out / "scores.parquet", columns=["flagged"])["flagged"]
    stages = _stages((out / "work/logs/snakemake.log").read_text(encoding="utf-8"))
    shutil.rmtree(out)
    stages = {"start and end": usage.wall - sum(stages.values()), **stages}
    return Run(usage, 100 * f1_score(wrong, flagged), stages)


def _stages(log: str) -> dict[str, float]:
    """The time up to each job's end goes to its rule, so jobs side by side count once."""
    seconds: Counter[str] = Counter()
    last = None
    for stamp, rule in _FINISHED.findall(log):
        now = datetime.strptime(stamp, "%a %b %d %H:%M:%S %Y")
        last = last or now
        if rule and rule != "all":
            seconds[rule] += (now - last).seconds
            last = now
    return dict(seconds)
