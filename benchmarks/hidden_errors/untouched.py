"""What the choice of columns costs on the battery's tables, in which nothing is planted.

Run from the root of the repository: `python -m benchmarks.hidden_errors.untouched --help`.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from benchmarks.battery.cases import cases
from benchmarks.battery.sets import HALVES, load
from benchmarks.hidden_errors.trials import f1

import geld
from geld.data.columns.choice import GROUP, LEAK, SOURCE


def _results(options: argparse.Namespace, name: str) -> Iterator[dict[str, Any]]:
    if (data := load(options.data, name)).kind != "table":
        return
    settings = {"repeats": options.repeats, "folds": options.folds}
    for case in cases(data, 0):
        frame = pd.DataFrame(case.data.features).add_prefix("x")
        chosen = geld.score(frame, case.labels, **settings)
        uses = chosen.attrs["columns"]
        lost = [each["name"] for each in uses if each["use"] in (GROUP, LEAK, SOURCE)]
        kept = geld.score(frame, case.labels, use=lost, **settings) if lost else chosen
        yield {
            "data": name,
            "noise": case.noise,
            "shape": case.shape,
            "lost": len(lost),
            "slices": len(chosen.attrs["slices"]),
            "merges": len(chosen.attrs["merges"]),
            "F1 lost": f1(kept, case.wrong) - f1(chosen, case.wrong),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--repeats", type=int, default=1, help="K")
    parser.add_argument("--folds", type=int, default=4, help="M")
    options = parser.parse_args()
    warnings.simplefilter("ignore", geld.GeldWarning)
    names = [name for half in HALVES.values() for name in half]
    results = pd.DataFrame([row for name in names for row in _results(options, name)])
    found = results[["lost", "slices", "merges"]] > 0
    print(f"Of {len(results)} cases, those with any:", found.sum().to_string(), sep="\n")
    print(f"Mean F1 lost: {results['F1 lost'].mean():.2f}")
    if found.any(axis=None):
        print(results[found.any(axis=1)].round(1).to_string(index=False))


if __name__ == "__main__":
    main()
