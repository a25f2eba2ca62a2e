"""The command of a benchmark whose parts each give a table."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

Runs = Iterable[dict[str, Any]]
"""Each has a `case`, and the table has the means of each case."""


def run_parts(description: str, functions: Sequence[Callable[[Path, int], Runs]]) -> None:
    """A part takes the folder of data sets, and K."""
    parts = {each.__name__: each for each in functions}
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("parts", nargs="*", help=f"default: all of {', '.join(parts)}")
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--out", type=Path, required=True, help="a folder, for a CSV file of each part's runs")
    add("--repeats", type=int, default=5, help="K")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.parts or parts:
        runs = pd.DataFrame(parts[name](options.data, options.repeats))
        runs.to_csv(options.out / f"{name}.csv", index=False)
        print(runs.groupby("case", sort=False).mean().round(2).to_markdown(), end="\n\n")
