"""Run from the root of the repository: `python -m benchmarks.ablation --help`."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.ablation import cases
from benchmarks.ablation.variants import VARIANTS, Answer
from benchmarks.wrong_labels.measures import measures

_USUAL_PARTS = ("development", "battery", "grades", "cifar")
_PARTS = (*_USUAL_PARTS, "other_battery", "held_out")


def _figures(answer: Answer, case: cases.Case) -> dict[str, float]:
    certain, wrong = answer.certain, case.wrong
    return {
        **measures(answer.flagged, answer.suspicion, answer.rate, wrong),
        "certain": np.nan if certain is None else 100 * certain.mean(),
        "certain, but right": np.nan if certain is None else 100 * (certain & ~wrong).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Switches off each part of the noise model.")
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--cache", type=Path, required=True, help="a folder that keeps the models' predictions")
    add("--out", type=Path, required=True, help="a CSV file for every case and variant")
    add("--parts", nargs="+", choices=_PARTS, default=_USUAL_PARTS, help="default: the first four")
    add("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS), help="default: all")
    options = parser.parse_args()

    rows: list[dict[str, Any]] = []
    for part in options.parts:
        for case in getattr(cases, part)(options.data, options.cache):
            for variant in options.variants:
                figures = _figures(VARIANTS[variant](case.evidence), case)
                rows.append({"group": case.group, "case": case.name, "variant": variant, **figures})
    results = pd.DataFrame(rows)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    results.to_csv(options.out, index=False)
    results["ECE"] *= 100
    for measure in results.columns[3:]:
        table = results.pivot_table(measure, "variant", "group", sort=False)
        print(f"{measure}, in percent:", table.round(1).to_string(), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
