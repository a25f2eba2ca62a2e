"""Errors left against rows checked, for every contender."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.checks.contenders import OURS, PEERS, STEP, Contender
from benchmarks.checks.reviewer import answers_of
from benchmarks.checks.sets import HELD_OUT, Run
from matplotlib.figure import Figure

from geld.base.theme import GUIDE, MARKERS, save_figure, theme

CHECKS = 400
ERRING = 0.05
_RANDOM_PEERS = ("Plain classifier",)


def curves(name: str, run: Run, cache: Path, seeds: int) -> Iterator[dict[str, Any]]:
    """The peers' curves do not depend on GELD's checks, so the cache keeps them."""
    for erring in (0, ERRING):
        for method, contender in OURS.items():
            for seed in range(seeds if method == "GELD" else 1):
                yield from _curve(run, method, contender, erring, seed)
    if not (kept := cache / name / "peers.csv").exists():
        lines = [
            line
            for erring in (0, ERRING)
            for method, contender in PEERS.items()
            for seed in range(seeds if method in _RANDOM_PEERS else 1)
            for line in _curve(run, method, contender, erring, seed)
        ]
        pd.DataFrame(lines).to_csv(kept, index=False)
    for line in pd.read_csv(kept).to_dict("records"):
        yield {str(key): value for key, value in line.items()}


def _curve(
    run: Run, method: str, contender: Contender, erring: float, seed: int
) -> Iterator[dict[str, Any]]:
    """A label that the contender or the reviewer has spoilt counts as an error left."""
    errors = np.count_nonzero(run.evidence.labels != run.true)
    rounds = islice(contender(run, answers_of(run, erring, seed), seed), CHECKS // STEP + 1)
    for number, labels in enumerate(rounds):
        left = 100 * np.count_nonzero(labels != run.true) / errors
        yield {"method": method, "erring": erring, "checked": number * STEP, "left": left}


def removed(lines: pd.DataFrame, erring: float) -> pd.DataFrame:
    """The percentage of each set's errors that each method has removed in the end."""
    last = lines[(lines["checked"] == CHECKS) & (lines["erring"] == erring)]
    return 100 - last.pivot_table("left", "set", "method", sort=False)


def plot(lines: pd.DataFrame, sizes: dict[str, int], path: Path) -> None:
    """One panel for each set, with a reviewer who makes no mistakes."""
    means = lines[lines["erring"] == 0].groupby(["set", "method", "checked"], sort=False)["left"]
    left, n_columns = means.mean(), min(len(sizes), 4)
    with theme():
        n_rows = -(-len(sizes) // n_columns)
        figure = Figure(figsize=(2.6 * n_columns, 2.2 * n_rows + 0.6))
        for number, (name, size) in enumerate(sizes.items()):
            axes = figure.add_subplot(n_rows, n_columns, number + 1)
            axes.axhline(100, color=GUIDE, linestyle="--", linewidth=1)
            for method, marker in zip([*OURS, *PEERS], MARKERS, strict=False):
                curve, width = left[name][method], 2.2 if method == "GELD" else 1
                axes.plot(curve, marker=marker, markersize=3, linewidth=width, label=method)
            axes.set_title(f"{name}\n{size:,} rows{', held out' if name in HELD_OUT else ''}")
            axes.set_ylim(0, min(max(110, 1.05 * left[name].max()), 200))
        figure.supylabel("Errors left, in % of those at the start", fontsize="medium")
        figure.supxlabel("Rows checked", fontsize="medium")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
        save_figure(figure, [path])
