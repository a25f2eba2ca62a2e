"""Corrupt the labels of the embedded digits, and find them again. Needs no network."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import yaml

from geld.errors import GeldError
from geld.files import save_text
from geld.launch import run_workflow
from geld.sources import workflow_root

_HEADER = "# Written by `geld demo`, which overwrites it. Work on a copy.\n"


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "What follows -- goes to Snakemake: geld demo --out DIR -- --dry-run"
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for results")


def run(options: Namespace) -> None:
    out: Path = options.out.expanduser()
    if out.exists() and not out.is_dir():
        raise GeldError(f"{out} is a file. Give --out a folder.")
    config = out / "config.yaml"
    if config.exists() and not config.read_bytes().startswith(_HEADER.encode()):
        raise GeldError(f"{config} is not the demo's, and would be lost. Choose another folder.")
    default = yaml.safe_load((workflow_root() / "config" / "config.yaml").read_bytes())
    save_text(config, _HEADER + yaml.safe_dump(default | {"output": "."}, sort_keys=False))
    if run_workflow(config, out, [], options.passed_on):
        print(f"Done. The results are in {out}: start with figures/label_noise.png.")
