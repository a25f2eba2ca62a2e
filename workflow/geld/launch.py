"""Runs the workflow's Snakefile for the CLI."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from geld.errors import GeldError
from geld.files import atomic
from geld.progress import Tally, follow
from geld.recovery import claimed, recovered
from geld.sources import workflow_root
from geld.supervision import supervised


def profile_folder(name: str) -> str:
    """A profile's folder, one that comes with geld, or else a name for Snakemake to look up."""
    for folder in (Path(name).expanduser(), workflow_root() / "profiles" / name):
        # Many a home has a folder `slurm` for its logs.
        if any(folder.glob("config*.yaml")) or any(folder.glob("profile*.yaml")):
            return str(folder.resolve())
    return name


def run_workflow(
    config: Path, folder: Path, options: Sequence[str], passed_on: Sequence[str]
) -> bool:
    """Runs Snakemake in `folder`, where it keeps its locks and conda environments too.

    Returns False if the user asked it for something else than a run, such as a dry run. Its
    output is then printed as it is.
    """
    log, tally = folder / "work" / "logs" / "snakemake.log", Tally()
    with claimed(folder), recovered(folder, log):
        command = [
            *(sys.executable, "-m", "snakemake", "--nocolor"),
            *("--configfile", _own_copy(config, folder)),
            *("--snakefile", workflow_root() / "Snakefile"),
            *options,
            *("--directory", folder.resolve()),
            *_with_profile_folders(passed_on),
        ]
        log.parent.mkdir(parents=True, exist_ok=True)
        shows_log = False
        try:
            with log.open("wb", buffering=0) as copy, supervised(list(map(str, command))) as run:
                follow(_tee(run.stdout or (), copy), tally)
            if run.returncode:
                raise GeldError(tally.failure(folder, log, killed=run.returncode < 0))
            shows_log = bool(passed_on) and not tally.finished
        finally:
            remarks = "".join(f"{remark}\n" for remark in tally.remarks)
            print(log.read_text(encoding="utf-8") if shows_log else remarks, end="")
    return not shows_log


def _own_copy(config: Path, folder: Path) -> Path:
    """Each job on a cluster reads the config again, perhaps days later."""
    copy = folder.resolve() / "work" / "running" / config.name
    with atomic(copy) as scratch:
        shutil.copyfile(config, scratch)
    return copy


def _with_profile_folders(words: Sequence[str]) -> Iterator[str]:
    for before, word in zip(["", *words], words, strict=False):
        flag, _, name = word.partition("=")
        if flag == "--profile" and name:
            yield f"--profile={profile_folder(name)}"
        else:
            yield profile_folder(word) if before == "--profile" else word


def _tee(lines: Iterable[str], copy: BinaryIO) -> Iterator[str]:
    for line in lines:
        with suppress(OSError):  # On a full disk, the lines that follow say so.
            copy.write(line.encode())
        yield line
