"""Run from the root of the repository: `python -m benchmarks.battery --help`."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from benchmarks.battery.cases import cases
from benchmarks.battery.peer import cleanlab_answer
from benchmarks.battery.sets import HALVES, load
from benchmarks.wrong_labels.measures import measures

import geld

_CASE = ["data", "noise", "shape"]
_BEHIND = 5


def _results(folder: Path, name: str, repeats: int, seed: int) -> Iterator[dict[str, Any]]:
    for case in cases(load(folder, name), seed):
        options = {"repeats": repeats, "seed": seed, "backbone": "none"}  # The peer has words.
        scores = geld.score(case.data.features, case.labels, **options)
        answers = {
            "geld": (scores["flagged"].to_numpy(), scores["error_probability"].to_numpy()),
            "cleanlab": cleanlab_answer(case.data, case.labels, seed),
        }
        for method, (flagged, chance) in answers.items():
            found = measures(flagged, chance, 0, case.wrong)
            del found["rate error"]
            yield dict(zip(_CASE, (name, case.noise, case.shape), strict=True)) | {
                "method": method,
                **found,
            }


def _print(results: pd.DataFrame) -> None:
    table = results.pivot(index=_CASE, columns="method")
    print(
        "Means over the data sets:", table.groupby(_CASE[1:]).mean().round(2).to_string(), sep="\n"
    )
    clean = table.xs("none", level="noise")["flagged"]
    print("\nMost flags on clean labels:", clean.nlargest(5, "geld").round(1).to_string(), sep="\n")
    f1 = table["F1"].dropna().eval("lead = geld - cleanlab").sort_values("lead").round(1)
    print(f"\nMean F1 of {len(f1)} cases:", f1.mean().round(1).to_string(), sep="\n")
    worst = f1.head(max((f1["lead"] < -_BEHIND).sum(), 1))
    print(f"\nThe worst case, and all over {_BEHIND} points behind:", worst.to_string(), sep="\n")


def main() -> None:
    known = [name for half in HALVES.values() for name in half]
    parser = argparse.ArgumentParser(
        description="Compares the flags with cleanlab's on many cases."
    )
    add = parser.add_argument
    add("names", nargs="*", help=f"development, reported (default), or some of {', '.join(known)}")
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--out", type=Path, required=True, help="a CSV file for every case")
    add("--repeats", type=int, default=5, help="K")
    add("--seed", type=int, default=0, help="of the rows, the noise and the folds")
    options = parser.parse_args()
    names = [name for each in options.names or ["reported"] for name in HALVES.get(each, [each])]
    if unknown := set(names) - set(known):
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    rows: list[dict[str, Any]] = []
    for name in names:
        rows += _results(options.data, name, options.repeats, options.seed)
        pd.DataFrame(rows).to_csv(options.out, index=False)
    _print(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
