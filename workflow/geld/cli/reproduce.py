"""Make the paper's tables and figures, all or by name, or run experiments of your own."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from geld.base.errors import GeldError
from geld.cli.options import add_running_arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "What follows -- goes to Snakemake: geld reproduce paper --out DIR -- --keep-going"
    )
    add = parser.add_argument
    add(
        "name",
        metavar="CONFIG",
        help="one of laptop (two cores), pixels (a convnet on two cores), trial (minutes of one "
        "GPU), gpu (hours of one), paper (weeks of GPUs), "
        "real-noise (a leaderboard on real wrong labels), or a YAML file of your own",
    )
    add(
        "exhibits",
        nargs="*",
        metavar="EXHIBIT",
        help="make only these, such as table_2, figure_08 or claims (default: all)",
    )
    add("--out", type=Path, metavar="DIR", help="the folder for the results")
    add("--list", action="store_true", help="print the exhibits with their projected times")
    add(
        "--dry-run",
        action="store_true",
        help="count the jobs, project their GPU time, and run none",
    )
    add(
        "--device",
        choices=("auto", "cpu", "cuda"),
        help="where neural networks run (default: as the config says)",
    )
    add_running_arguments(parser, "settings that are merged in, such as the paths of data sets")


def run(options: Namespace) -> None:
    from geld.cli.bundled import config_file, list_exhibits, run_config

    file = config_file(options.name)
    if options.list:
        print("\n".join(list_exhibits(file, options)))
        return
    if options.out is None:
        raise GeldError("give --out a folder for the results, or --list to see the exhibits.")
    if options.dry_run:
        options.passed_on = ["--quiet", "rules", "reason", "--dry-run", *options.passed_on]
    run_config(file, "reproduce", options, options.exhibits)
