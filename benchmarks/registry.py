"""The parts of the benchmarks, and what each of them is given and has to provide."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol, cast

import pandas as pd
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent

PARTS = {
    "flags": "flags.real",
    "seeds": "flags.seeds",
    "battery": "flags.battery",
    "cifar": "flags.cifar",
    "text": "flags.text",
    "checks": "checks.curves",
    "audits": "checks.audits",
    "other-checks": "checks.tasks",
    "headline": "headline",
    "leaderboard": "experiments:leaderboard",
    "variance": "experiments:variance",
    "numbers": "tasks.numbers",
    "tags": "tasks.tags",
    "votes": "tasks.votes",
    "hidden": "hidden_errors.planted",
    "augmented": "hidden_errors.pretrained",
    "outliers": "outliers",
    "select": "selection.subsets",
    "cleaner": "selection.cleaning",
    "weighting": "experiments:weighting",
    "pruning": "experiments:pruning",
    "theory": "experiments:theory",
    "laptop": "experiments:laptop",
    "laptop-details": "experiments:details",
    "pixels": "experiments:pixels",
    "verdicts": "verdicts",
    "speed": "speed.parts:targets",
    "speed-profiles": "speed.profiles",
    "speed-other": "speed.parts:others",
    "speed-steps": "speed.parts:steps",
    "largest": "speed.largest",
    "networks": "training.networks",
    "fine-tuning": "training.tuning",
    "precision": "training.precision",
}
"""The module or object of each part, in the order in which they run if none is named."""

ON_REQUEST = {
    *("seeds", "laptop", "laptop-details", "pixels", "verdicts"),
    *("speed", "speed-profiles", "speed-other", "speed-steps", "largest"),
    *("networks", "fine-tuning", "precision"),
}
"""These parts run only if they are named, because they need idle cores, a GPU or hours."""


@dataclass(frozen=True)
class Bench:
    """The options of the command."""

    data: Path
    """The folder of data sets."""
    out: Path
    """The folder for each part's measurements, and for the cached fold models."""
    quick: bool = False
    """Whether to measure only a few small cases, to see that the part works."""


Rows = Iterable[dict[str, Any]]
Tables = Mapping[str, pd.DataFrame | str | Figure]


class Part(Protocol):
    """A module that measures something.

    It may also define `stamp(bench) -> str`, which replaces the usual sentence on the commit, the
    hardware and the processor time, or set `counts_processor_time` to False to leave that time out.
    """

    def measure(self, bench: Bench) -> Rows:
        """Yields a row of numbers and names for each measurement."""

    def tables(self, rows: pd.DataFrame) -> Tables:
        """Makes the tables, texts and pictures of the docs from those rows, by their names."""


def load_part(name: str) -> Part:
    return cast(Part, resolve_name(f"benchmarks.{PARTS[name]}"))
