"""Runs the workflow's Snakefile for the CLI."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from geld.base.errors import GeldError
from geld.base.files import atomic
from geld.base.home import redirect_caches
from geld.pipeline.installation import profile_folder, workflow_root
from geld.pipeline.launch.engine import request
from geld.pipeline.launch.progress import Tally, follow
from geld.pipeline.launch.recovery import recovered
from geld.pipeline.launch.supervision import Supervised
from geld.reviewing.results.folder import claimed


def run_workflow(
    engine: Supervised,
    config: Path,
    folder: Path,
    options: Sequence[str],
    passed_on: Sequence[str],
    targets: Sequence[str] = (),
) -> bool:
    """Runs Snakemake in `folder`, where it keeps its locks and conda environments too.

    Returns False if the user asked it for something else than a run, such as a dry run. Its
    output is then printed as it is.
    """
    log, tally = folder / "work" / "logs" / "snakemake.log", Tally()
    with claimed(folder), recovered(folder, log):
        arguments = [
            *targets,
            *("--nocolor", "--logger", "geld"),
            *("--configfile", _own_copy(config, folder)),
            *("--snakefile", workflow_root() / "Snakefile"),
            *default_flags([*options, *passed_on]),
            *options,
            *("--directory", folder.resolve()),
            *_with_profile_folders(passed_on),
        ]
        log.parent.mkdir(parents=True, exist_ok=True)
        redirect_caches(folder / "work" / "home")
        shows_log = False
        try:
            with log.open("wb", buffering=0) as copy, engine.running(request(arguments)) as run:
                follow(run.stdout or (), tally, copy)
            if run.returncode:
                raise GeldError(tally.failure(folder, log, killed=run.returncode < 0))
            shows_log = bool(passed_on) and not tally.finished
        finally:
            remarks = "".join(f"{remark}\n" for remark in tally.remarks)
            print(log.read_text(encoding="utf-8") if shows_log else remarks, end="")
    return not shows_log


def default_flags(words: Sequence[str]) -> list[str]:
    """Snakemake lets a workflow's own profile override the user's, so ours is named first."""
    flags = ["--workflow-profile", "none", "--profile", str(workflow_root() / "profiles/default")]
    if (usual := os.environ.get("SNAKEMAKE_PROFILE")) and not any(
        word.partition("=")[0] == "--profile" for word in words
    ):
        flags += ["--profile", usual]
    return flags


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
