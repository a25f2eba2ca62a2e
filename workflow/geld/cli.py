"""The `geld` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import yaml

from geld import __version__
from geld.errors import GeldError
from geld.files import save_text
from geld.launch import run_workflow, workflow_root

_DEMO_HEADER = "# Written by `geld demo`, which overwrites it. Work on a copy.\n"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    cut = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:cut])
    try:
        status: int = options.run(options, words[cut + 1 :])
    except (GeldError, OSError) as error:
        print(f"geld: {error}", file=sys.stderr)
        return 1
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="geld", description="Find the hard and the mislabelled samples in a data set."
    )
    parser.add_argument("--version", action="version", version=f"geld {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    summary = "corrupt the labels of the embedded digits, and find them again"
    demo = commands.add_parser(
        "demo",
        help=summary,
        description=f"{summary.capitalize()}. Needs no network.",
        epilog="What follows -- goes to Snakemake: geld demo --out DIR -- --dry-run",
        allow_abbrev=False,
    )
    demo.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for results")
    demo.set_defaults(run=_demo)
    return parser


def _demo(options: argparse.Namespace, passed_on: list[str]) -> int:
    out: Path = options.out.expanduser()
    if out.exists() and not out.is_dir():
        raise GeldError(f"{out} is a file. Give --out a folder.")
    config = out / "config.yaml"
    if config.exists() and not config.read_bytes().startswith(_DEMO_HEADER.encode()):
        raise GeldError(f"{config} is not the demo's, and would be lost. Choose another folder.")
    default = yaml.safe_load((workflow_root() / "config" / "config.yaml").read_bytes())
    save_text(config, _DEMO_HEADER + yaml.safe_dump(default | {"output": "."}, sort_keys=False))
    return run_workflow(config, out, passed_on)
