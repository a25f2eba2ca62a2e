"""Runs the workflow's Snakefile for the CLI."""

import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from geld.errors import GeldError
from geld.progress import Tally, follow
from geld.sources import workflow_root


def profile_folder(name: str) -> str:
    """A folder, a profile that comes with geld, or else a name for Snakemake to look up."""
    for folder in (Path(name).expanduser(), workflow_root() / "profiles" / name):
        if folder.is_dir():
            return str(folder.resolve())
    return name


def run_workflow(
    config: Path, folder: Path, options: Sequence[str], passed_on: Sequence[str]
) -> bool:
    """Runs Snakemake in `folder`, where it keeps its locks and conda environments too.

    Returns False if the user asked it for something else than a run, such as a dry run. Its
    output is then printed as it is.
    """
    command = [
        *(sys.executable, "-m", "snakemake", "--nocolor"),
        *("--configfile", config.resolve()),
        *("--snakefile", workflow_root() / "Snakefile"),
        *options,
        *("--directory", folder.resolve()),
        *passed_on,
    ]
    log, tally = folder / "work" / "logs" / "snakemake.log", Tally()
    log.parent.mkdir(parents=True, exist_ok=True)
    interrupted: list[int] = []
    with (
        log.open("w", encoding="utf-8", buffering=1) as copy,
        subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        # Ctrl-C reaches Snakemake too, which needs time to stop its jobs and release its lock.
        handler = signal.signal(signal.SIGINT, lambda number, _: interrupted.append(number))
        try:
            follow(_tee(process.stdout or (), copy), tally)
        finally:
            signal.signal(signal.SIGINT, handler)
    for remark in tally.remarks:
        print(remark)
    if interrupted:
        raise KeyboardInterrupt
    if process.returncode:
        raise GeldError(tally.failure(folder, log))
    if passed_on and not tally.finished:
        print(log.read_text(encoding="utf-8"), end="")
        return False
    return True


def _tee(lines: Iterable[str], copy: TextIO) -> Iterator[str]:
    for line in lines:
        copy.write(line)
        yield line
