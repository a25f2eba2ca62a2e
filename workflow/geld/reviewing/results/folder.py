"""The results folder: its files, and the guards against losing or mistaking any."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from geld.base.errors import GeldError
from geld.base.files import StrPath, file_checksum, reading, save_text
from geld.base.version import SUMMARY_VERSION
from geld.reviewing.results.privacy import denied_bits, withdraw
from geld.reviewing.results.upgrade import upgrade_summary

if TYPE_CHECKING:
    from geld.data.settings import Score

RESULTS = ("scores.parquet", "scores.csv", "summary.json", "report.html", "report_pages")
EXPERIMENTS_FORMAT = "experiments"
SECOND_SUMMARY = "experiments.json"
"""The name of the experiments' summary in a folder that holds scores too."""
_HEX = "[0-9a-f]"
_WORKING_FILES = ("config.json", "backbones.json", "unfinished", "logs/*.log")
"""All that a run writes under `work/` by a name that a user's file could have."""


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Refuses a folder that another process has claimed. The system ends a dead process's claim."""
    (folder / "work").mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.resolve() / "work" / "run.lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise GeldError(
            f"another run is using {folder}. Wait for it, stop it, or choose another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


def mark_current(marker: Path) -> None:
    """Creates the file that tells Snakemake which run the results are of, and removes others."""
    for other in marker.parent.glob(16 * _HEX):
        if other.is_file() and not other.stat().st_size:
            other.unlink()
    marker.touch()


def write_summary(path: StrPath, summary: dict[str, Any]) -> None:
    """Writes a line for each key, so that a large transition matrix does not bury the rest."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}"
        for key, value in summary.items()
    )
    save_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_summary(folder: Path) -> dict[str, Any]:
    """The summary of a folder's scores, in today's form whichever version wrote it."""
    path = folder / "summary.json"
    if not path.is_file():
        raise GeldError(f"{folder} has no summary.json. Give the --out of a finished `geld score`.")
    with reading(path, "a summary"):
        summary = json.loads(path.read_bytes())
        if not isinstance(summary, dict) or summary.get("format") != "summary":
            raise GeldError("was not written by `geld score`.")
        if summary["version"] > SUMMARY_VERSION:
            raise GeldError(f"has format version {summary['version']}. Upgrade geld to read it.")
        return upgrade_summary(summary)


def summary_format(folder: Path) -> str | None:
    """The `format` of the folder's summary, which is of scores or of experiments, or None."""
    try:
        return str(json.loads((folder / "summary.json").read_bytes())["format"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def check_folder(folder: Path, settings: "Score") -> None:
    """Refuses a folder in which the results would change an input or replace other files."""
    folder = folder.resolve()
    if folder.exists() and not folder.is_dir():
        raise GeldError(f"{folder} is a file. Give --out a folder.")
    others = (settings.trusted, settings.reference, settings.predictions, settings.probabilities)
    for source in filter(None, (settings.input, *others, *settings.decisions)):
        if folder.is_relative_to(source):
            raise GeldError(f"{folder} is inside the input {source}. Choose another --out.")
        if any(source.is_relative_to(folder / name) for name in RESULTS):
            raise GeldError(f"the results would replace {source}. Choose another --out.")
    present = [name for name in RESULTS if os.path.lexists(folder / name)]
    if summary_format(folder) == EXPERIMENTS_FORMAT:
        present.remove("summary.json")
    if summary_format(folder) == "summary":
        return
    work = folder / "work"
    has_run = (work / "running" / "config.json").is_file() or any(work.glob(f"*/*-{10 * _HEX}"))
    # A run that was killed as it wrote its results has left their log, but no summary.
    was_writing = has_run and (work / "logs" / "score_own.log").is_file()
    lost = [] if was_writing else [folder / name for name in present]
    if not (has_run or summary_format(folder) == EXPERIMENTS_FORMAT):
        lost += [file for pattern in _WORKING_FILES for file in work.glob(pattern)]
    if lost:
        raise GeldError(
            f"{lost[0]} is not from `geld score`, and would be lost. Choose another --out."
        )


def keep_sheet(folder: Path) -> Path:
    """Makes a copy of scores.csv that no run replaces, and returns its path."""
    sheet = folder / "scores.csv"
    return Path(shutil.copy2(sheet, folder / f"scores.edited-{file_checksum(sheet)[:8]}.csv"))


def make_way(folder: Path) -> Path | None:
    """Before a run: copies an edited scores.csv aside, and returns the copy. It removes nothing."""
    if summary_format(folder) == EXPERIMENTS_FORMAT:
        (folder / "summary.json").replace(folder / SECOND_SUMMARY)
    summary = read_summary(folder) if (folder / "summary.json").is_file() else {}
    sheet = folder / "scores.csv"
    if sheet.is_file() and file_checksum(sheet) != summary.get("scores_csv_sha256"):
        return keep_sheet(folder)
    return None


def private_sources(settings: "Score") -> list[Path]:
    """The files and folders whose content reaches the results."""
    return [path for path in (settings.input, settings.trusted, settings.reference) if path]


def keep_private(folder: Path, settings: "Score") -> None:
    """Closes the cache, and what earlier runs have left, to those who cannot read the input."""
    (folder / "work").mkdir(parents=True, exist_ok=True)
    own = [
        folder / name
        for name in (*RESULTS, "work", ".snakemake", "row_history", "decisions.sqlite")
    ]
    withdraw(
        [*own, *folder.glob("scores.edited-*.csv")], denied_bits(private_sources(settings), folder)
    )


def refuse_existing(path: Path) -> None:
    """Refuses an output path that is taken, unless it is an empty folder."""
    if os.path.lexists(path) and not (path.is_dir() and not any(path.iterdir())):
        raise GeldError(f"{path} exists already. Choose a new --out.")
