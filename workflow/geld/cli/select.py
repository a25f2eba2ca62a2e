"""Write the best rows to train on, for when only a part of the data can be used."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.cli.options import add_results_folder, results_folder, share


def add_arguments(parser: ArgumentParser) -> None:
    add_results_folder(parser)
    add = parser.add_argument
    add(
        "--size",
        type=_size,
        required=True,
        metavar="N|SHARE",
        help="how many rows to choose, such as 500, 0.2 or 20%%",
    )
    add("--out", type=Path, required=True, metavar="PATH", help="the new file or folder to write")


def _size(text: str) -> int | float:
    return int(text) if text.isdecimal() else share(text)


def run(options: Namespace) -> None:
    from geld.reviewing.writers.corrected import Options, apply_decisions

    folder, out = results_folder(options), options.out.expanduser()
    done, warnings = apply_decisions(folder, out, Options(size=options.size))
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(done)
