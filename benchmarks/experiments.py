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
    """The tables that go into the docs."""
    prefix: str = ""
    """What their names start with there."""

    def measure(self, bench: Bench) -> Rows:
        if bench.data != (ROOT / "data").resolve():
            raise ValueError(f"The configs read {ROOT / 'data'}. Make that a link to {bench.data}.")
        folder, plan = cache_folder(bench.out) / self.name, ["--dry-run"] if bench.quick else []
        run_command("reproduce", *self.arguments, "--out", folder, *plan)
        for name in self.exhibits:
            files = {form: folder / "tables" / f"{name}.{form}" for form in ("md", "csv")}
            yield {"name": name} | {
                form: "" if bench.quick else file.read_text("utf-8") for form, file in files.items()
            }

    def tables(self, rows: pd.DataFrame) -> Tables:
        return dict(zip(self.prefix + rows["name"], rows["md"], strict=True))


leaderboard = Experiments(
    "leaderboard", ("real-noise", "--config", "benchmarks/real_noise_data.yaml"), ("leaderboard",)
)
variance = Experiments("variance", ("benchmarks/variance.yaml",), ("variance",))
weighting = Experiments(
    "weighting", ("benchmarks/weighting.yaml",), ("weighting_noisy", "weighting_long_tail")
)
pruning = Experiments("pruning", ("benchmarks/pruning.yaml",), ("pruning",))
_FINDINGS = ("optima", "assumptions", "propositions", "correlations", "focal")
theory = Experiments("theory", ("laptop", "theory"), tuple(f"theory/{each}" for each in _FINDINGS))
_LOCAL = ("--config", "benchmarks/local_data.yaml")
laptop = Experiments("laptop", ("laptop", *_LOCAL), ("claims",), "laptop-")
_DETAILS = ("regime", "gaps", "peers")
details = Experiments("laptop-details", ("laptop", *_DETAILS, *_LOCAL), _DETAILS, "laptop-")
pixels = Experiments(
    "pixels",
    ("pixels", "--config", "benchmarks/fashion_mnist.yaml"),
    ("claims", "regime", "memorised"),
    "pixels-",
)
