"""Write the rows that are still to be reviewed, with their suggestions, for another tool."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.cli.options import add_results_folder, results_folder


def add_arguments(parser: ArgumentParser) -> None:
    add_results_folder(parser)
    add = parser.add_argument
    add("--to", required=True, choices=("label-studio", "fiftyone"), help="the tool to write for")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="PATH",
        help="the new file to write, or for FiftyOne a folder",
    )


def run(options: Namespace) -> None:
    from geld.reviewing.exports.rows import export

    print(export(results_folder(options), options.to, options.out.expanduser()))
