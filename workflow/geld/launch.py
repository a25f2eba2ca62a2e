"""Runs the workflow's Snakefile for the CLI."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from geld.sources import LIBRARY


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed wheel, or else the checkout."""
    bundle = LIBRARY / "bundle"
    return bundle if bundle.is_dir() else LIBRARY.parents[1]


def run_workflow(config: Path, folder: Path, arguments: Sequence[str]) -> int:
    """Snakemake's exit status. It works in `folder`, and keeps its locks and conda envs there."""
    command = [
        *(sys.executable, "-m", "snakemake"),
        *("--configfile", config.resolve()),
        *("--snakefile", workflow_root() / "Snakefile"),
        *("--directory", folder.resolve()),
        *arguments,
    ]
    with subprocess.Popen(list(map(str, command))) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # Snakemake got the signal too, and needs time to release its lock.
