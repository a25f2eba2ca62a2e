"""Run from the root of the repository: `python -m benchmarks.outliers --help`."""

import argparse
from pathlib import Path

import pandas as pd
from benchmarks.outliers import parts

_PARTS = {part.__name__: part for part in (parts.planted, parts.clean, parts.batches, parts.growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares the outliers with cleanlab's.")
    add = parser.add_argument
    add("parts", nargs="*", help=f"default: all of {', '.join(_PARTS)}")
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--out", type=Path, required=True, help="a folder, for a CSV file of each part's runs")
    add("--repeats", type=int, default=5, help="K")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.parts or _PARTS:
        runs = pd.DataFrame(_PARTS[name](options.data, options.repeats))
        runs.to_csv(options.out / f"{name}.csv", index=False)
        print(runs.groupby("case", sort=False).mean().round(2).to_markdown(), end="\n\n")


if __name__ == "__main__":
    main()
