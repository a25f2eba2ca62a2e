"""The README's table. It measures nothing, and quotes the measurements of three other parts."""

import pandas as pd
from benchmarks.checks.curves import CHECKS, LARGE, removed
from benchmarks.flags.cifar import CASES
from benchmarks.records import Record, record_path
from benchmarks.registry import Bench, Rows, Tables

_SOURCES = ("checks", "flags", "cifar")
_METHODS = {"GELD": "GELD", "cleanlab": "cleanlab", "disagreement": "Flag every disagreement"}


def measure(bench: Bench) -> Rows:
    checks, flags, cifar = (Record.load(record_path(bench, name)).rows for name in _SOURCES)
    given, true = (flags[flags["labels"] == each].groupby("method") for each in ("given", "true"))
    crowd = cifar[cifar["Labels"] == next(iter(CASES))].set_index("method")
    gone, false_flags, results = removed(checks), true["Flagged"].mean(), "docs/results"
    lines = {
        f"[Wrong labels removed by checking {CHECKS} rows]({results}/checks.md), "
        "six sets with real errors": gone[gone.index.isin(LARGE)].mean(),
        f"[F1 of the flags before any check]({results}/wrong-labels.md), "
        "eleven sets with real errors": given["F1"].mean(),
        "False alarms: rows flagged in those sets after all labels were corrected "
        "(lower is better)": false_flags,
        "F1 of the flags on CIFAR-10 images that a crowd labelled (CIFAR-10N)": crowd["F1"],
    }
    for title, values in lines.items():
        yield {"In percent": title} | {name: values.get(key) for key, name in _METHODS.items()}


def stamp(bench: Bench) -> str:
    commits = sorted({Record.load(record_path(bench, name)).commit for name in _SOURCES})
    return (
        f"Measured by `python -m benchmarks` at commit {' and '.join(commits)}. All three methods "
        "get the predictions of the same models."
    )


def tables(rows: pd.DataFrame) -> Tables:
    return {"headline": rows}
