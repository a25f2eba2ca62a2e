"""Write the scored data again, with reviewers' decisions applied."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.base.errors import GeldError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the --out of `geld score`")
    parser.add_argument(
        "decisions",
        type=Path,
        nargs="+",
        metavar="DECISIONS.csv",
        help="exports of the report, or copies of scores.csv with the decisions filled in",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PATH", help="a new file, or folder of images"
    )


def run(options: Namespace) -> None:
    from geld.review.corrected import apply_decisions

    if options.passed_on:
        raise GeldError("apply does not run Snakemake, so it takes nothing after --.")
    print(apply_decisions(options.folder, options.decisions, options.out.expanduser()))
