"""Corrupt the labels of the embedded digits, and find them again. Needs no network."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.cli.options import add_running_arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "What follows -- goes to Snakemake: geld demo --out DIR -- --dry-run"
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder for the results"
    )
    add_running_arguments(parser, "settings that are merged into the demo's")


def run(options: Namespace) -> None:
    from geld.cli.bundled import DEFAULT_CONFIG, run_config

    run_config(DEFAULT_CONFIG, "demo", options)
