"""The errors that are left against the rows that are checked, for each way to spend the checks."""

from itertools import islice

import numpy as np
import pandas as pd
from benchmarks.checks.contenders import CONTENDERS, STEP
from benchmarks.checks.pictures import plot_each_set, plot_mean
from benchmarks.measures import with_means
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.runs import Run, train
from benchmarks.sets import DEVELOPMENT, HELD_OUT, REAL_NOISE, cifar, load

from geld.base.arrays import Integers

CHECKS = 400
LARGE = (*DEVELOPMENT[:3], *HELD_OUT[:3])
"""The sets of over 2,000 rows. In the others the checks are too large a share of the rows to say
much about what they teach."""
_SLIPS = 0.05
_RANDOM_CONTENDERS, _SEEDS = ("GELD", "Plain classifier"), 2


def measure(bench: Bench) -> Rows:
    for name in ["labelme-crowd"] if bench.quick else REAL_NOISE:
        run = train(load(bench.data, name), bench)
        yield from _curves(name, run, 0, 1 if bench.quick else _SEEDS)
        if name in LARGE or bench.quick:
            yield from _curves(name, run, _SLIPS, 1)
    if not bench.quick:
        run = train(cifar(bench.data, "cifar10", "aggre_label"), bench)
        yield from _curves("CIFAR-10N, `aggre_label`", run, 0, 1)


def _curves(name: str, run: Run, slips: float, seeds: int) -> Rows:
    """A label that the contender or the reviewer has spoilt counts as an error that is left."""
    for method, contender in CONTENDERS.items():
        for seed in range(seeds if method in _RANDOM_CONTENDERS else 1):
            rounds = contender(run, _answers(run, slips, seed), seed)
            for number, labels in enumerate(islice(rounds, CHECKS // STEP + 1)):
                yield {
                    "Set": name,
                    "Rows": len(run.data),
                    "method": method,
                    "slips": slips,
                    "checked": number * STEP,
                    "left": 100 * np.sum(labels != run.data.true) / run.data.wrong.sum(),
                }


def _answers(run: Run, slips: float, seed: int) -> Integers:
    """What the simulated reviewer says of each row: the truth, but for that share of slips."""
    return run.data.with_random_errors(slips, np.random.default_rng([seed, 1])).labels


def removed(rows: pd.DataFrame, slips: float = 0) -> pd.DataFrame:
    """The percentage of each set's errors that each method has removed after all the checks."""
    last = rows[(rows["checked"] == CHECKS) & (rows["slips"] == slips)]
    return 100 - last.pivot_table("left", "Set", "method", sort=False)


def tables(rows: pd.DataFrame) -> Tables:
    table, exact = removed(rows), rows[rows["slips"] == 0]
    groups = {"Mean, development": LARGE[:3], "Mean, held out": LARGE[3:], "Mean of the six": LARGE}
    large = with_means(table[table.index.isin(LARGE)], groups)
    large.loc[f"The same, if {_SLIPS:.0%} of the answers are wrong"] = removed(rows, _SLIPS).mean()
    in_mean = exact[exact["Set"].isin(LARGE)]
    return {
        "checks-large": large,
        "checks-other": table[~table.index.isin(LARGE)],
        "checks": plot_mean(exact if in_mean.empty else in_mean),
        "checks-by-set": plot_each_set(exact),
    }
