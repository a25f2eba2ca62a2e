"""Make every table and figure of the paper, and judge its claims, at one of three sizes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.cli.options import add_running_arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "What follows -- goes to Snakemake: geld reproduce paper --out DIR -- --keep-going"
    )
    parser.add_argument(
        "size",
        choices=["laptop", "gpu", "paper"],
        help="two cores, hours of one GPU, or weeks of GPUs",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for results")
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="count the jobs, project their GPU time, and run none",
    )
    add_running_arguments(parser, "settings that are merged in, such as the paths of data sets")


def run(options: Namespace) -> None:
    from geld.cli.bundled import run_bundled

    if options.dry_run:
        options.passed_on = ["--quiet", "rules", "reason", "--dry-run", *options.passed_on]
    if run_bundled(options.size, "reproduce", options):
        print(f"Done. The results are in {options.out}: start with report.html.")
