"""Run from the root of the repository: `python -m benchmarks.wrong_labels --help`."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from benchmarks.wrong_labels.cases import EMBEDDING_CASES, Case, embedding_case
from benchmarks.wrong_labels.contenders import answers
from benchmarks.wrong_labels.measures import measures


def _comparison(case: Case) -> Iterator[dict[str, Any]]:
    for answer in answers(case.problem):
        # The method was developed on the first rows of the human label sets.
        later = slice(2 * len(case.wrong) // 5, None)
        unseen = measures(answer.flagged[later], answer.chance[later], 0, case.wrong[later])
        yield {
            "method": answer.method,
            **measures(answer.flagged, answer.chance, answer.rate, case.wrong),
            "F1 of last 60%": unseen["F1"],
            "CPU s": answer.seconds,
        }


def main() -> None:
    known = list(EMBEDDING_CASES)
    parser = argparse.ArgumentParser(description="Compares the flags with cleanlab's.")
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--out", type=Path, required=True, help="a CSV file for every run")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")

    options.out.parent.mkdir(parents=True, exist_ok=True)
    rows: list[dict[str, Any]] = []
    for name in options.names or known:
        case = embedding_case(options.data, name)
        found = _comparison(case)
        rows += [{"case": case.name, "seed": case.problem.seed, **row} for row in found]
        pd.DataFrame(rows).to_csv(options.out, index=False)
    keys = ["case", "method"]
    means = pd.DataFrame(rows).drop(columns="seed").groupby(keys, sort=False).mean()
    print(means.round(3).reset_index().to_markdown(index=False))


if __name__ == "__main__":
    main()
