"""Run from the root of the repository: `python -m benchmarks.hidden_errors --help`."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.hidden_errors import columns, copies
from benchmarks.hidden_errors.sets import HALVES, load
from benchmarks.hidden_errors.trials import f1, names_first, score

from geld.base.seeds import Seeds

KINDS = columns.KINDS | copies.KINDS
_BEHIND = 5


def _results(options: argparse.Namespace, name: str) -> Iterator[dict[str, Any]]:
    for seed in range(options.trials):
        base = load(options.data, name, options.rows, Seeds(seed).generator("rows"))
        settings = {"repeats": options.repeats, "folds": options.folds, "seed": seed}
        for kind in options.kind or KINDS:
            if (trial := KINDS[kind](base, Seeds(seed).generator(f"{kind} in {name}"))) is None:
                continue
            hidden = score(base, trial.hidden, settings)
            is_same = trial.plain is trial.hidden or not trial.plain.wrong.any()
            plain = hidden if is_same else score(base, trial.plain, settings)
            planted, slices = trial.planted_slice, hidden.attrs["slices"]
            yield {
                "kind": kind,
                "data": name,
                "seed": seed,
                "F1 plain": f1(plain, trial.plain.wrong) if trial.plain.wrong.any() else np.nan,
                "F1 hidden": f1(hidden, trial.hidden.wrong) if trial.hidden.wrong.any() else np.nan,
                "named first": np.nan if planted is None else float(names_first(hidden, planted)),
                "false slice": float(bool(slices)) if planted is None else np.nan,
                "first slice": slices[0]["text"] if slices else "",
            }


def _print(results: pd.DataFrame) -> None:
    measures = ["F1 plain", "F1 hidden", "named first", "false slice"]
    by_kind = results.groupby("kind", sort=False)
    print(by_kind[measures].mean().round(2).assign(trials=by_kind.size()).to_string())
    for measure in measures[2:]:
        print(f"{measure}: {results[measure].sum():.0f} of {results[measure].count()} trials")
    behind = results[results["F1 plain"] - results["F1 hidden"] > _BEHIND]
    print(f"\nTrials over {_BEHIND} points behind: {len(behind)} of {results['F1 plain'].count()}")
    if len(behind):
        print(behind.iloc[:, :5].round(1).to_string(index=False))


def main() -> None:
    known = [name for half in HALVES.values() for name in half]
    parser = argparse.ArgumentParser(
        description="Compares the flags with and without something that hides the errors."
    )
    add = parser.add_argument
    add("names", nargs="*", help=f"development, reported (default), or some of {', '.join(known)}")
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--out", type=Path, required=True, help="a CSV file for every trial")
    add("--kind", action="append", choices=list(KINDS), help="repeatable (default: all)")
    add("--rows", type=int, default=1500, help="the most rows of a data set")
    add("--trials", type=int, default=1, help="of each kind in each data set")
    add("--repeats", type=int, default=1, help="K")
    add("--folds", type=int, default=4, help="M")
    options = parser.parse_args()
    names = [name for each in options.names or ["reported"] for name in HALVES.get(each, [each])]
    if unknown := set(names) - set(known):
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    rows: list[dict[str, Any]] = []
    for name in names:
        rows += _results(options, name)
        pd.DataFrame(rows).to_csv(options.out, index=False)
    _print(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
