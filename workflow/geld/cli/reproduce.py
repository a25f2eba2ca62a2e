"""Make every table and figure of the paper, at a laptop's size or at the paper's own."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.cli.bundled import run_bundled
from geld.cli.options import add_running_arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "What follows -- goes to Snakemake: geld reproduce paper --out DIR -- --dry-run"
    parser.add_argument("size", choices=["laptop", "paper"], help="two cores, or weeks of GPUs")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for results")
    add_running_arguments(parser, "settings that are merged in, such as the paths of data sets")


def run(options: Namespace) -> None:
    if run_bundled(options.size, "reproduce", options):
        print(f"Done. The results are in {options.out}: start with report.html.")
