"""Measures what checks teach, with a simulated reviewer. See docs/checks.md."""

import argparse
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from benchmarks.checks import audits, curves, speed, tasks
from benchmarks.checks.sets import CIFAR10N, DEVELOPMENT, ELEVEN, HELD_OUT, load_run

_PARTS = ("curves", "random", "intervals", "clean", "tasks", "speed")
_LARGE = 2000
"""On fewer rows, 400 checks are too large a share to say much of what they teach."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", help=f"default: all of {', '.join(_PARTS)}")
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--cache", type=Path, required=True, help="a folder for the fold models' means")
    add("--out", type=Path, required=True, help="a folder for the runs and the picture")
    add("--sets", nargs="+", default=[*ELEVEN, *CIFAR10N])
    add("--seeds", type=int, default=2, help="random checks take three times as many")
    add("--rows", type=int, nargs="+", default=[50_000], help="for the part 'speed'")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")  # Those of the data sets and the peers would bury the tables.
    parts = options.parts or _PARTS
    lines, sizes = _on_real_sets(parts, options)
    if "tasks" in parts:
        lines["tasks"] = list(tasks.other_tasks(options.data))
        lines["unlabelled"] = list(tasks.unlabelled_rows(options.data, options.seeds))
    if "speed" in parts:
        lines["speed"] = list(speed.refits(options.rows))

    for part, found in lines.items():
        runs = pd.DataFrame(found)
        runs.to_csv(options.out / f"{part}.csv", index=False)
        if part != "curves":
            _show(part, runs.groupby("set", sort=False).mean(), ELEVEN)
            continue
        curves.plot(runs, sizes, options.out / "checks.png")
        large = [name for name in ELEVEN if sizes.get(name, 0) >= _LARGE]
        for erring in (0, curves.ERRING):
            title = f"errors removed by {curves.CHECKS} checks, the reviewer errs on {erring:.0%}"
            _show(f"{title}; means of {', '.join(large)}", curves.removed(runs, erring), large)


def _on_real_sets(
    parts: Iterable[str], options: argparse.Namespace
) -> tuple[dict[str, list[dict[str, Any]]], dict[str, int]]:
    """Each part's runs, and each set's number of rows. One set is in memory at a time."""
    lines: dict[str, list[dict[str, Any]]] = {}
    sizes = {}
    for name in options.sets:
        seeds, found = 1 if name in CIFAR10N else options.seeds, {}
        if {"curves", "random", "intervals"} & set(parts):
            run = load_run(options.data, options.cache, name)
            sizes[name] = len(run.true)
            found["curves"] = curves.curves(name, run, options.cache, seeds)
            found["random"] = audits.random_checks(run, 3 * seeds)
            found["intervals"] = audits.intervals(run)
        if "clean" in parts and name not in CIFAR10N:
            clean = load_run(options.data, options.cache, name, clean=True)
            found["clean"] = audits.clean_labels(clean, seeds)
        for part in (each for each in found if each in parts):
            lines.setdefault(part, []).extend({"set": name} | line for line in found[part])
    return lines, sizes


def _show(title: str, table: pd.DataFrame, averaged: Iterable[str]) -> None:
    table, counted = table.copy(), table[table.index.isin(list(averaged))]
    for label, names in (("development", DEVELOPMENT), ("held out", HELD_OUT), ("all", ELEVEN)):
        if (among := counted.index.isin(names)).any():
            table.loc[f"mean, {label}"] = counted[among].mean()
    print(f"{title}\n\n{table.round(1).to_markdown()}\n", flush=True)


if __name__ == "__main__":
    main()
