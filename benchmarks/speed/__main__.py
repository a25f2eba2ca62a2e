"""Prints single rows of the grid, for work on speed: `python -m benchmarks.speed --help`."""

import argparse
from pathlib import Path

from benchmarks.speed import grid
from benchmarks.speed.parts import LATER_STEPS, WAYS, cells

_NAMES = (*grid.ROWS, LATER_STEPS)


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
    parser = argparse.ArgumentParser(description="Measures time and memory beside the peers.")
    add = parser.add_argument
    add("names", nargs="+", metavar="ROW", choices=_NAMES, help=", ".join(_NAMES))
    add("--only", choices=WAYS, help="default: both through Python and through the command")
    add("--data", type=Path, default=Path("data"), help="the folder of data sets")
    options = parser.parse_args()
    for cell in cells(
        options.names, options.data.resolve(), [options.only] if options.only else WAYS
    ):
        print(_line(cell), flush=True)


if __name__ == "__main__":
    main()
