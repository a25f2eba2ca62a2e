"""How much the flags on the sets with real wrong labels vary with the seed."""

import pandas as pd
from benchmarks.flags.rules import compare_rules
from benchmarks.measures import REAL_NOISE_MEANS, side_by_side, with_means
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import train
from benchmarks.sets import REAL_NOISE, load

_FIRST_SEED = 100
"""Lower seeds are for development, so that no constant is chosen on the reported runs."""
_SMALL_ROWS = 4000
"""Smaller sets vary more and cost less, so they get more seeds."""


def measure(bench: Bench) -> Rows:
    for name in ["labelme-crowd"] if bench.quick else REAL_NOISE:
        data = load(bench.data, name)
        n_seeds = 48 if len(data) < _SMALL_ROWS else 12
        for seed in range(_FIRST_SEED, _FIRST_SEED + (2 if bench.quick else n_seeds)):
            for row in compare_rules(train(data, seed=seed)):
                yield {"Set": name, "seed": seed, **row}


def tables(rows: pd.DataFrame) -> Tables:
    ours = rows[rows["method"] == "GELD"].groupby("Set")["F1"]
    means = with_means(side_by_side(rows, "Set", ["F1"]), REAL_NOISE_MEANS)
    spread = {"GELD: lowest": ours.min(), "GELD: highest": ours.max()}
    return {"real-seeds": means.assign(**spread)}
