"""The parts that are experiments of the pipeline. Each runs a config, and reports its tables."""

from dataclasses import dataclass

import pandas as pd
from benchmarks.registry import ROOT, Bench, Rows, Tables
from benchmarks.runs import cache_folder, run_command


@dataclass(frozen=True)
class Experiments:
    name: str
    arguments: tuple[str, ...]
    """Those of `geld reproduce`."""
    exhibits: tuple[str, ...]
    """The tables that go into the docs, under the same names."""

    def measure(self, bench: Bench) -> Rows:
        if bench.data != (ROOT / "data").resolve():
            raise ValueError(f"The configs read {ROOT / 'data'}. Make that a link to {bench.data}.")
        folder, plan = cache_folder(bench.out) / self.name, ["--dry-run"] if bench.quick else []
        run_command("reproduce", *self.arguments, "--out", folder, *plan)
        for name in self.exhibits:
            table = folder / "tables" / f"{name}.md"
            yield {"name": name, "text": "It plans." if bench.quick else table.read_text("utf-8")}

    def tables(self, rows: pd.DataFrame) -> Tables:
        return dict(zip(rows["name"], rows["text"], strict=True))


leaderboard = Experiments(
    "leaderboard", ("real-noise", "--config", "benchmarks/real_noise_data.yaml"), ("leaderboard",)
)
variance = Experiments("variance", ("benchmarks/variance.yaml",), ("variance",))
weighting = Experiments(
    "weighting", ("benchmarks/weighting.yaml",), ("weighting_noisy", "weighting_long_tail")
)
pruning = Experiments("pruning", ("benchmarks/pruning.yaml",), ("pruning",))
