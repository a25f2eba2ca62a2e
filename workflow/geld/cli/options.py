"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError
from geld.pipeline.installation import profile_folder


def add_running_arguments(parser: ArgumentParser, config_help: str) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--config", type=Path, metavar="FILE", help=config_help)
    add("--cores", metavar="N", help="how many cores to use (default: all)")
    add(
        "--profile",
        action="append",
        metavar="NAME",
        help="where the jobs run: gpu, slurm, or a Snakemake profile of your own; repeatable",
    )


def running_flags(options: Namespace) -> list[str]:
    """Those flags, as Snakemake takes them."""
    if not (options.cores in (None, "all") or (options.cores.isdecimal() and int(options.cores))):
        raise GeldError(f"--cores is {options.cores!r}. Give a number from 1, or all.")
    flags = ["--cores", options.cores] if options.cores else []
    for name in options.profile or ():
        flags += ["--profile", profile_folder(name)]
    return flags


def add_results_folder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="the results folder of `geld score`"
    )


def results_folder(options: Namespace) -> Path:
    if options.passed_on:
        raise GeldError("this command does not run Snakemake, so it takes nothing after --.")
    return Path(options.folder).expanduser()


def share(text: str) -> float:
    """A flag's value such as 0.05 or 5%."""
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def read_config(path: Path) -> dict[str, Any]:
    import yaml

    try:
        values = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise GeldError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise GeldError(f"{path} should hold 'key: value' lines.")
    return values
