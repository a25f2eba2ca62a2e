"""Clears up a folder after a run that was killed."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from geld.base.files import PARTIAL


@contextmanager
def recovered(folder: Path, log: Path) -> Iterator[None]:
    """Around a run in a claimed folder. `log` is still that of the run before it.

    Snakemake's locks name no owner. So a marker says that they are ours, and therefore dead by
    now; without it they may be those of a live `snakemake` that was started by hand.
    """
    locks, marker = folder / ".snakemake" / "locks", folder / "work" / "unfinished"
    if marker.exists():
        _cancel_cluster_jobs(log)
        shutil.rmtree(locks, ignore_errors=True)
        work = folder / "work"
        halves = (*folder.rglob(f"{PARTIAL}{'[0-9a-f]' * 8}-*"), *work.glob("downloads/tmp*"))
        # The folder may hold the results of other runs, and those may be alive.
        others = [lock.parents[1] for lock in folder.glob("*/**/work/run.lock")]
        for file in halves:
            if file.is_file() and not any(map(file.is_relative_to, others)):
                file.unlink()
    if not any(locks.glob("*")):
        marker.touch()
    try:
        yield
    finally:
        if not any(locks.glob("*")):
            marker.unlink(missing_ok=True)


def _cancel_cluster_jobs(log: Path) -> None:
    """SLURM jobs outlive their Snakemake, and would race with the same jobs of the next run."""
    with suppress(OSError):
        found = re.search(r"^SLURM run ID: (\S+)$", log.read_text("utf-8", "replace"), re.MULTILINE)
        if found:
            subprocess.run(["scancel", f"--name={found[1]}"], check=False)
