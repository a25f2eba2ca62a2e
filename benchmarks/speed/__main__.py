"""Run from the root of the repository: `python -m benchmarks.speed --help`."""

import argparse
import compileall
import tempfile
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from benchmarks.speed import grid, later_steps

from geld.pipeline.installation import LIBRARY

_WAYS = ("python", "command")
_LATER_STEPS = "later-steps"
_NAMES = (*grid.ROWS, _LATER_STEPS)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Measures time and memory beside the peers.")
    add = parser.add_argument
    add("names", nargs="*", metavar="ROW", help=f"default: all of {', '.join(_NAMES)}")
    add("--only", choices=_WAYS, help="default: both through Python and through the command")
    add("--data", type=Path, default=Path("data"), help="the folder of data sets")
    add("--out", type=Path, help="a CSV file for the measurements")
    options = parser.parse_args()
    if unknown := set(options.names) - set(_NAMES):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    return options


def _line(cell: grid.Cell) -> str:
    line = f"{cell.name}, {cell.way}, {cell.rows:,} rows:"
    for side, usage in (("GELD", cell.ours), ("peer", cell.peer)):
        if usage:
            line += f" {side} {usage.wall:.2f} s, {usage.processor:.2f} s processor,"
            line += f" {usage.megabytes:.0f} MB;"
    if cell.peer:
        line += f" ratio {cell.ours.wall / cell.peer.wall:.2f}"
    return f"{line} (target {cell.target})" if cell.target else line


def main() -> None:
    options, cells = _options(), []
    data, out = options.data.resolve(), options.out and options.out.resolve()
    ways = [options.only] if options.only else _WAYS
    compileall.compile_dir(LIBRARY, quiet=1)  # As pip leaves it, whatever Python's settings are.
    with tempfile.TemporaryDirectory(prefix="geld-speed-") as scratch, chdir(scratch):
        for name in options.names or _NAMES:
            is_later = name == _LATER_STEPS
            for cell in (
                later_steps.measure(data, ways) if is_later else grid.measure(name, data, ways)
            ):
                print(_line(cell), flush=True)
                cells.append(asdict(cell))
            if out:
                pd.json_normalize(cells).to_csv(out, index=False)


if __name__ == "__main__":
    main()
