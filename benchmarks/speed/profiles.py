"""Where the time of a call goes, for each row of the grid that has a target in Python."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import pandas as pd
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.speed import grid

_RUNS = 5
_STEPS = {
    "Reading": "geld.api.calls.read_labelled",
    "Columns": "geld.data.preparation._features",
    "Copies": "geld.data.preparation.find_copies",
    "Fold models": "geld.api.run.training.train_all",
    "Outliers": "geld.api.run.scoring.record_outliers",
    "Slices": "geld.detect.assembly.record_slices",
    "Flags": "geld.detect.assembly.judge",
    "Best labels": "geld.detect.assembly.best_label_columns",
}
"""The function that does each step, in the module that calls it. No step lies within another."""


def measure(bench: Bench) -> Rows:
    for name, row in grid.ROWS.items():
        is_wanted = name == "breast-cancer" or not bench.quick
        if is_wanted and row.targets.get("python") and row.ours is grid.score:
            made = row.make(bench.data, row.rows)
            options = {"task": made.task, "probabilities": made.probabilities}
            work = partial(row.ours, made.X, made.y, **options)
            work()  # It makes the imports.
            runs = sorted((_profile(work) for _ in range(_RUNS)), key=lambda each: each["All"])
            yield {"Work": row.title, "Rows": row.rows, **runs[_RUNS // 2]}


def _profile(work: Callable[[], Any]) -> dict[str, float]:
    """The wall time of each step, and of all the work."""
    seconds = dict.fromkeys([*_STEPS, "All"], 0.0)

    def timed(step: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments, **options)
        seconds[step] += time.perf_counter() - start
        return result

    with ExitStack() as stack:
        for step, name in _STEPS.items():
            stack.enter_context(patch(name, partial(timed, step, resolve_name(name))))
        timed("All", work)
    return seconds


def tables(rows: pd.DataFrame) -> Tables:
    seconds = rows.set_index(["Work", "Rows"])
    whole = seconds.pop("All")
    shares = seconds.assign(Rest=whole - seconds.sum(axis=1)).div(whole, axis=0)
    table = (100 * shares).round().astype(int)
    table.insert(0, "Seconds", whole.map("{:.2f}".format))
    return {"speed-profiles": table.reset_index("Rows")}
